/* The frames that tail calls have taken off a stack, where the calls in the indexes leave no doubt about them. */
#pragma once

#include "query/lib/cold/tail_path.h"
#include "query/report/report.h"

struct tail_calls {
	struct answer answers[MAX_TAIL_CALLS]; /* each at its jump, innermost first */
	size_t count;
	bool has_gap; /* other tail calls, which cannot be told, lie among them */
};

/* Those between a location of the stack and the next outer one. False on a damaged index, and there are none then. */
bool restore_tail_calls(const struct report *report, const struct stack *stack, const struct location *location,
			struct tail_calls *tail_calls);
