/* From an address to its symbol and frames. */
#include "query/lib/lookup.h"

#include "query/lib/range_map.h"

#define CACHE_LINE 64
#define BATCH_GROUP 64
#define PREFETCHED_FRAMES 4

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

/* Anonymous code keeps its lines, and a stub takes those of the branch to it. Padding has none. */
static bool describe_region(const struct symq_index *index, uint32_t number, const struct hit *hit,
			    struct symq_location *location)
{
	uint32_t branch_line[MAP_VALUE_COUNT];
	struct row region;

	if (!index_row(index, CHUNK_REGIONS, number, &region))
		return false;
	location->internal[AT_REGION] = number;
	location->internal[AT_SYMBOL] = (uint32_t)cell(region, REGION_AFTER);
	location->internal[AT_SECTION] = (uint32_t)cell(region, REGION_SECTION);
	if (cell(region, REGION_OWNER)) {
		if (!map_lookup(index, CHUNK_LINE_MAP, cell(region, REGION_BRANCH_KEY), branch_line))
			return false;
		set_frames(location, branch_line);
	} else if (cell(region, REGION_KIND) == REGION_CODE) {
		set_frames(location, hit->line);
	}
	return true;
}

static bool describe_gap(const struct symq_index *index, const struct hit *hit, struct symq_location *location)
{
	uint32_t number = hit->place[MAP_PLACE] >> PLACE_KIND_BITS;
	struct row symbol;

	location->status = SYMQ_GAP;
	switch (hit->place[MAP_PLACE] & ((1U << PLACE_KIND_BITS) - 1)) {
	case PLACE_REGION:
		return describe_region(index, number, hit, location);
	case PLACE_SECTION_START:
		location->internal[AT_SECTION] = number;
		return true;
	default:
		if (!index_row(index, CHUNK_SYMBOLS, number, &symbol))
			return false;
		location->internal[AT_SYMBOL] = number;
		location->internal[AT_SECTION] = (uint32_t)cell(symbol, SYMBOL_SECTION);
		return true;
	}
}

static ALWAYS_INLINE bool describe_section(const struct symq_index *index, uint64_t key, struct symq_location *location)
{
	struct row section;

	if (!index_row(index, CHUNK_SECTIONS, location->internal[AT_SECTION], &section))
		return false;
	location->section = index_string(index, cell(section, SECTION_NAME));
	location->section_offset = key - cell(section, SECTION_KEY);
	if (cell(section, SECTION_FLAGS) & SECTION_NO_ADDRESS)
		location->flags |= SYMQ_NO_ADDRESS;
	else
		location->address = cell(section, SECTION_ADDRESS) + location->section_offset;
	return location->section;
}

static ALWAYS_INLINE enum symq_status set_status(struct symq_location *location, enum symq_status status)
{
	static const struct symq_location nothing; /* copying it is faster than the `rep stos` of a literal */

	*location = nothing;
	return location->status = status;
}

static ALWAYS_INLINE enum symq_status describe(const struct symq_index *index, uint64_t key, const struct hit *hit,
					       struct symq_location *location)
{
	uint32_t place = hit->place[MAP_PLACE];
	bool intact;

	set_status(location, SYMQ_ABSENT);
	if (!place)
		return SYMQ_ABSENT;
	location->internal[AT_KALLSYMS] = hit->place[MAP_KALLSYMS];
	if ((place & ((1U << PLACE_KIND_BITS) - 1)) == PLACE_SYMBOL) {
		set_frames(location, hit->line);
		intact = describe_symbol(index, key, place >> PLACE_KIND_BITS, location);
	} else {
		intact = describe_gap(index, hit, location);
	}
	return intact && describe_section(index, key, location) ? location->status : set_status(location, SYMQ_ERROR);
}

static ALWAYS_INLINE void prefetch(const struct symq_index *index, uint64_t offset)
{
	__builtin_prefetch((const void *)((uintptr_t)index->map + offset)); // NOLINT(performance-no-int-to-ptr)
}

/* A lookup goes in three steps, each of which prefetches what the next will read. */
struct pending {
	struct map_search place, line;
	struct hit hit;
};

static ALWAYS_INLINE bool find_slots(const struct symq_index *index, uint64_t key, struct pending *pending)
{
	if (!map_find_slot(index, CHUNK_LINE_MAP, key, &pending->line) ||
	    !map_find_slot(index, CHUNK_SYMBOL_MAP, key, &pending->place))
		return false;
	prefetch(index, pending->line.offset);
	prefetch(index, pending->place.offset);
	return true;
}

static ALWAYS_INLINE bool find_leaves(const struct symq_index *index, uint64_t key, struct pending *pending)
{
	if (!map_find_leaf(index, CHUNK_LINE_MAP, key, &pending->line) ||
	    !map_find_leaf(index, CHUNK_SYMBOL_MAP, key, &pending->place))
		return false;
	prefetch(index, pending->place.offset);
	prefetch(index, pending->place.offset + CACHE_LINE);
	prefetch(index, pending->line.offset);
	prefetch(index, pending->line.offset + CACHE_LINE);
	prefetch(index, pending->line.offset + 2 * CACHE_LINE);
	return true;
}

