#include "query/log/log_window.h"

#include <time.h>

#include "common/bounds.h"
#include "query/infer/infer.h"
#include "query/locate/locate.h"
#include "query/parse/parser.h"

#define WINDOW_LINES 16384
#define WINDOW_BYTES (4U << 20)
/* How far before the line that names the kernel its report may have begun. */
#define REPORT_HEAD_LINES 32
/* A pause this long is the writer's own, not the pipe's. */
#define PAUSE_MILLISECONDS 100
/* How long lines wait in all for input that trickles in, or for the rest of a report's head. */
#define PATIENCE_MILLISECONDS 1000

struct window {
	const struct log_visitor *visitor;
	struct input *input;
	log_lines lines;
	text bytes;
	int64_t waited; /* milliseconds, since lines were last released */
	struct line_mender mender;
	struct log_parser parser;
	struct boot boot;
	bool has_panicked, is_stopped;
};

/* Gives the visitor all lines but the last `kept`. */
static void release(struct window *window, size_t kept)
{
	log_lines *lines = &window->lines;
	log_lines ready = { lines->items, lines->count - kept, 0 };
	size_t length = 0;

	if (!ready.count)
		return;
	parser_settle(&window->parser, &ready);
	infer_kernel_places(&window->boot, &ready);
	boot_examine(&window->boot, &ready);
	vector_each (line, &ready) {
		if (!window->is_stopped) {
			vector_each (location, &line->locations)
				location->log_line = line->number;
			resolve_line(&window->boot, &ready, line);
			window->is_stopped = !window->visitor->take_line(window->visitor->context, line,
									 window->bytes.items + length);
		}
		length += line->length;
		log_line_deinit(line);
	}
	memmove(lines->items, lines->items + ready.count, kept * sizeof(*lines->items));
	lines->count = kept;
	memmove(window->bytes.items, window->bytes.items + length, window->bytes.count - length);
	window->bytes.count -= length;
	window->waited = 0;
}

/* How many of the last lines open a report whose kernel is still to be named. */
static size_t open_report_length(const log_lines *lines)
{
	size_t length = 0;

	for (size_t back = 1; back <= min_u64(lines->count, REPORT_HEAD_LINES); back++) {
		const struct log_line *line = &lines->items[lines->count - back];

		if (line->names_kernel)
			break;
		length = line->starts_report ? back : length;
	}
	return length;
}

/* A program's crash is judged as a whole, so a full window keeps the one that is open, unless it is most of it. */
static size_t open_crash_length(const struct window *window)
{
	const struct open_crash *open = &window->parser.cutter.crash;
	size_t length = 0;
	size_t bytes = 0;

	while (open->is_by_program && length < window->lines.count) {
		const struct log_line *line = &window->lines.items[window->lines.count - 1 - length];

		if (line->number < open->outline.crash.log_line)
			break;
		bytes += line->length;
		length++;
	}
	return length < window->lines.count / 2 && bytes < WINDOW_BYTES / 2 ? length : 0;
}

static int64_t milliseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void release_on_pause(struct window *window)
{
	if (input_is_ready(window->input, 0))
		return;

	int64_t start = milliseconds_now();
	bool expects_header = !*window->boot.identity.release && open_report_length(&window->lines);

	window->visitor->flush(window->visitor->context);
	if (window->waited < PATIENCE_MILLISECONDS &&
	    input_is_ready(window->input, expects_header ? PATIENCE_MILLISECONDS : PAUSE_MILLISECONDS)) {
		window->waited += milliseconds_now() - start;
		return;
	}
	mender_flush(&window->mender);
	release(window, 0);
	window->visitor->flush(window->visitor->context);
}

/* The last `kept` lines are the new boot's. */
static void start_boot(struct window *window, size_t kept)
{
	release(window, kept);
	boot_reset(&window->boot);
	window->has_panicked = false;
}

