/*
 * Reads a log through a window, and cuts it into boots. What names the kernel and its slide may come after the
 * frames that need it, so lines wait until the boot ends, the window is full, or the input pauses.
 */
#include "query/decode/decode.h"

#include <fcntl.h>
#include <poll.h>
#include <time.h>

#include "common/bounds.h"
#include "query/decode/annotate.h"
#include "query/decode/locate.h"
#include "query/parse/dialects.h"

#define WINDOW_LINES 16384
#define WINDOW_BYTES (4U << 20)
/* How far before the line that names the kernel its report may have begun. */
#define REPORT_HEAD_LINES 32
/* A pause this long is the writer's own, not the pipe's. */
#define PAUSE_MILLISECONDS 100
/* How long lines wait in all for input that trickles in, or for the rest of a report's head. */
#define PATIENCE_MILLISECONDS 1000

struct decoder {
	struct annotator annotator;
	int descriptor;
	log_lines window;
	text window_bytes;
	int64_t waited; /* milliseconds, since the window was last released */
	struct boot boot;
	bool has_panicked;
	struct trace_state trace;
	struct user_state user;
	text plain;
	uint64_t line_count, seconds;
};

/* Prints all lines but the last `kept`. */
static void release(struct decoder *decoder, size_t kept)
{
	log_lines *window = &decoder->window;
	log_lines ready = { window->items, window->count - kept, 0 };
	text *bytes = &decoder->window_bytes;
	size_t printed = 0;

	if (!ready.count)
		return;
	boot_examine(&decoder->boot, &ready);
	vector_each (line, &ready) {
		resolve_line(&decoder->boot, &ready, line);
		annotate_line(&decoder->annotator, line, bytes->items + printed);
		printed += line->length;
		location_list_free(&line->locations);
	}
	memmove(window->items, window->items + ready.count, kept * sizeof(*window->items));
	window->count = kept;
	memmove(bytes->items, bytes->items + printed, bytes->count - printed);
	bytes->count -= printed;
	decoder->waited = 0;
}

/* How many of the last lines open a report whose kernel is still to be named. */
static size_t open_report_length(const log_lines *window)
{
	size_t length = 0;

	for (size_t back = 1; back <= min_u64(window->count, REPORT_HEAD_LINES); back++) {
		const struct log_line *line = &window->items[window->count - back];

		if (line->names_kernel)
			break;
		length = line->starts_report ? back : length;
	}
	return length;
}

static int64_t milliseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void release_on_pause(void *context)
{
	struct decoder *decoder = context;
	struct pollfd input = { .fd = decoder->descriptor, .events = POLLIN };
	int64_t start = milliseconds_now();
	bool expects_header = !*decoder->boot.identity.release && open_report_length(&decoder->window);

	text_flush(&decoder->annotator.output->buffer);
	if (decoder->waited < PATIENCE_MILLISECONDS &&
	    poll(&input, 1, expects_header ? PATIENCE_MILLISECONDS : PAUSE_MILLISECONDS) > 0) {
		decoder->waited += milliseconds_now() - start;
		return;
	}
	release(decoder, 0);
	text_flush(&decoder->annotator.output->buffer);
}

/* The last `kept` lines are the new boot's. */
static void start_boot(struct decoder *decoder, size_t kept)
{
	release(decoder, kept);
	boot_reset(&decoder->boot);
	decoder->has_panicked = false;
}

static void follow_clock(struct decoder *decoder, const char *line)
{
	uint64_t seconds;

	if (!read_timestamp(line, &seconds))
		return;
	/* Lines of two processors may be a little out of order. */
	if (seconds + 1 < decoder->seconds)
		start_boot(decoder, 0);
	decoder->seconds = seconds;
}

static bool follow_identity(struct decoder *decoder, const char *line)
{
	struct boot *boot = &decoder->boot;
	struct identity stated;

	if (read_banner(line, &stated))
		start_boot(decoder, 0);
	else if (!read_report_header(line, &stated))
		return false;
	else if (decoder->has_panicked && boot->verdict != BUILD_UNKNOWN)
		start_boot(decoder, decoder->window.count);
	else if (identities_differ(&boot->identity, &stated) ||
		 (!*boot->identity.release && boot->verdict != BUILD_UNKNOWN))
		start_boot(decoder, open_report_length(&decoder->window));
	boot_learn_identity(boot, &stated);
	return true;
}

/* The slide is about the last thing that a panic says, so nothing is left to wait for. */
static bool follow_slide(struct decoder *decoder, const char *line)
{
	uint64_t slide;

	if (!read_kernel_offset(line, &slide))
		return false;
	if (decoder->has_panicked)
		start_boot(decoder, decoder->window.count);
	decoder->boot.slide = slide;
	decoder->boot.slide_source = SLIDE_STATED;
	decoder->has_panicked = true;
	release(decoder, 0);
	return true;
}

static void read_line(struct decoder *decoder, const char *plain, struct log_line *line)
{
	follow_clock(decoder, plain);
	line->names_kernel = follow_identity(decoder, plain);
	if (line->names_kernel || follow_slide(decoder, plain))
		return;
	line->starts_report = starts_report(plain);
	read_user_frames(plain, &decoder->user, &line->locations);
	if (!line->locations.count)
		read_kernel_frames(plain, &decoder->trace, &line->locations);
	if (!line->locations.count && !decoder->annotator.output->json)
		read_registers(plain, &decoder->trace, &line->locations);
}

static void take_line(struct decoder *decoder, struct line input)
{
	struct log_line line = { .number = decoder->line_count += !input.continued, .length = input.length };

	if (!input.overlong) {
		read_line(decoder, plain_line(&decoder->plain, input), &line);
	} else if (!input.continued) {
		error_set(0, "a line longer than the limit of %u bytes was copied but not decoded", MAX_LINE_LENGTH);
		report_log_error(&decoder->annotator, EXIT_SOME_MISSING);
	}
	vector_push(&decoder->window, line);
	put_bytes(&decoder->window_bytes, input.bytes, input.length);
	if (decoder->window.count >= WINDOW_LINES || decoder->window_bytes.count >= WINDOW_BYTES)
		release(decoder, open_report_length(&decoder->window));
}

static bool take_lines(struct decoder *decoder)
{
	CLEANUP(line_reader_deinit) struct line_reader reader;
	struct line line;

	line_reader_init(&reader, decoder->descriptor, MAX_LINE_LENGTH);
	reader.before_waiting = release_on_pause;
	reader.context = decoder;
	while (line_reader_next(&reader, &line))
		take_line(decoder, line);
	release(decoder, 0);
	text_flush(&decoder->annotator.output->buffer);
	errno = reader.error;
	return !reader.error;
}

int decode_log(struct resolver *resolver, struct output *output, const char *path)
{
	auto_close int opened = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct decoder decoder = { .annotator = { .output = output, .remarks.output = &output->buffer },
				   .descriptor = path ? opened : STDIN_FILENO,
				   .boot.resolver = resolver };

	if (decoder.descriptor < 0 || !take_lines(&decoder)) {
		error_set(errno, "cannot read %s", path ?: "stdin");
		report_log_error(&decoder.annotator, EXIT_TROUBLE);
	} else if (!decoder.annotator.location_count) {
		say("%s: no stack frame or crash location was recognized", path ?: "stdin");
	}
	boot_reset(&decoder.boot);
	vector_free(&decoder.window);
	text_free(&decoder.window_bytes);
	text_free(&decoder.plain);
	user_state_deinit(&decoder.user);
	remarks_deinit(&decoder.annotator.remarks);
	return (int)decoder.annotator.status;
}
