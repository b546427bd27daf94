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
