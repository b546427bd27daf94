/* What the walker asks of an address. A frame needs several answers about two, and recursion repeats them. */
#pragma once

#include "query/core/walk.h"
#include "query/lib/witness.h"
#include "query/space/space.h"

#define CACHED_SITES 16

/* For one walk, during which no mapping is added to the space. */
struct sites {
	const struct walker *walker;
	struct site {
		bool is_filled;
		uint64_t address;
		struct space_hit hit;
	} cache[CACHED_SITES];
};

/* As space_find(), but false on an error. */
bool find_site(struct sites *sites, uint64_t address, struct space_hit *hit);
/* NULL if none does. */
const char *symbol_starting_at(struct sites *sites, uint64_t address);
bool is_code(struct sites *sites, uint64_t address);
/* Whether a frame's `pc` is in code, or ends it, as the return address of a call that never returns may. */
bool lies_in_code(struct sites *sites, const struct symq_registers *registers);
/* Whether a frame's `pc` can be a return address: it follows a call, or is a signal trampoline. */
enum verdict follows_call(struct sites *sites, const struct symq_registers *caller);
/*
 * The vDSO calls nothing outside itself, so what returns to it from `callee` is a signal handler. STEP_NO_RULE unless
 * that is so, the core lacks the vDSO, and some layout of signal frame gives registers that make sense.
 */
enum step_result unwind_lost_trampoline(struct sites *sites, uint64_t callee, struct symq_registers *registers);

static inline bool has_one_build(const struct space_hit *hit)
{
	return hit->placement && !hit->is_ambiguous;
}
