/* What the walker asks about an address. Lookups are cached, since each frame and each recursion repeats them. */
#pragma once

#include "query/crash/returns.h"
#include "query/dump/walk.h"
#include "query/lib/witness.h"
#include "query/space/space.h"

#define CACHED_ADDRESSES 16

/* For one walk, during which no mapping is added to the space. */
struct address_cache {
	const struct walker *walker;
	struct cached_address {
		bool is_filled;
		uint64_t address;
		struct space_hit hit;
	} entries[CACHED_ADDRESSES];
};

/* As space_find(), but false on an error. */
bool find_address(struct address_cache *cache, uint64_t address, struct space_hit *hit);
/* NULL if none does. */
const char *symbol_starting_at(struct address_cache *cache, uint64_t address);
bool is_code(struct address_cache *cache, uint64_t address);
/* Whether a frame's `pc` is in code, or ends it, as the return address of a call that never returns may. */
bool lies_in_code(struct address_cache *cache, const struct symq_registers *registers);
/* As judge_return(), with what the dump's own memory shows. */
enum return_site judge_frame(struct address_cache *cache, const struct symq_registers *frame);
/* Whether a frame's `pc` can be a return address. */
enum verdict follows_call(struct address_cache *cache, const struct symq_registers *caller);

static inline bool has_one_build(const struct space_hit *hit)
{
	return hit->placement && !hit->is_ambiguous;
}
