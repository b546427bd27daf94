/* From an address to its symbol and frames. */
#include "query/lib/lookup.h"

#include "query/lib/hot_index.h"
#include "query/lib/lookup_steps.h"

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

bool describe_gap(const struct symq_index *index, const struct hit *hit, struct symq_location *location)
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

enum symq_status lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location)
{
	if (is_hot(index))
		return hot_lookup_key(index, key, location);
	count_lookups(index, 1);
	return find_key(index, key, location);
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
	    !describe_section(index, symbol->key, &(struct latest_section){ 0 }, location))
		return set_status(location, SYMQ_ERROR);
	return SYMQ_FOUND;
}
