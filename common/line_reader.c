#include "common/line_reader.h"

#include <fcntl.h>
#include <poll.h>

#include "common/bounds.h"
#include "common/error.h"
#include "common/scan.h"

/* A read fills the buffer, which has at least this much room after an unfinished line. */
#define SMALLEST_READ (64U << 10)

void line_reader_init(struct line_reader *reader, int descriptor, size_t limit)
{
	*reader = (struct line_reader){ .descriptor = descriptor,
					.limit = limit,
					.buffer = calloc(limit + SMALLEST_READ + 1, 1) };
	reader->error = reader->buffer ? 0 : ENOMEM;
}

void line_reader_deinit(struct line_reader *reader)
{
	free(reader->buffer);
}

static void refill(struct line_reader *reader)
{
	struct pollfd input = { .fd = reader->descriptor, .events = POLLIN };

	memmove(reader->buffer, reader->buffer + reader->start, reader->end - reader->start);
	reader->end -= reader->start;
	reader->start = 0;
	if (reader->before_waiting && poll(&input, 1, 0) <= 0)
		reader->before_waiting(reader->context);

	char *room = reader->buffer + reader->end;
	size_t room_size = reader->limit + SMALLEST_READ - reader->end;
	ssize_t size = reader->read ? (ssize_t)reader->read(reader->context, room, room_size)
				    : TEMP_FAILURE_RETRY(read(reader->descriptor, room, room_size));

	if (size < 0)
		reader->error = errno;
	if (size <= 0)
		reader->at_end = true;
	else
		reader->end += (size_t)size;
}

static const char *find_newline(const struct line_reader *reader)
{
	return memchr(reader->buffer + reader->start, '\n', min_u64(reader->end - reader->start, reader->limit));
}

bool line_reader_next(struct line_reader *reader, struct line *line)
{
	const char *newline;

	if (!reader->buffer)
		return false;
	while (!(newline = find_newline(reader)) && reader->end - reader->start < reader->limit && !reader->at_end)
		refill(reader);
	line->bytes = reader->buffer + reader->start;
	line->length =
		newline ? (size_t)(newline + 1 - line->bytes) : min_u64(reader->end - reader->start, reader->limit);
	line->continued = reader->mid_line;
	reader->mid_line = !newline && line->length == reader->limit;
	line->overlong = line->continued || reader->mid_line;
	reader->start += line->length;
	return line->length > 0;
}

struct line line_trimmed(struct line line)
{
	if (line.length >= 3 && memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0) {
		line.bytes += 3;
		line.length -= 3;
	}
	while (line.length && (line.bytes[line.length - 1] == '\n' || is_blank(line.bytes[line.length - 1])))
		line.length--;
	for (; line.length && is_blank(*line.bytes); line.length--)
		line.bytes++;
	return line;
}

bool read_text_file(const char *path, bool (*visit)(void *context, const char *line), void *context)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	CLEANUP(line_reader_deinit) struct line_reader reader;
	auto_free char *copy = allocated(malloc(MAX_LINE_LENGTH + 1));
	struct line line;

	line_reader_init(&reader, descriptor, MAX_LINE_LENGTH);
	if (descriptor < 0 || !copy)
		return fail_errno("cannot open");
	for (size_t number = 1; line_reader_next(&reader, &line); number++) {
		if (line.overlong)
			return fail("line %zu is longer than the limit of %u bytes", number, MAX_LINE_LENGTH);
		line = line_trimmed(line);
		if (!line.length || *line.bytes == '#')
			continue;
		if (memchr(line.bytes, 0, line.length))
			return fail("line %zu holds a NUL byte: not ASCII or UTF-8 text", number);
		if (memchr(line.bytes, '\r', line.length))
			return fail("line %zu holds a carriage return: lines must end in LF or CRLF", number);
		*(char *)mempcpy(copy, line.bytes, line.length) = 0;
		if (!visit(context, copy))
			return fail_within("line %zu", number);
	}
	errno = reader.error;
	return !reader.error || fail_errno("cannot read");
}
