/* Lines from a descriptor, in bounded memory, for input that may be a live pipe. */
#pragma once

#include "common/text.h"

struct line_reader {
	int descriptor;
	size_t limit; /* a longer line comes in pieces of this size */
	char *buffer;
	size_t start, end;
	bool at_end, mid_line;
	int error; /* errno of a failed read */
	/* Called before a read that would block, so that the caller can flush. */
	void (*before_waiting)(void *context);
	/* If set, this is read in place of the descriptor. It returns 0 at the end. */
	size_t (*read)(void *context, void *buffer, size_t size);
	void *context;
};

struct line {
	const char *bytes; /* with its newline, if it had one; not NUL-terminated; valid until the next call */
	size_t length;
	bool overlong;  /* one piece of a line past the limit */
	bool continued; /* not the first piece */
};

void line_reader_init(struct line_reader *reader, int descriptor, size_t limit);
void line_reader_deinit(struct line_reader *reader);
/* False at the end of input, or on an error. */
bool line_reader_next(struct line_reader *reader, struct line *line);

/*
 * For a caller that finds the next line's end itself: the bytes that are read already, followed by a NUL. They are
 * valid until line_reader_next(). NULL in the middle of a line.
 */
static inline char *line_reader_rest(struct line_reader *reader)
{
	reader->buffer[reader->end] = 0;
	return reader->mid_line ? NULL : reader->buffer + reader->start;
}

/* Steps over whole lines of those bytes. */
static inline void line_reader_skip(struct line_reader *reader, size_t size)
{
	reader->start += size;
}

/*
 * Calls `visit` with each line of a file, NUL-terminated and without its line end, byte order mark or
 * surrounding blanks. Empty lines and `#` comments are left out. An error is given its line number.
 */
bool read_text_file(const char *path, bool (*visit)(void *context, const char *line), void *context);
/* Cuts a byte order mark, the line end and surrounding blanks off a line. */
struct line line_trimmed(struct line line);

static inline void flush_output(void *output)
{
	text_flush(output);
}

/* For a dialogue: the other side may wait for the answers so far before it asks more. */
static inline void flush_before_waiting(struct line_reader *reader, text *output)
{
	reader->before_waiting = flush_output;
	reader->context = output;
}
