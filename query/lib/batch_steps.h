/*
 * Many addresses at once. A lookup is a long chain of reads, each of which waits for the last. Here each link of the
 * chain is a short loop over a group of addresses, so that their waits overlap.
 */
#pragma once

#include "query/lib/lookup_steps.h"

/* What one loop prefetches for a group is still in the first cache when the next loop reads it. */
#define GROUP_SIZE 64
#define PREFETCHED_FRAMES 3

struct group {
	const uint64_t *keys;
	size_t count;
};

static ALWAYS_INLINE bool find_group_slots(const struct symq_index *index, enum chunk_type type, struct group group,
					   struct map_search *searches)
{
	uint64_t offset = index->chunks[type].offset;
	const uint8_t *stored = index_bytes(index, offset, NODE_SIZE);
	uint8_t root[NODE_SIZE]; /* a copy, which the compiler may keep in registers */

	if (!stored)
		return false;
	memcpy(root, stored, sizeof(root));
	for (size_t i = 0; i < group.count; i++) {
		searches[i].offset = offset + node_slot_offset(root, group.keys[i], &searches[i].start);
		prefetch(index, searches[i].offset);
	}
	return true;
}

static ALWAYS_INLINE bool find_group_leaves(const struct symq_index *index, enum chunk_type type, struct group group,
					    struct map_search *searches)
{
	for (size_t i = 0; i < group.count; i++) {
		if (!map_find_leaf(index, type, group.keys[i], &searches[i]))
			return false;
		prefetch_leaf(index, type, searches[i].offset);
	}
	return true;
}

static ALWAYS_INLINE bool read_group_leaves(const struct symq_index *index, enum chunk_type type, struct group group,
					    const struct map_search *searches, struct hit *hits)
{
	struct map_leaf leaves[GROUP_SIZE];
	uint64_t rows[GROUP_SIZE];

	for (size_t i = 0; i < group.count; i++)
		if (!map_open_leaf(index, type, searches[i].offset, &leaves[i]))
			return false;
	for (size_t i = 0; i < group.count; i++)
		rows[i] = leaf_search(&leaves[i], group.keys[i] - searches[i].start);
	for (size_t i = 0; i < group.count; i++)
		take_values(index, type, &leaves[i], rows[i], &hits[i]);
	return true;
}

static ALWAYS_INLINE bool describe_group(const struct symq_index *index, struct group group, const struct hit *hits,
					 struct symq_location *locations)
{
	struct latest_section section = { 0 };

	memset(locations, 0, group.count * sizeof(*locations));
	for (size_t i = 0; i < group.count; i++) {
		describe(index, group.keys[i], &hits[i], &section, &locations[i]);
		if (only_if_at(group.keys[i], &locations[i]) == SYMQ_ERROR)
			return false;
	}
	return true;
}

/* Returns how many callers it adds at `caller`. A branch on that would be mispredicted half the time. */
static ALWAYS_INLINE size_t prefetch_frame(const struct symq_index *index, const struct cells *scope, uint32_t *caller)
{
	prefetch_row(index, CHUNK_FUNCTIONS, scope->at[SCOPE_FUNCTION]);
	prefetch_row(index, CHUNK_SCOPES, scope->at[SCOPE_CALLER]);
	*caller = scope->at[SCOPE_CALLER];
	return *caller != 0;
}

/* Reads each location's first scope for symq_next_frame(), and fetches what else that will read. */
static ALWAYS_INLINE bool start_group_frames(const struct symq_index *index, struct symq_location *locations,
					     size_t count)
{
	uint32_t callers[GROUP_SIZE];
	size_t caller_count = 0;
	struct cells scope;

	for (struct symq_location *location = locations; location < locations + count; location++) {
		if (unlikely(!location->internal[AT_SCOPE]))
			continue;
		if (!index_cells(index, CHUNK_SCOPES, location->internal[AT_SCOPE], &scope))
			return false;
		memcpy(location->internal + AT_SCOPE_ROW, scope.at, SCOPE_COLUMN_COUNT * sizeof(*scope.at));
		caller_count += prefetch_frame(index, &scope, &callers[caller_count]);
	}
	for (unsigned depth = 1; depth < PREFETCHED_FRAMES; depth++) {
		count = caller_count;
		caller_count = 0;
		for (size_t i = 0; i < count; i++) {
			if (!index_cells(index, CHUNK_SCOPES, callers[i], &scope))
				return false;
			caller_count += prefetch_frame(index, &scope, &callers[caller_count]);
		}
	}
	return true;
}

/* False on any damage. The index has both maps. */
static inline bool lookup_in_groups(const struct symq_index *restrict index, const uint64_t *restrict addresses,
				    size_t count, struct symq_location *restrict locations)
{
	struct map_search places[GROUP_SIZE];
	struct map_search lines[GROUP_SIZE];
	struct hit hits[GROUP_SIZE];

	for (size_t done = 0; done < count; done += GROUP_SIZE) {
		struct group group = { addresses + done, min_u64(count - done, GROUP_SIZE) };

		if (!find_group_slots(index, CHUNK_LINE_MAP, group, lines) ||
		    !find_group_slots(index, CHUNK_SYMBOL_MAP, group, places) ||
		    !find_group_leaves(index, CHUNK_LINE_MAP, group, lines) ||
		    !find_group_leaves(index, CHUNK_SYMBOL_MAP, group, places) ||
		    !read_group_leaves(index, CHUNK_LINE_MAP, group, lines, hits) ||
		    !read_group_leaves(index, CHUNK_SYMBOL_MAP, group, places, hits) ||
		    !describe_group(index, group, hits, locations + done) ||
		    !start_group_frames(index, locations + done, group.count))
			return false;
	}
	return true;
}
