/* A run of addresses in one object, looked up together so that their cache misses overlap. It changes no answer. */
#pragma once

#include "query/resolve/resolve.h"

#define MAX_RUN_LENGTH 64

struct address_run {
	size_t count;
	uint64_t addresses[MAX_RUN_LENGTH];
	bool is_return;
	struct target *target; /* NULL unless the addresses can be in this object alone */
};

/* Sets the target, where it can. Any error is left for resolve() to meet again. */
void resolve_run(struct resolver *resolver, struct address_run *run);

/* These two change nothing, so threads may call them while the resolver is left alone. */

/* False if the run has no target, or its index has been closed since. */
bool look_up_run(const struct address_run *run, struct symq_location locations[MAX_RUN_LENGTH]);
/*
 * For an address in a function. For any other it is false, and resolve() has more to say. It fills a zeroed answer, or
 * one that it filled before.
 */
bool answer_from_run(const struct address_run *run, const struct symq_location *location, struct answer *answer);
