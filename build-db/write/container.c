#include "build-db/write/container.h"

#include "common/hash.h"

void put_integer(text *bytes, unsigned size, uint64_t value)
{
	uint8_t encoded[sizeof(value)];

	store_integer(encoded, size, false, value);
	put_bytes(bytes, encoded, size);
}

void table_measure(struct table *table, const uint64_t *cells)
{
	for (unsigned i = 0; i < table->column_count; i++) {
		struct column_layout *column = &table->columns[i];

		column->base = table->row_count ? min_u64(column->base, cells[i]) : cells[i];
		column->highest = max_u64(column->highest, cells[i]);
	}
	table->row_count++;
}

void table_lay_out(struct table *table)
{
	unsigned bit_offset = 0;

	for (unsigned i = 0; i < table->column_count; i++) {
		struct column_layout *column = &table->columns[i];

		column->width = bit_width(column->highest - column->base);
		/* A reader takes each cell with one 8-byte load. */
		if (bit_offset % 8 + column->width > 64)
			bit_offset = (unsigned)align_up(bit_offset, 8);
		column->bit_offset = bit_offset;
		bit_offset += column->width;
	}
	table->row_size = (unsigned)max_u64(1, (bit_offset + 7) / 8);
}

void table_put(struct table *table, const uint64_t *cells)
{
	struct bit_writer writer = begin_bits(&table->bytes, table->row_size);
	unsigned written = 0;

	for (unsigned i = 0; i < table->column_count; i++) {
		const struct column_layout *column = &table->columns[i];
		uint64_t value = cells[i] - column->base;
		unsigned width = column->width;

		if (unlikely(width > 32)) {
			put_bits(&writer, 0, column->bit_offset - written);
			put_bits(&writer, (uint32_t)value, 32);
			value >>= 32;
			width -= 32;
		}
		put_bits(&writer, value, width);
		written = column->bit_offset + column->width;
	}
	put_bits(&writer, 0, 8 * table->row_size - written);
	finish_bits(&writer, &table->bytes);
}

void table_measure_rows(struct table *table, size_t row_count, row_source *source, const void *context)
{
	uint64_t cells[MAX_COLUMNS] = { 0 };

	for (size_t row = 0; row < row_count; row++) {
		source(context, row, cells);
		table_measure(table, cells);
	}
	table_lay_out(table);
}

void table_put_rows(struct table *table, row_source *source, const void *context)
{
	uint64_t cells[MAX_COLUMNS] = { 0 };

	for (size_t row = 0; row < table->row_count; row++) {
		source(context, row, cells);
		table_put(table, cells);
	}
}

static void put_entry(text *file, enum chunk_type type, const struct table *chunk, uint64_t offset)
{
	put_integer(file, 4, type);
	put_integer(file, 4, chunk->row_count);
	put_integer(file, 8, offset);
	put_integer(file, 8, chunk->bytes.count);
	put_integer(file, 2, chunk->row_size);
	put_integer(file, 2, chunk->column_count);
	for (unsigned i = 0; i < chunk->column_count; i++) {
		put_integer(file, 8, chunk->columns[i].base);
		put_integer(file, 2, chunk->columns[i].bit_offset);
		put_integer(file, 1, chunk->columns[i].width);
	}
}

static bool is_present(const struct table *chunk)
{
	return chunk->bytes.count || chunk->is_kept_if_empty;
}

void assemble_container(struct table chunks[CHUNK_TYPE_COUNT], text *file)
{
	uint64_t offset = HEADER_SIZE;
	uint64_t body_size = 0;
	unsigned chunk_count = 0;

	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		if (is_present(&chunks[type])) {
			chunk_count++;
			offset += ENTRY_SIZE + chunks[type].column_count * COLUMN_SIZE;
			body_size += chunks[type].bytes.count;
		}
	body_size += offset;
	vector_reserve(file, body_size + (body_size / INDEX_BLOCK_SIZE + 2) * INDEX_CHECKSUM_SIZE);
	put(file, INDEX_MAGIC);
	put_integer(file, 4, INDEX_VERSION);
	put_integer(file, 4, chunk_count);
	put_integer(file, 8, body_size);
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; offset += chunks[type++].bytes.count)
		if (is_present(&chunks[type]))
			put_entry(file, type, &chunks[type], offset);
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; text_free(&chunks[type++].bytes))
		if (chunks[type].bytes.count)
			put_bytes(file, chunks[type].bytes.items, chunks[type].bytes.count);
	for (uint64_t start = 0; start < body_size; start += INDEX_BLOCK_SIZE)
		put_integer(file, INDEX_CHECKSUM_SIZE,
			    hash_bytes(file->items + start, min_u64(INDEX_BLOCK_SIZE, body_size - start),
				       start >> INDEX_BLOCK_SHIFT));
}