static void follow_identity(struct window *window, const struct identity *stated)
{
	struct boot *boot = &window->boot;

	if (window->has_panicked && boot->verdict != BUILD_UNKNOWN)
		start_boot(window, window->lines.count);
	else if (identities_differ(&boot->identity, stated) ||
		 (!*boot->identity.release && boot->verdict != BUILD_UNKNOWN))
		start_boot(window, open_report_length(&window->lines));
	boot_learn_identity(boot, stated);
}

/* The slide is about the last thing that a panic says, so nothing is left to wait for. */
static void follow_slide(struct window *window, uint64_t slide)
{
	if (window->has_panicked)
		start_boot(window, window->lines.count);
	window->boot.slide = slide;
	window->boot.slide_source = SLIDE_STATED;
	window->has_panicked = true;
	release(window, 0);
}

static void take_input(void *context, const struct whole_line *input)
{
	struct window *window = context;
	struct boot_claims claims;
	struct log_line line;

	parser_feed(&window->parser, input);
	while (parser_next(&window->parser, &line, &claims)) {
		if (is_reversed(&window->parser.order) && !window->is_stopped)
			window->is_stopped =
				!fail("its entries are in reverse order, newest first; leave out journalctl's -r");
		if (claims.starts_boot)
			start_boot(window, 0);
		if (line.names_kernel)
			follow_identity(window, &claims.identity);
		if (claims.has_slide)
			follow_slide(window, claims.slide);
		if (!window->visitor->wants_registers && line.locations.count &&
		    line.locations.items->kind == KERNEL_REGISTER)
			location_list_free(&line.locations);
		/* A journal's other fields would crowd the window, and part the lines that look back at each other. */
		if (window->parser.is_skipped && window->lines.count && !vector_last(&window->lines)->locations.count)
			vector_last(&window->lines)->length += line.length;
		else
			vector_push(&window->lines, line);
		put_bytes(&window->bytes, input->bytes, line.length);
		if (window->lines.count >= WINDOW_LINES || window->bytes.count >= WINDOW_BYTES)
			release(window, max_u64(open_report_length(&window->lines), open_crash_length(window)));
	}
}

static size_t read_input(void *context, void *buffer, size_t size)
{
	struct window *window = context;

	if (window->visitor->flush)
		release_on_pause(window);
	return input_read(window->input, buffer, size);
}

static bool take_lines(struct window *window, struct log_losses *losses)
{
	CLEANUP(line_reader_deinit) struct line_reader reader;
	struct log_line last;
	struct line input;

	line_reader_init(&reader, -1, MAX_LINE_LENGTH);
	reader.read = read_input;
	reader.context = window;
	while (!window->is_stopped && line_reader_next(&reader, &input)) {
		losses->has_overlong_line |= input.overlong;
		mender_add(&window->mender, input);
	}
	mender_flush(&window->mender);
	parser_finish(&window->parser, &last);
	vector_push(&window->lines, last);
	put_bytes(&window->bytes, "", 0);
	release(window, 0);
	if (reader.error)
		out_of_memory();
	return !window->is_stopped && (!input_problem(window->input) || fail("%s", input_problem(window->input)));
}

bool read_log(struct resolver *resolver, struct input *input, const struct log_visitor *visitor,
	      struct log_losses *losses)
{
	struct window window = { .visitor = visitor,
				 .input = input,
				 .boot = { resolver, input->dump_space ?: resolver->space } };

	window.mender = (struct line_mender){ take_input, &window };
	window.parser.held = &window.lines;
	*losses = (struct log_losses){ 0 };

	bool is_read = take_lines(&window, losses);

	losses->unread_count = window.parser.unread_count;
	losses->first_unread_line = window.parser.first_unread_line;
	losses->omen_line = window.parser.has_crash ? 0 : window.parser.omen_line;
	losses->left_out_line = window.parser.left_out_line;
	mender_deinit(&window.mender);
	parser_deinit(&window.parser);
	boot_reset(&window.boot);
	vector_free(&window.lines);
	text_free(&window.bytes);
	return is_read;
}
