/* A program's own reporters, which are known by their structure: they never return, and several functions call them. */
#pragma once

#include "query/report/signature.h"

enum ending {
	MAY_RETURN,
	ENDS_FOR_ITS_CALLER, /* it never returns, and only one function calls it */
	ENDS_AMONG_OTHERS,   /* the same, and that function calls others that never return */
	MAY_REPORT,          /* it may be a reporter, but to leave it out might put two bugs in one group */
	ONLY_REPORTS,
};

/* A call of a function that never returns. Each function is known by a hash of its name, or by its start. */
struct fatal_call {
	uint64_t callee, caller;
};

/* Those of the latest index that was asked about. All zeros is none. */
struct fatal_calls {
	const struct symq_index *index;
	VECTOR(struct fatal_call) list;
};

/* `caller` is the next frame out, or NULL. */
enum ending judge_ending(struct fatal_calls *calls, const struct source_frame *frame,
			 const struct source_frame *caller);

/*
 * Whether it looks like part of a logger, which returns for a mild message and ends the program for a grave one.
 * `if_unknown` is the answer for an indexed function whose arguments are not.
 */
bool may_be_logger(const struct source_frame *frame, bool if_unknown);

static inline void fatal_calls_deinit(struct fatal_calls *calls)
{
	vector_free(&calls->list);
}
