#include "build-db/workers/progress.h"

#include <inttypes.h>
#include <time.h>

#include "common/text.h"

#define BAR_WIDTH 24
#define TERMINAL_INTERVAL 0.1
#define LOG_INTERVAL 10.0

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void progress_init(struct progress *progress, uint64_t total_bytes)
{
	*progress = (struct progress){ .total_bytes = total_bytes,
				       .started = seconds_now(),
				       .is_terminal = isatty(STDERR_FILENO) };
	progress->shown = progress->is_terminal ? 0 : progress->started;
}

static void put_figures(text *line, const struct progress *progress, double fraction)
{
	put_format(line, "%.0f%%, %.1f of %.1f MB, %" PRIu64 " file%s", 100 * fraction,
		   (double)progress->done_bytes / 1e6, (double)progress->total_bytes / 1e6, progress->files,
		   progress->files == 1 ? "" : "s");
	if (fraction > 0) {
		uint64_t left = (uint64_t)((progress->shown - progress->started) * (1 - fraction) / fraction + 0.5);

		put_format(line, ", %" PRIu64 ":%02" PRIu64 " left", left / 60, left % 60);
	}
}

void progress_show(struct progress *progress)
{
	double fraction = (double)min_u64(progress->done_bytes, progress->total_bytes) /
			  (double)max_u64(progress->total_bytes, 1);
	size_t filled = (size_t)(fraction * BAR_WIDTH);
	auto_text text line = { 0 };

	if (seconds_now() - progress->shown < (progress->is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL))
		return;
	progress->shown = seconds_now();
	if (!progress->is_terminal) {
		put_figures(&line, progress, fraction);
		say("%s", text_string(&line));
		return;
	}
	/* The cursor goes back to the start, so that a worker's message writes over the bar. */
	put(&line, "\r[");
	put_repeated(&line, '#', filled);
	put_repeated(&line, '.', BAR_WIDTH - filled);
	put(&line, "] ");
	put_figures(&line, progress, fraction);
	put(&line, "\033[K\r");
	write_fully(STDERR_FILENO, line.items, line.count);
	progress->is_drawn = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->is_drawn)
		write_fully(STDERR_FILENO, "\033[K", 3);
	progress->is_drawn = false;
}
