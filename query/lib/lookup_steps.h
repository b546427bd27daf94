/* An address's lookup, in steps that batch_steps.h takes for many addresses. */
#pragma once

#include "query/lib/lookup.h"
#include "query/lib/range_map.h"

#define CACHE_LINE 64ULL
#define NEARBY_FUNCTIONS 48ULL /* the bytes of the few rows that follow a function's own */

/* What the two maps hold for a key. */
struct hit {
	uint32_t place[MAP_VALUE_COUNT];
	uint32_t line[MAP_VALUE_COUNT];
};

static ALWAYS_INLINE void set_frames(struct symq_location *location, const uint32_t line[MAP_VALUE_COUNT])
{
	location->internal[AT_SCOPE] = line[MAP_SCOPE];
	location->internal[AT_LINE] = line[MAP_LINE];
	location->internal[AT_COLUMN] = line[MAP_COLUMN];
}

static ALWAYS_INLINE bool describe_symbol(const struct symq_index *index, uint64_t key, uint32_t number,
					  struct symq_location *location)
{
	struct row symbol;

	if (!index_row(index, CHUNK_SYMBOLS, number, &symbol))
		return false;
	location->status = SYMQ_FOUND;
	location->flags = cell(symbol, SYMBOL_FLAGS) & SYMBOL_SIZELESS ? SYMQ_SIZE_GUESSED : 0;
	location->symbol = index_string(index, cell(symbol, SYMBOL_NAME));
	location->offset = key - cell(symbol, SYMBOL_KEY);
	location->size = cell(symbol, SYMBOL_BYTES);
	location->internal[AT_SYMBOL] = number;
	location->internal[AT_SECTION] = (uint32_t)cell(symbol, SYMBOL_SECTION);
	return location->symbol;
}

bool describe_gap(const struct symq_index *index, const struct hit *hit, struct symq_location *location);

/* The section that was read last, which in a batch is nearly always the next one too. All zeros is none. */
struct latest_section {
	const char *name;
	uint64_t key, address;
	uint32_t number;
	bool has_address;
};

static ALWAYS_INLINE bool describe_section(const struct symq_index *index, uint64_t key, struct latest_section *latest,
					   struct symq_location *location)
{
	uint32_t number = location->internal[AT_SECTION];
	struct row row;

	if (!latest->name || latest->number != number) {
		if (!index_row(index, CHUNK_SECTIONS, number, &row))
			return false;
		*latest = (struct latest_section){ index_string(index, cell(row, SECTION_NAME)), cell(row, SECTION_KEY),
						   cell(row, SECTION_ADDRESS), number,
						   !(cell(row, SECTION_FLAGS) & SECTION_NO_ADDRESS) };
	}
	location->section = latest->name;
	location->section_offset = key - latest->key;
	if (likely(latest->has_address))
		location->address = latest->address + location->section_offset;
	else
		location->flags |= SYMQ_NO_ADDRESS;
	return location->section;
}

static ALWAYS_INLINE void clear_location(struct symq_location *location)
{
	static const struct symq_location nothing; /* copying it is faster than the `rep stos` of a literal */

	*location = nothing;
}

static ALWAYS_INLINE enum symq_status set_status(struct symq_location *location, enum symq_status status)
{
	clear_location(location);
	return location->status = status;
}

/* The location has been cleared. */
static ALWAYS_INLINE enum symq_status describe(const struct symq_index *index, uint64_t key, const struct hit *hit,
					       struct latest_section *section, struct symq_location *location)
{
	uint32_t place = hit->place[MAP_PLACE];
	bool intact;

	if (unlikely(!place))
		return location->status = SYMQ_ABSENT;
	location->internal[AT_KALLSYMS] = hit->place[MAP_KALLSYMS];
	if (likely((place & ((1U << PLACE_KIND_BITS) - 1)) == PLACE_SYMBOL)) {
		set_frames(location, hit->line);
		intact = describe_symbol(index, key, place >> PLACE_KIND_BITS, location);
	} else {
		intact = describe_gap(index, hit, location);
	}
	return intact && describe_section(index, key, section, location) ? location->status
									 : set_status(location, SYMQ_ERROR);
}

static ALWAYS_INLINE void prefetch(const struct symq_index *index, uint64_t offset)
{
	__builtin_prefetch((const void *)((uintptr_t)index->map + offset)); // NOLINT(performance-no-int-to-ptr)
}

/* A row may straddle two cache lines, and the load of its last cell reaches past it. */
static ALWAYS_INLINE void prefetch_row(const struct symq_index *index, enum chunk_type type, uint64_t number)
{
	const struct chunk *chunk = &index->chunks[type];

	prefetch(index, row_offset(chunk, number));
	prefetch(index, row_offset(chunk, number) + MAX_UNPACKED_ROW_SIZE - 1);
}

/* The line map has the larger leaves. */
static ALWAYS_INLINE void prefetch_leaf(const struct symq_index *index, enum chunk_type type, uint64_t offset)
{
	prefetch(index, offset);
	prefetch(index, offset + CACHE_LINE);
	if (type == CHUNK_LINE_MAP)
		prefetch(index, offset + 2 * CACHE_LINE);
}

/* Fills one map's half of the hit, and prefetches the row that it names. */
static ALWAYS_INLINE void take_values(const struct symq_index *index, enum chunk_type type, const struct map_leaf *leaf,
				      uint64_t row, struct hit *hit)
{
	if (type == CHUNK_LINE_MAP) {
		leaf_values(leaf, row, hit->line);
		prefetch_row(index, CHUNK_SCOPES, hit->line[MAP_SCOPE]);
	} else {
		leaf_values(leaf, row, hit->place);
		prefetch_row(index, CHUNK_SYMBOLS, hit->place[MAP_PLACE] >> PLACE_KIND_BITS);
	}
}

