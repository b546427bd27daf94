/* Looking up many addresses, and fetching what printing them will read. */
#include "query/lib/batch_steps.h"
#include "query/lib/hot_index.h"

void prefetch_strings(const struct symq_index *index, const struct symq_location *locations, size_t count)
{
	const struct chunk *functions = &index->chunks[CHUNK_FUNCTIONS];

	for (const struct symq_location *location = locations; location < locations + count; location++) {
		uint32_t number = location->internal[AT_SCOPE_ROW + SCOPE_FUNCTION];

		__builtin_prefetch(location->symbol);
		prefetch(index, row_offset(&index->chunks[CHUNK_SYMBOLS], location->internal[AT_SYMBOL] + 2ULL));
		if (number - 1 >= functions->row_count)
			continue;

		struct row function = { index->map + row_offset(functions, number), functions->columns };

		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_NAME));
		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_FILE));
		prefetch(index, index->chunks[CHUNK_STRINGS].offset + cell(function, FUNCTION_FILE) + CACHE_LINE);
	}
}

enum symq_status symq_lookup_batch(const struct symq_index *index, const uint64_t *addresses, size_t count,
				   struct symq_location *locations)
{
	enum symq_status status = SYMQ_FOUND;

	if (!is_hot(index))
		count_lookups(index, count);
	if (!index_has_overlays(index) && has_both_maps(index) &&
	    (is_hot(index) ? hot_lookup_in_groups : lookup_in_groups)(index, addresses, count, locations))
		return SYMQ_FOUND;
	/* One by one, damage costs only the addresses that meet it. */
	for (size_t i = 0; i < count; i++)
		if (symq_lookup(index, addresses[i], &locations[i]) == SYMQ_ERROR)
			status = SYMQ_ERROR;
	return status;
}
