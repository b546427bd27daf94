/*
 * Mends broken lines. Quoted-printable mail and a terminal's edge break a line at any column, and the mender undoes
 * that before the line is read. Mail and gdb wrap a line at a blank and leave no mark, so two lines are taken for one
 * only where together they say more than either does alone.
 */
#pragma once

#include "common/line_reader.h"

struct whole_line {
	struct line text;  /* without its breaks */
	const char *bytes; /* as they came */
	size_t length;
	unsigned break_count;
};

/* Zero at the start, but for `take` and `context`. */
struct line_mender {
	void (*take)(void *context, const struct whole_line *line);
	void *context;

	text held, held_bytes; /* a line that may go on in the next: without its breaks, and with them */
	unsigned break_count;
	size_t previous_width;
	bool is_stamped, ends_in_soft_break; /* of the latest line, or its first part */
	size_t widest;                       /* of the lines that start with a time */
	size_t latest_break;                 /* the width of the latest that went on in the next */
};

/* Passes on each line once it is known to be whole. */
void mender_add(struct line_mender *mender, struct line line);
/* Passes on a line that is still held, at a pause or at the end. */
void mender_flush(struct line_mender *mender);
void mender_deinit(struct line_mender *mender);

struct log_parser;
struct current_line;
struct line_reading;

/* The previous line and this one as one, if that is a `CPU:` line that lacks its release. Else NULL. */
const char *mend_wrapped_header(struct log_parser *parser, const struct current_line *line);
/* May change the reading to that of both lines. False if the line only goes on with the previous line's location. */
bool mend_wrapped_location(struct log_parser *parser, struct current_line *line, struct line_reading *reading);
