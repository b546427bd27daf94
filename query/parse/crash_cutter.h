/*
 * Cuts a log into crashes, and a crash into stacks, by what its lines mean. It gives each location the numbers of
 * its crash and stack, and gathers the rest of the crash. The locations themselves stay with their lines.
 */
#pragma once

#include "query/crash/crash.h"
#include "query/parse/blame.h"
#include "query/parse/explanation.h"
#include "query/parse/identity.h"
#include "query/parse/registers.h"

/* A crash whose stacks have no locations yet. */
struct crash_outline {
	struct crash crash;
	uint64_t number;
	uint64_t unread_count; /* of its lines that look like frames */
	size_t stack_at_fault; /* from 1; 0 if the log does not have it */
	uint64_t other_number; /* of a crash whose lines lie among its own, and which is finished later; else its own */
	struct crash_outline *next; /* that crash, if it is finished by the same line */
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
	uint64_t number, last_number; /* of the open crash, and of the latest to start */
	/* The caller keeps these at the line that is being read. Only `log_line` counts a journal's other fields. */
	uint64_t line, log_line;
	uint64_t caller;                /* who printed the line, as plain_line.h numbers them; 0 if unknown */
	struct crash_outline *finished; /* the caller takes this after each line */

	/* What may explain a title that is still to come. */
	struct explanation notice;
	uint64_t notice_line, notice_caller;
	bool is_notice_by_program;
	bool follows_cut; /* the kernel has said `cut here`, so any text does */

	struct open_crash {
		struct crash_outline outline;
		const struct dialect *title; /* NULL if it has none */
		struct stack next_stack;     /* what a heading has said of it */
		enum guilt next_guilt;
		struct suspects suspects;
		struct explanation message;
		uint64_t last_line;  /* that was surely a part of it */
		uint64_t title_line; /* of the latest title or sequel */
		uint64_t caller;     /* of its first line */
		uint64_t guest;      /* another, which has been asked for its trace */
		uint64_t frame_count;
		char first_stop[MAX_WORD];
		bool is_started, is_by_program, has_ended, has_panicked, has_died;
		bool has_task;    /* a `CPU:` line */
		bool wants_text;  /* the next line of plain text is a part of the message */
		bool is_certain;  /* not all of its frames are of a doubtful shape */
		bool has_callers; /* a frame beyond the first stop */
		bool starts_with_stop;
	} crash;

	struct open_stack {
		enum gap gap;
		uint64_t last_line, last_number;
		uint64_t frame_count;
		char last_text[MAX_WORD];
		bool is_numbered, has_callers, last_was_stop, is_single_spaced;
		bool has_passed_frame;  /* one that is no location, since the latest number */
		bool ends_in_interrupt; /* the caller says so, and then the next stop is a part of it */
	} stack;

	/* A crash that another caller's has cut into. It goes on when its own caller does. */
	struct waiting_crash {
		uint64_t number;
		struct open_crash crash;
		struct open_stack stack;
	} waiting;
};

static inline bool is_of_other_caller(const struct open_crash *open, uint64_t caller)
{
	return caller && open->caller && caller != open->caller && caller != open->guest;
}

void crash_outline_destroy(struct crash_outline *outline);
/* The open one, and one that waits. */
void cutter_finish_crashes(struct crash_cutter *cutter);
void cutter_deinit(struct crash_cutter *cutter);

/* These come first for each line. */
void cutter_take_caller(struct crash_cutter *cutter, uint64_t caller);
struct line_context cutter_context(const struct crash_cutter *cutter);
/* Whether the line may be another processor's part of the open report. `statement` may be NULL. */
bool cutter_awaits_other_cpu(const struct crash_cutter *cutter, const struct dialect *statement);

void cutter_take_statement(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match);
/* For a line that has neither a frame nor a statement. */
void cutter_take_text(struct crash_cutter *cutter, const char *line, bool has_location);
/* For a line without a frame. */
void cutter_take_gap(struct crash_cutter *cutter, enum gap gap);
/* `match` is NULL for a place of the kernel's own. Returns whether the location is the innermost of a stack. */
bool cutter_take_location(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match,
			  struct location *location);
/* For a numbered line without an address. Returns whether it is the function that the one before was inlined into. */
bool cutter_take_outer_call(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match);
/* For a frame that is no location. */
void cutter_pass_frame(struct crash_cutter *cutter);
void cutter_take_registers(struct crash_cutter *cutter, const struct register_line *registers);
/* Whether a dump of code that starts now is that of the crash's own fault. */
bool cutter_wants_code(const struct crash_cutter *cutter);