/* Side by side, so that the waits for the two maps overlap. */
static ALWAYS_INLINE bool search_both_maps(const struct symq_index *index, uint64_t key, struct hit *hit)
{
	struct map_search place;
	struct map_search line;
	struct map_leaf leaf;

	if (!map_find_slot(index, CHUNK_LINE_MAP, key, &line) || !map_find_slot(index, CHUNK_SYMBOL_MAP, key, &place) ||
	    !map_find_leaf(index, CHUNK_LINE_MAP, key, &line) || !map_find_leaf(index, CHUNK_SYMBOL_MAP, key, &place))
		return false;
	prefetch_leaf(index, CHUNK_SYMBOL_MAP, place.offset);
	prefetch_leaf(index, CHUNK_LINE_MAP, line.offset);
	/* The symbol map is the smaller, so its leaf arrives first. */
	if (!map_open_leaf(index, CHUNK_SYMBOL_MAP, place.offset, &leaf))
		return false;
	take_values(index, CHUNK_SYMBOL_MAP, &leaf, leaf_search(&leaf, key - place.start), hit);
	prefetch(index, row_offset(&index->chunks[CHUNK_FUNCTIONS], hit->place[MAP_FUNCTION_HINT]));
	prefetch(index, row_offset(&index->chunks[CHUNK_FUNCTIONS], hit->place[MAP_FUNCTION_HINT]) + NEARBY_FUNCTIONS);
	if (!map_open_leaf(index, CHUNK_LINE_MAP, line.offset, &leaf))
		return false;

	/* The scopes of neighbouring code are neighbours, so they can be fetched while the leaf is searched. */
	uint64_t first_scope = row_offset(&index->chunks[CHUNK_SCOPES], leaf.head.at[LEAF_VALUE_BASE + MAP_SCOPE] + 1);

	prefetch(index, first_scope);
	prefetch(index, first_scope + CACHE_LINE);
	take_values(index, CHUNK_LINE_MAP, &leaf, leaf_search(&leaf, key - line.start), hit);
	return true;
}

static inline bool has_both_maps(const struct symq_index *index)
{
	return index->chunks[CHUNK_SYMBOL_MAP].size && index->chunks[CHUNK_LINE_MAP].size;
}

/* A column of the guide, interpolated between the rows on both sides of a key. */
static ALWAYS_INLINE uint64_t estimate(const struct row around[2], enum guide_column column, uint64_t distance)
{
	uint64_t before = cell(around[0], column);

	return before + ((cell(around[1], column) - before) * distance >> GUIDE_SHIFT);
}

static ALWAYS_INLINE void prefetch_around(const struct symq_index *index, uint64_t offset)
{
	prefetch(index, offset - CACHE_LINE);
	prefetch(index, offset);
	prefetch(index, offset + CACHE_LINE);
}

/*
 * A lookup reads a slot, then a leaf, then rows, and would wait for memory each time. The guide is small enough to
 * stay in the cache, and lets all these reads start at once. Its bytes are not checked, since no answer depends on
 * them.
 */
static ALWAYS_INLINE void prefetch_by_guide(const struct symq_index *index, uint64_t key)
{
	const struct chunk *chunks = index->chunks;
	const struct chunk *guide = &chunks[CHUNK_GUIDE];
	uint64_t distance = key - guide->columns[GUIDE_KEY].base;
	uint64_t number = (distance >> GUIDE_SHIFT) + 1;

	if (number >= guide->row_count)
		return;

	const struct row around[2] = { { index->map + row_offset(guide, number), guide->columns },
				       { index->map + row_offset(guide, number + 1), guide->columns } };

	distance %= 1U << GUIDE_SHIFT;
	/* A leaf is read onward from its start, and a scope's callers come before it. */
	prefetch_around(index,
			chunks[CHUNK_LINE_MAP].offset + estimate(around, GUIDE_LINE_LEAF, distance) + CACHE_LINE / 2);
	prefetch_around(index,
			row_offset(&chunks[CHUNK_SCOPES], estimate(around, GUIDE_SCOPE, distance)) - CACHE_LINE / 2);
	prefetch(index, chunks[CHUNK_SYMBOL_MAP].offset + estimate(around, GUIDE_SYMBOL_LEAF, distance));
	prefetch(index, row_offset(&chunks[CHUNK_SYMBOLS], estimate(around, GUIDE_SYMBOL, distance)));
}

static inline enum symq_status find_key(const struct symq_index *index, uint64_t key, struct symq_location *location)
{
	struct hit hit;

	prefetch_by_guide(index, key);

	bool intact = has_both_maps(index) ? search_both_maps(index, key, &hit)
					   : map_lookup(index, CHUNK_SYMBOL_MAP, key, hit.place) &&
						     map_lookup(index, CHUNK_LINE_MAP, key, hit.line);

	if (!intact)
		return set_status(location, SYMQ_ERROR);
	clear_location(location);
	return describe(index, key, &hit, &(struct latest_section){ 0 }, location);
}

/* A key that was given to a section without an address of its own is no link address. */
static ALWAYS_INLINE enum symq_status only_if_at(uint64_t address, struct symq_location *location)
{
	if (unlikely(location->address != address || location->flags & SYMQ_NO_ADDRESS) &&
	    location->status != SYMQ_ERROR)
		return set_status(location, SYMQ_ABSENT);
	return location->status;
}
