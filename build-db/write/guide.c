/* The guide covers the largest section of code, where nearly all lookups fall. */
#include "build-db/write/guide.h"

#include "build-db/write/range_map.h"

/* The tables of less code than this stay in the processor's cache anyway. */
#define MIN_GUIDED_CODE (256U << 10)

static const struct section *largest_code_section(const struct object *object)
{
	const struct section *largest = NULL;

	vector_each (section, &object->sections)
		if (section->flags & SECTION_EXECUTABLE && (!largest || section->size > largest->size))
			largest = section;
	return largest;
}

/* Steps `*count` on over the rows up to a key, and raises `*highest` to their first values. */
static void pass_rows(const map_rows *rows, uint64_t key, size_t *count, uint64_t *highest)
{
	for (; *count < rows->count && rows->items[*count].key <= key; ++*count)
		*highest = max_u64(*highest, rows->items[*count].values[0]);
}

static void guide_row(const void *context, size_t row, uint64_t *cells)
{
	memcpy(cells, (const uint64_t *)context + row * GUIDE_COLUMN_COUNT, GUIDE_COLUMN_COUNT * sizeof(*cells));
}

void encode_guide(const struct object *object, struct table chunks[CHUNK_TYPE_COUNT])
{
	const struct section *code = largest_code_section(object);

	/* A section may claim any size, but the guide must stay small beside the lines. */
	if (!code || code->size < MIN_GUIDED_CODE || code->size >> GUIDE_SHIFT > object->lines.rows.count)
		return;

	size_t row_count = (size_t)(code->size >> GUIDE_SHIFT) + 1;
	auto_free uint64_t *rows = must_allocate(row_count, GUIDE_COLUMN_COUNT * sizeof(*rows));
	size_t line_count = 0;
	size_t place_count = 0;
	uint64_t scope = 0;
	uint64_t place = 0;

	for (size_t row = 0; row < row_count; row++) {
		uint64_t *cells = rows + row * GUIDE_COLUMN_COUNT;
		uint64_t key = code->key + ((uint64_t)row << GUIDE_SHIFT);

		pass_rows(&object->lines.rows, key, &line_count, &scope);
		pass_rows(&object->places, key, &place_count, &place);
		cells[GUIDE_KEY] = key;
		cells[GUIDE_LINE_LEAF] = range_map_leaf_offset(&chunks[CHUNK_LINE_MAP], key);
		cells[GUIDE_SYMBOL_LEAF] = range_map_leaf_offset(&chunks[CHUNK_SYMBOL_MAP], key);
		cells[GUIDE_SCOPE] = scope;
		cells[GUIDE_SYMBOL] = place >> PLACE_KIND_BITS;
	}
	table_measure_rows(&chunks[CHUNK_GUIDE], row_count, guide_row, rows);
	table_put_rows(&chunks[CHUNK_GUIDE], guide_row, rows);
}
