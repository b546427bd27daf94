/* The parts of a location that symq.h keeps to itself. */
#include "query/lib/container.h"
#include "query/lib/lookup.h"

uint32_t location_section(const struct symq_location *location)
{
	return location->internal[AT_SECTION];
}

uint32_t location_symbol(const struct symq_location *location)
{
	return location->internal[AT_SYMBOL];
}

uint32_t location_region(const struct symq_location *location)
{
	return location->internal[AT_REGION];
}

uint32_t location_kernel_symbol(const struct symq_location *location)
{
	return location->internal[AT_KALLSYMS];
}

void location_forget_kernel_symbol(struct symq_location *location)
{
	location->internal[AT_KALLSYMS] = 0;
}

uint32_t location_scope(const struct symq_location *location)
{
	return location->internal[AT_SCOPE];
}

bool location_has_frames(const struct symq_location *location)
{
	return location->internal[AT_SCOPE];
}

bool location_key(const struct symq_index *index, const struct symq_location *location, uint64_t *key)
{
	struct row section;

	if (!index_row(index, CHUNK_SECTIONS, location->internal[AT_SECTION], &section))
		return false;
	*key = cell(section, SECTION_KEY) + location->section_offset;
	return true;
}

bool location_may_have_aliases(const struct symq_index *index, const struct symq_location *location)
{
	uint32_t number = location->internal[AT_SYMBOL];
	struct row symbol;

	if (!index_row(index, CHUNK_SYMBOLS, number, &symbol) || cell(symbol, SYMBOL_FLAGS) & SYMBOL_ALIAS)
		return true;
	return number < index_row_count(index, CHUNK_SYMBOLS) &&
	       (!index_row(index, CHUNK_SYMBOLS, number + 1, &symbol) || cell(symbol, SYMBOL_FLAGS) & SYMBOL_ALIAS);
}

bool location_as_kernel(const struct symq_index *index, const struct symq_location *location,
			struct kernel_symbol_offset *place)
{
	struct row symbol;
	uint64_t key;

	if (!index_row(index, CHUNK_SYMBOLS, location->internal[AT_KALLSYMS], &symbol))
		return false;
	place->size = cell(symbol, SYMBOL_KERNEL_SIZE);
	if (location->symbol && location->internal[AT_KALLSYMS] == location->internal[AT_SYMBOL]) {
		place->name = location->symbol;
		place->offset = location->offset;
		return true;
	}
	if (!location_key(index, location, &key))
		return false;
	place->name = index_string(index, cell(symbol, SYMBOL_NAME));
	place->offset = key - cell(symbol, SYMBOL_KEY);
	return place->name;
}