/* The symbol map is the smaller, so its leaf arrives first. */
static ALWAYS_INLINE bool read_leaves(const struct symq_index *index, uint64_t key, struct pending *pending)
{
	struct hit *hit = &pending->hit;
	struct map_leaf leaf;

	if (!map_open_leaf(index, CHUNK_SYMBOL_MAP, pending->place.offset, &leaf))
		return false;
	leaf_values(&leaf, leaf_search(&leaf, key - pending->place.start), hit->place);
	prefetch(index, row_offset(&index->chunks[CHUNK_SYMBOLS], hit->place[MAP_PLACE] >> PLACE_KIND_BITS));
	if (!map_open_leaf(index, CHUNK_LINE_MAP, pending->line.offset, &leaf))
		return false;

	/* The scopes of neighbouring code are neighbours, so they can be fetched while the leaf is searched. */
	uint64_t first_scope =
		row_offset(&index->chunks[CHUNK_SCOPES], cell(leaf.head, LEAF_VALUE_BASE + MAP_SCOPE) + 1);

	prefetch(index, first_scope);
	prefetch(index, first_scope + CACHE_LINE);
	leaf_values(&leaf, leaf_search(&leaf, key - pending->line.start), hit->line);
	prefetch(index, row_offset(&index->chunks[CHUNK_SCOPES], hit->line[MAP_SCOPE]));
	return true;
}

static bool has_both_maps(const struct symq_index *index)
{
	return index->chunks[CHUNK_SYMBOL_MAP].size && index->chunks[CHUNK_LINE_MAP].size;
}

enum symq_status lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location)
{
	struct pending pending;
	bool intact = has_both_maps(index) ? find_slots(index, key, &pending) && find_leaves(index, key, &pending) &&
						     read_leaves(index, key, &pending)
					   : map_lookup(index, CHUNK_SYMBOL_MAP, key, pending.hit.place) &&
						     map_lookup(index, CHUNK_LINE_MAP, key, pending.hit.line);

	if (!intact)
		return set_status(location, SYMQ_ERROR);
	return describe(index, key, &pending.hit, location);
}

/* A key that was given to a section without an address of its own is no link address. */
static ALWAYS_INLINE enum symq_status only_if_at(uint64_t address, struct symq_location *location)
{
	if (unlikely(location->address != address || location->flags & SYMQ_NO_ADDRESS) &&
	    location->status != SYMQ_ERROR)
		return set_status(location, SYMQ_ABSENT);
	return location->status;
}

enum symq_status lookup_next_at_address(const struct symq_index *index, uint64_t address, uint32_t *cursor,
					struct symq_location *location)
{
	if (*cursor == 0) {
		*cursor = 1;
		lookup_key(index, address, location);
		if (only_if_at(address, location) != SYMQ_ABSENT)
			return location->status;
	}
	while (*cursor <= index_row_count(index, CHUNK_OVERLAYS)) {
		struct section_info section;
		struct row overlay;

		if (!index_row(index, CHUNK_OVERLAYS, (*cursor)++, &overlay) ||
		    !index_section(index, (uint32_t)cell(overlay, OVERLAY_SECTION), &section))
			return set_status(location, SYMQ_ERROR);
		if (address - section.address < section.size)
			return lookup_key(index, section.key + (address - section.address), location);
	}
	return set_status(location, SYMQ_ABSENT);
}

static enum symq_status lookup_among_overlays(const struct symq_index *index, uint64_t address,
					      struct symq_location *location)
{
	struct symq_location other;
	uint32_t cursor = 0;
	enum symq_status status = lookup_next_at_address(index, address, &cursor, location);

	if (status == SYMQ_ERROR || lookup_next_at_address(index, address, &cursor, &other) == SYMQ_ABSENT)
		return status;
	return set_status(location, other.status == SYMQ_ERROR ? SYMQ_ERROR : SYMQ_AMBIGUOUS);
}

enum symq_status symq_lookup(const struct symq_index *index, uint64_t address, struct symq_location *location)
{
	if (unlikely(index_row_count(index, CHUNK_OVERLAYS)))
		return lookup_among_overlays(index, address, location);
	lookup_key(index, address, location);
	return only_if_at(address, location);
}

/*
 * Fetches what symq_next_frame() will read of a scope, and returns its caller. Unchecked bytes only steer a
 * prefetch here, which cannot fault.
 */
static ALWAYS_INLINE uint32_t prefetch_frame(const struct symq_index *index, uint32_t number)
{
	const struct chunk *scopes = &index->chunks[CHUNK_SCOPES];

	if (number - 1 >= scopes->row_count)
		return 0;

	struct row scope = { index->map + row_offset(scopes, number), scopes->columns };

	prefetch(index, row_offset(&index->chunks[CHUNK_FUNCTIONS], cell(scope, SCOPE_FUNCTION)));
	prefetch(index, row_offset(scopes, cell(scope, SCOPE_CALLER)));
	return (uint32_t)cell(scope, SCOPE_CALLER);
}

