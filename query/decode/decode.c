/*
 * Reads a log through a window. What names the kernel and its slide may come after the frames that need it,
 * so lines wait until the boot ends, the window is full, or the input pauses.
 */
#include "query/decode/decode.h"

#include <fcntl.h>
#include <poll.h>

#include "common/line_reader.h"
#include "query/decode/annotate.h"

#define WINDOW_LINES 16384
#define WINDOW_BYTES (4U << 20)
/* How far before the line that names the kernel its report may have begun. */
#define REPORT_HEAD_LINES 32
/* A pause this long is the writer's own, not the pipe's. */
#define PAUSE_MILLISECONDS 100

struct decoder {
	struct annotator annotator;
	int descriptor;
	log_lines window;
	size_t window_bytes;
	struct boot boot;
	struct trace_state trace;
	struct user_state user;
	text plain;
	uint64_t line_count, seconds;
};

/* Prints all lines but the last `kept`. */
static void release(struct decoder *decoder, size_t kept)
{
	struct annotator *annotator = &decoder->annotator;
	log_lines *window = &decoder->window;
	log_lines ready = { window->items, window->count - kept, 0 };

	if (!ready.count)
		return;
	if (decoder->boot.verdict != BUILD_UNREADABLE &&
	    !examine_boot(annotator->resolver, &decoder->boot, &ready, &annotator->remarks)) {
		decoder->boot.verdict = BUILD_UNREADABLE;
		decoder->boot.trouble = must_copy(error_message());
	}
	vector_each (line, &ready) {
		annotate_line(annotator, &decoder->boot, line);
		decoder->window_bytes -= line->bytes.count;
		location_list_free(&line->locations);
		text_free(&line->bytes);
	}
	memmove(window->items, window->items + ready.count, kept * sizeof(*window->items));
	window->count = kept;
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

static void start_boot(struct decoder *decoder, size_t kept)
{
	release(decoder, kept);
	boot_deinit(&decoder->boot);
}

static void release_on_pause(void *context)
{
	struct decoder *decoder = context;
	struct pollfd input = { .fd = decoder->descriptor, .events = POLLIN };

	if (poll(&input, 1, PAUSE_MILLISECONDS) > 0)
		return;
	release(decoder, 0);
	text_flush(&decoder->annotator.output->buffer);
}

/* Without what serial lines, terminals and mail add: NUL bytes, colour codes, line ends, no-break spaces. */
static const char *plain_line(text *plain, struct line line)
{
	const char *end = line.bytes + line.length;

	plain->count = 0;
	vector_reserve(plain, line.length + 1);
	for (const char *next = line.bytes; next < end; next++)
		if (*next == '\033' && next + 1 < end && next[1] == '[') {
			for (next += 2; next < end - 1 && (*next < '@' || *next > '~');)
				next++;
		} else if (*next == '\xc2' && next + 1 < end && next[1] == '\xa0') {
			plain->items[plain->count++] = ' ';
			next++;
		} else if (*next && *next != '\r' && *next != '\n') {
			plain->items[plain->count++] = *next;
		}
	return text_string(plain);
}

static void adopt_field(char *known, const char *stated)
{
	if (*stated)
		memcpy(known, stated, strlen(stated) + 1);
}

static bool follow_identity(struct decoder *decoder, const char *line)
{
	struct identity *known = &decoder->boot.identity;
	struct identity stated;

	if (!read_identity(line, &stated))
		return false;
	if (strstr(line, "Linux version "))
		start_boot(decoder, 0);
	else if (identities_differ(known, &stated) || (!*known->release && decoder->boot.verdict != BUILD_UNKNOWN))
		start_boot(decoder, open_report_length(&decoder->window));
	adopt_field(known->release, stated.release);
	adopt_field(known->build_number, stated.build_number);
	adopt_field(known->version, stated.version);
	adopt_field(known->build_id, stated.build_id);
	return true;
}

static void read_line(struct decoder *decoder, const char *plain, struct log_line *line)
{
	uint64_t seconds;

	if (read_timestamp(plain, &seconds)) {
		/* Lines of two processors may be a little out of order. */
		if (seconds + 1 < decoder->seconds)
			start_boot(decoder, 0);
		decoder->seconds = seconds;
	}
	line->names_kernel = follow_identity(decoder, plain);
	line->starts_report = starts_report(plain);
	read_user_frames(plain, &decoder->user, &line->locations);
	if (!line->locations.count)
		read_kernel_frames(plain, &decoder->trace, &line->locations);
	if (!line->locations.count && !decoder->annotator.output->json)
		read_registers(plain, &decoder->trace, &line->locations);
}

static void take_line(struct decoder *decoder, struct line input)
{
	struct log_line line = { .number = decoder->line_count += !input.continued };
	const char *plain = input.overlong ? "" : plain_line(&decoder->plain, input);

	if (input.overlong && !input.continued) {
		remark_once(&decoder->annotator.remarks,
			    "a line longer than the limit of %u bytes was copied but not decoded", MAX_LINE_LENGTH);
		decoder->annotator.status = (enum exit_status)max_u64(decoder->annotator.status, EXIT_SOME_MISSING);
	}
	read_line(decoder, plain, &line);
	put_bytes(&line.bytes, input.bytes, input.length);
	vector_push(&decoder->window, line);
	decoder->window_bytes += input.length;
	/* It is the last thing that a panic says. */
	if (read_kernel_offset(plain, &decoder->boot.slide)) {
		decoder->boot.has_slide = decoder->boot.slide_is_stated = true;
		start_boot(decoder, 0);
	}
	if (decoder->window.count >= WINDOW_LINES || decoder->window_bytes >= WINDOW_BYTES)
		release(decoder, open_report_length(&decoder->window));
}

int decode_log(struct resolver *resolver, struct output *output, const char *path)
{
	auto_close int opened = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct decoder decoder = { .annotator = { resolver, output, .remarks.output = &output->buffer },
				   .descriptor = path ? opened : STDIN_FILENO };
	CLEANUP(line_reader_deinit) struct line_reader reader = { .error = errno };
	struct line line;

	if (decoder.descriptor >= 0) {
		line_reader_init(&reader, decoder.descriptor, MAX_LINE_LENGTH);
		reader.before_waiting = release_on_pause;
		reader.context = &decoder;
		while (line_reader_next(&reader, &line))
			take_line(&decoder, line);
	}
	start_boot(&decoder, 0);
	text_flush(&output->buffer);
	if (reader.error) {
		error_set(reader.error, "cannot read %s", path ?: "stdin");
		report_trouble(&decoder.annotator);
	} else if (!decoder.annotator.location_count) {
		say("%s: no stack frame or crash location was recognized", path ?: "stdin");
	}
	vector_free(&decoder.window);
	text_free(&decoder.plain);
	user_state_deinit(&decoder.user);
	remarks_deinit(&decoder.annotator.remarks);
	return (int)decoder.annotator.status;
}
