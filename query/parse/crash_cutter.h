/*
 * Cuts a log into crashes, and a crash into stacks, by what its lines mean. It gives each location the numbers of
 * its crash and stack, and gathers the rest of the crash. The locations themselves stay with their lines.
 */
#pragma once

#include "query/crash/crash.h"
#include "query/parse/dialects.h"
#include "query/parse/identity.h"
#include "query/parse/registers.h"

/* A crash whose stacks have no locations yet. */
struct crash_outline {
	struct crash crash;
	uint64_t number;
	uint64_t unread_count; /* of its lines that look like frames */
	bool is_task_dump;
};

/* What has come since the latest frame, in rising order of how surely it ends a stack. */
enum gap {
	GAP_NONE,
	GAP_BLANK,
	GAP_TEXT,
	GAP_LABEL,  /* a line that ends in a colon */
	GAP_CLOSED, /* the trace said that it had ended */
	GAP_HEADING,
};

/* Zero at the start. */
struct crash_cutter {
	uint64_t number;                /* of the open crash */
	uint64_t line;                  /* the caller keeps this at the line that is being read */
	struct crash_outline *finished; /* the caller takes this after each line */

	struct open_crash {
		struct crash_outline outline;
		const struct dialect *title; /* NULL if it has none */
		struct stack next_stack;     /* what a heading has said of it */
		uint64_t last_line;          /* that was surely a part of it */
		uint64_t frame_count;
		char first_stop[MAX_WORD];
		bool is_started, is_by_program, has_ended, has_panicked;
		bool has_callers; /* a frame beyond the first stop */
		bool starts_with_stop;
	} crash;

	struct open_stack {
		enum gap gap;
		uint64_t last_line, last_number;
		uint64_t frame_count;
		char last_text[MAX_WORD];
		bool is_numbered, has_callers, last_was_stop, is_single_spaced;
	} stack;
};

void crash_outline_destroy(struct crash_outline *outline);
void cutter_finish_crash(struct crash_cutter *cutter);

void cutter_take_statement(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match);
/* For a line without a frame. */
void cutter_take_gap(struct crash_cutter *cutter, enum gap gap);
/* `match` is NULL for a place of the kernel's own. Returns whether the location is the innermost of a stack. */
bool cutter_take_location(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match,
			  struct location *location);
/* For a frame that is no location. */
void cutter_pass_frame(struct crash_cutter *cutter);
void cutter_take_registers(struct crash_cutter *cutter, const struct register_line *registers);
/* Whether a dump of code that starts now is that of the crash's own fault. */
bool cutter_wants_code(const struct crash_cutter *cutter);
