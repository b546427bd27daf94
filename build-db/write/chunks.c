#include "build-db/write/chunks.h"

#include "build-db/write/range_map.h"

static const struct chunk_shape basic_shapes[] = {
	{ CHUNK_OBJECT, OBJECT_COLUMN_COUNT, (1U << OBJECT_STRING_COUNT) - 1 },
	{ CHUNK_SECTIONS, SECTION_COLUMN_COUNT, 1U << SECTION_NAME },
	{ CHUNK_OVERLAYS, OVERLAY_COLUMN_COUNT },
	{ CHUNK_SEGMENTS, SEGMENT_COLUMN_COUNT },
	{ CHUNK_STRINGS },
	{ CHUNK_SYMBOLS, SYMBOL_COLUMN_COUNT, 1U << SYMBOL_NAME | 1U << SYMBOL_VERSION },
	{ CHUNK_REGIONS, REGION_COLUMN_COUNT },
	{ CHUNK_FUNCTIONS, FUNCTION_COLUMN_COUNT, 1U << FUNCTION_NAME | 1U << FUNCTION_FILE },
	{ CHUNK_SCOPES, SCOPE_COLUMN_COUNT },
	{ CHUNK_SYMBOL_MAP, LEAF_COLUMN_COUNT },
	{ CHUNK_LINE_MAP, LEAF_COLUMN_COUNT },
	{ CHUNK_NAME_BUCKETS, NAME_BUCKET_COLUMN_COUNT },
	{ CHUNK_NAME_ENTRIES, NAME_ENTRY_COLUMN_COUNT },
	{ CHUNK_FACTS, FACT_COLUMN_COUNT, 1U << FACT_TEXT },
	{ CHUNK_GUIDE, GUIDE_COLUMN_COUNT },
};

void list_chunk_shapes(const struct chunk_shape *shapes[CHUNK_TYPE_COUNT])
{
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		shapes[type] = NULL;
	array_each (shape, basic_shapes)
		shapes[shape->type] = shape;
	each_component (component)
		array_each (shape, component->chunks)
			if (shape->type)
				shapes[shape->type] = shape;
}

void encoder_init(struct encoder *encoder)
{
	const struct chunk_shape *shapes[CHUNK_TYPE_COUNT];

	*encoder = (struct encoder){ 0 };
	list_chunk_shapes(shapes);
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		if (shapes[type]) {
			encoder->chunks[type].column_count = shapes[type]->column_count;
			encoder->pending[type].string_columns = shapes[type]->string_columns;
		}
}

text *encode_chunk(struct encoder *encoder, enum chunk_type type)
{
	encoder->chunks[type].is_kept_if_empty = true;
	return &encoder->chunks[type].bytes;
}

void encode_row(struct encoder *encoder, enum chunk_type type, const uint64_t *cells)
{
	struct pending_rows *rows = &encoder->pending[type];
	unsigned column_count = encoder->chunks[type].column_count;

	vector_reserve(&rows->cells, column_count);
	for (unsigned column = 0; column < column_count; column++)
		rows->cells.items[rows->cells.count++] = cells[column];
}

uint64_t encode_string(struct encoder *encoder, const char *string)
{
	return string_table_add(&encoder->strings, string);
}

void encode_map(struct encoder *encoder, enum chunk_type type, const map_rows *rows)
{
	if (!encode_range_map(rows, &encoder->chunks[type]))
		encoder->has_oversized_map = true;
}

static void block_row(const void *context, size_t row, uint64_t *cells)
{
	const struct packed_block *block = (const struct packed_block *)context + row;

	cells[COLD_KEY] = block->key;
	cells[COLD_END] = block->end;
	cells[COLD_BYTES] = block->size;
	cells[COLD_NAME_START] = block->name_start;
}

void encode_blocks(struct encoder *encoder, enum chunk_type type, const struct blocks *blocks)
{
	text *bytes = encode_chunk(encoder, type);

	table_measure_rows(&encoder->chunks[type], blocks->list.count, block_row, blocks->list.items);
	table_put_rows(&encoder->chunks[type], block_row, blocks->list.items);
	if (blocks->packed.count)
		put_bytes(bytes, blocks->packed.items, blocks->packed.count);
}

static void pack_table(struct pending_rows *rows, const uint64_t *string_offsets, struct table *table)
{
	for (size_t first = 0; first < rows->cells.count; first += table->column_count) {
		uint64_t *cells = &rows->cells.items[first];

		for (uint32_t columns = rows->string_columns; columns; columns &= columns - 1)
			cells[__builtin_ctz(columns)] = string_offsets[cells[__builtin_ctz(columns)]];
		table_measure(table, cells);
	}
	table_lay_out(table);
	for (size_t first = 0; first < rows->cells.count; first += table->column_count)
		table_put(table, &rows->cells.items[first]);
	vector_free(&rows->cells);
}

void encoder_pack_rows(struct encoder *encoder)
{
	string_table_lay_out(&encoder->strings, &encoder->chunks[CHUNK_STRINGS].bytes);
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		if (encoder->pending[type].cells.count)
			pack_table(&encoder->pending[type], encoder->strings.offsets, &encoder->chunks[type]);
	string_table_deinit(&encoder->strings);
}
