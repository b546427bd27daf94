/* From the lines of a log to plain data: locations, the outlines of crashes, and what each boot says of itself. */
#pragma once

#include "query/parse/broken_lines.h"
#include "query/parse/code_bytes.h"
#include "query/parse/crash_cutter.h"
#include "query/parse/file_claims.h"
#include "query/parse/journal.h"
#include "query/parse/kernel_frames.h"
#include "query/parse/line_order.h"

/* What one line says of the boot. The identity holds if the line names a kernel. */
struct boot_claims {
	bool starts_boot, has_slide;
	uint64_t slide;
	struct identity identity;
};

/* The line before the one that is being read. */
struct previous_line {
	const char *text;
	const struct dialect *dialect; /* of its last location, or of its failure to have one; may be NULL */
	uint64_t number;
	unsigned join_count;
	bool is_stamped; /* with a time, so it is not the rest of another */
	bool has_location, is_frame;
	bool is_open_header; /* a `CPU:` line whose release may have been wrapped into the next */
	bool opens_trace;    /* a program's title or heading */
	bool is_later_stop;  /* an interrupted place, whose code is not the fault's */
};

static inline bool is_unread(const struct previous_line *line)
{
	return line->dialect && line->dialect->meaning == UNREAD;
}

/* Zero at the start, but for `held`. */
struct log_parser {
	/* The latest lines, to which the caller adds each one that it is given. A later line may correct them. */
	log_lines *held;
	uint64_t unread_count, first_unread_line; /* of lines that look like frames */
	uint64_t omen_line;                       /* the first that only a crash would have, or 0 */
	uint64_t left_out_line;                   /* the first whose message journalctl has left out, or 0 */
	bool has_crash;
	struct line_order order;

	text plain[2], joined;  /* the current and the previous line, unescaped; and the two as one */
	const char *next_piece; /* of the lines that were joined into the current one */
	size_t pieces_left, length_left;
	unsigned turn;        /* which of `plain` has the current line */
	unsigned break_count; /* of that line */
	bool is_joined;
	bool is_skipped;   /* it is one of a journal entry's other fields */
	bool starts_entry; /* it has its own time, or is a message of its own */
	struct journal_reader journal;
	struct previous_line previous;

	uint64_t seconds;       /* of the latest timestamp */
	char release[MAX_WORD]; /* of crash's RELEASE: line */
	struct trace_state trace;
	struct trace_state waiting_trace; /* of the caller whose crash another's line has cut into */
	uint64_t waiting_caller;
	unsigned next_register;
	bool is_in_code, follows_label;
	struct code_dump code;
	logged_calls inlined; /* into the next frame */
	uint32_t left_out;    /* since the latest frame */
	struct file_claims claims;
	struct crash_cutter cutter;
};

void parser_deinit(struct log_parser *parser);

/* parser_next() then gives one line, or the several that were joined into this one. An overlong line is not read. */
void parser_feed(struct log_parser *parser, const struct whole_line *whole);
bool parser_next(struct log_parser *parser, struct log_line *line, struct boot_claims *claims);
/* Gives a last, empty line, which ends the last crash. */
void parser_finish(struct log_parser *parser, struct log_line *line);
/* Completes the locations of lines that will no longer be held. */
void parser_settle(const struct log_parser *parser, const log_lines *lines);

/* The locations of one line that has no others around it, such as a frame that is pasted as a query. */
void parse_lone_line(struct line input, location_list *locations);

void log_line_deinit(struct log_line *line);
