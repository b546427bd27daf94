/* The tail calls that lead from a call to the function that is found running in its place. */
#pragma once

#include "common/vector.h"
#include "query/lib/cold/calls.h"

#define MAX_TAIL_CALLS 16

typedef VECTOR(const struct symq_index *) index_list;

struct indexed_call {
	const struct symq_index *index;
	struct described_call call;
};

struct indexed_function {
	const struct symq_index *index;
	uint64_t entry;
};

/* The calls that all possible paths have at their start and at their end, outermost first. */
struct tail_path {
	struct indexed_call calls[MAX_TAIL_CALLS];
	size_t count;
	bool is_only_path;
	size_t count_before_gap; /* where there are several, they differ after so many calls */
};

/*
 * The path is empty, and the only one, if the call leads straight to the function. Absent if none leads there, or if
 * one might that cannot be followed, as through a pointer. A name that the calling object does not define is looked for
 * among `others`.
 */
enum symq_status find_tail_path(const struct indexed_call *first, struct indexed_function callee,
				const index_list *others, struct tail_path *path);
/* True unless the calls prove that the function cannot have been entered again, with other arguments, by a jump. */
bool may_reenter_by_tail_calls(const struct function_record *function, const index_list *others);