/* One level of every chain at a time. Chains that have ended drop out, with no branch to mispredict. */
static void prefetch_frames(const struct symq_index *index, const struct pending *pending, size_t count)
{
	uint32_t scopes[BATCH_GROUP];

	for (size_t i = 0; i < count; i++)
		scopes[i] = pending[i].hit.line[MAP_SCOPE];
	for (unsigned level = 0; level < PREFETCHED_FRAMES; level++) {
		size_t left = 0;

		for (size_t i = 0; i < count; i++)
			left += (scopes[left] = prefetch_frame(index, scopes[i])) != 0;
		count = left;
	}
}

void prefetch_strings(const struct symq_index *index, const struct symq_location *locations, size_t count)
{
	const struct chunk *scopes = &index->chunks[CHUNK_SCOPES];
	const struct chunk *functions = &index->chunks[CHUNK_FUNCTIONS];

	for (const struct symq_location *location = locations; location < locations + count; location++) {
		uint32_t number = location->internal[AT_SCOPE];

		__builtin_prefetch(location->symbol);
		prefetch(index, row_offset(&index->chunks[CHUNK_SYMBOLS], location->internal[AT_SYMBOL] + 2ULL));
		if (number - 1 >= scopes->row_count)
			continue;
		number = (uint32_t)cell((struct row){ index->map + row_offset(scopes, number), scopes->columns },
					SCOPE_FUNCTION);
		if (number - 1 >= functions->row_count)
			continue;

		struct row function = { index->map + row_offset(functions, number), functions->columns };

		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_NAME));
		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_FILE));
		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_FILE) + CACHE_LINE);
	}
}

/* Each step runs over the whole group, so that the group's cache misses overlap. */
static bool lookup_group(const struct symq_index *index, const uint64_t *addresses, size_t count,
			 struct symq_location *locations)
{
	struct pending pending[BATCH_GROUP];

	for (size_t i = 0; i < count; i++)
		if (!find_slots(index, addresses[i], &pending[i]))
			return false;
	for (size_t i = 0; i < count; i++)
		if (!find_leaves(index, addresses[i], &pending[i]))
			return false;
	for (size_t i = 0; i < count; i++)
		if (!read_leaves(index, addresses[i], &pending[i]))
			return false;
	prefetch_frames(index, pending, count);
	for (size_t i = 0; i < count; i++) {
		describe(index, addresses[i], &pending[i].hit, &locations[i]);
		if (only_if_at(addresses[i], &locations[i]) == SYMQ_ERROR)
			return false;
	}
	return true;
}

enum symq_status symq_lookup_batch(const struct symq_index *index, const uint64_t *addresses, size_t count,
				   struct symq_location *locations)
{
	enum symq_status status = SYMQ_FOUND;

	for (size_t start = 0; start < count; start += BATCH_GROUP) {
		size_t end = min_u64(start + BATCH_GROUP, count);

		if (!index_has_overlays(index) && has_both_maps(index) &&
		    lookup_group(index, addresses + start, end - start, locations + start))
			continue;
		/* One by one, so that damage costs only the addresses that meet it. */
		for (size_t i = start; i < end; i++)
			if (symq_lookup(index, addresses[i], &locations[i]) == SYMQ_ERROR)
				status = SYMQ_ERROR;
	}
	return status;
}

enum symq_status symq_lookup_section(const struct symq_index *index, const char *section, uint64_t offset,
				     struct symq_location *location)
{
	struct section_info info;
	enum symq_status status;

	set_status(location, SYMQ_ABSENT);
	for (uint32_t number = 0; (status = next_section_named(index, section, &number, &info)) == SYMQ_FOUND;) {
		if (offset >= info.size)
			continue;
		if (location->status != SYMQ_ABSENT)
			return set_status(location, SYMQ_AMBIGUOUS);
		if (lookup_key(index, info.key + offset, location) == SYMQ_ERROR)
			return SYMQ_ERROR;
	}
	return status == SYMQ_ERROR ? set_status(location, SYMQ_ERROR) : location->status;
}

enum symq_status lookup_from_symbol(const struct symq_index *index, const struct symbol_info *symbol, uint64_t offset,
				    struct symq_location *location)
{
	if (lookup_key(index, symbol->key + offset, location) == SYMQ_ERROR)
		return SYMQ_ERROR;
	if (offset || !(symbol->flags & SYMBOL_OUTSIDE) || location->status == SYMQ_FOUND)
		return location->status;
	return lookup_as_symbol(index, symbol, location);
}

enum symq_status lookup_as_symbol(const struct symq_index *index, const struct symbol_info *symbol,
				  struct symq_location *location)
{
	if (symbol->flags & SYMBOL_OUTSIDE)
		set_status(location, SYMQ_FOUND);
	else if (lookup_key(index, symbol->key, location) == SYMQ_ERROR)
		return SYMQ_ERROR;
	if (!describe_symbol(index, symbol->key, symbol->number, location) ||
	    !describe_section(index, symbol->key, location))
		return set_status(location, SYMQ_ERROR);
	return SYMQ_FOUND;
}
