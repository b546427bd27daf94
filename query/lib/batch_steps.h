/* Many addresses at once. The time of a lookup is mostly cache misses, and here those of several overlap. */
#pragma once

#include "query/lib/lookup_steps.h"

/* How many addresses each step runs ahead of the next, so that what it prefetches has time to arrive. */
#define LEAD 8UL
#define RING_SIZE (4 * LEAD)
#define PREFETCHED_FRAMES 2

/*
 * Fetches what symq_next_frame() will read of a scope, and returns its caller. Unchecked bytes only steer a
 * prefetch here, which cannot fault.
 */
static ALWAYS_INLINE uint32_t prefetch_frame(const struct symq_index *index, uint32_t number)
{
	const struct chunk *scopes = &index->chunks[CHUNK_SCOPES];

	if (number - 1 >= scopes->row_count)
		return 0;

	struct cells scope;

	unpack_cells(index, CHUNK_SCOPES, index->map + row_offset(scopes, number), NULL, &scope);
	prefetch_row(index, CHUNK_FUNCTIONS, scope.at[SCOPE_FUNCTION]);
	prefetch_row(index, CHUNK_SCOPES, scope.at[SCOPE_CALLER]);
	return scope.at[SCOPE_CALLER];
}

static ALWAYS_INLINE bool finish_lookup(const struct symq_index *index, uint64_t address, const struct hit *hit,
					struct symq_location *location)
{
	uint32_t scope = hit->line[MAP_SCOPE];

#pragma GCC unroll 2
	for (unsigned level = 0; level < PREFETCHED_FRAMES; level++)
		scope = prefetch_frame(index, scope) ?: scope;
	describe(index, address, hit, location);
	return only_if_at(address, location) != SYMQ_ERROR;
}

static inline bool lookup_pipelined(const struct symq_index *index, const uint64_t *addresses, size_t count,
				    struct symq_location *locations)
{
	struct pending ring[RING_SIZE] = { 0 };

	/* A position before the first wraps around, and so is not below `count`. */
	for (size_t first = 0; first < count + 3 * LEAD; first++) {
		size_t second = first - LEAD;
		size_t third = second - LEAD;
		size_t last = third - LEAD;

		if ((first < count && !find_slots(index, addresses[first], &ring[first % RING_SIZE])) ||
		    (second < count && !find_leaves(index, addresses[second], &ring[second % RING_SIZE])) ||
		    (third < count && !read_leaves(index, addresses[third], &ring[third % RING_SIZE])) ||
		    (last < count &&
		     !finish_lookup(index, addresses[last], &ring[last % RING_SIZE].hit, &locations[last])))
			return false;
	}
	return true;
}
