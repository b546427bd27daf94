/* What each of the kernel's places is, by its row in the table of dialects and by the lines before it. */
#pragma once

#include "query/parse/dialects.h"
#include "query/parse/identity.h"
#include "query/parse/kernel_place.h"

/* What earlier lines have said that bears on a later one. Zero at the start. */
struct trace_state {
	char pc[MAX_WORD]; /* the place of the latest register dump, until its trace's first frame */
	enum role pc_role;
	bool has_trapped;          /* a WARN or a BUG, until its register dump */
	bool in_trace;             /* the line before was a frame, or announced one */
	bool in_history;           /* see HISTORY */
	bool next_is_exact;        /* the next frame is no return address */
	bool has_lost_frame;       /* a line since the latest frame was not read */
	bool has_met_slow_warning; /* the latest frame is the function that a WARN calls where it does not trap */
};

/* NULL for a bare number that is no location. */
const struct dialect *dialect_of_place(const struct candidates *candidates, const struct kernel_place *place,
				       const struct trace_state *state);
/* Gives a location of any dialect its role. `trail` is what follows it in its line. */
void assign_role(struct location *location, const struct dialect *dialect, const char *trail,
		 struct trace_state *state);
/* In arm's lines, the callee says whether the caller was interrupted. */
void note_callee(const struct kernel_place *place, struct trace_state *state);
