/* A run of addresses in one object, looked up together so that their cache misses overlap. It changes no answer. */
#pragma once

#include "query/resolve/resolve.h"

#define MAX_RUN_LENGTH 64

struct address_run {
	size_t count;
	uint64_t addresses[MAX_RUN_LENGTH];
	bool is_return;
	struct target *target; /* NULL unless the addresses can be in this object alone */
	struct symq_location locations[MAX_RUN_LENGTH];
};

/* Fills in the target and the locations, where it can. Any error is left for resolve() to meet again. */
void resolve_run(struct resolver *resolver, struct address_run *run);
/*
 * Appends the answer to an address that lies in a symbol. For any other it is false, and resolve() has more to say.
 * Call it for each position in turn, and keep the resolver until the last.
 */
bool answer_from_run(struct address_run *run, size_t position, struct answers *answers);
