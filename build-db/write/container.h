/* The container: typed chunks, bit-packed tables, and a checksum for each block. */
#pragma once

#include "common/bytes.h"
#include "common/text.h"
#include "schema/index.h"

struct column_layout {
	uint64_t base, highest;
	unsigned bit_offset, width;
};

/* Rows are shown twice: to table_measure(), which finds how wide each column must be, then to table_put(). */
struct table {
	struct column_layout columns[MAX_COLUMNS];
	unsigned column_count, row_size;
	uint64_t row_count;
	text bytes;
	bool is_kept_if_empty;
};

void table_measure(struct table *table, const uint64_t *cells);
/* Between the two rounds. */
void table_lay_out(struct table *table);
void table_put(struct table *table, const uint64_t *cells);

/* Fills `cells` with one row. */
typedef void row_source(const void *context, size_t row, uint64_t *cells);
/* The two rounds, for a table whose column count is set. */
void table_measure_rows(struct table *table, size_t row_count, row_source *source, const void *context);
void table_put_rows(struct table *table, row_source *source, const void *context);

/* Frees the chunks. */
void assemble_container(struct table chunks[CHUNK_TYPE_COUNT], text *file);

/* Appends fields of up to 56 bits, lowest bit first. */
struct bit_writer {
	uint8_t *next;
	uint64_t pending;
	unsigned pending_count;
};

/* For at most `size` bytes of fields. */
static inline struct bit_writer begin_bits(text *bytes, size_t size)
{
	vector_reserve(bytes, size + sizeof(uint64_t));
	return (struct bit_writer){ (uint8_t *)bytes->items + bytes->count };
}

static inline void put_bits(struct bit_writer *writer, uint64_t value, unsigned width)
{
	uint64_t word;

	writer->pending |= value << writer->pending_count;
	writer->pending_count += width;
	word = htole64(writer->pending);
	memcpy(writer->next, &word, sizeof(word));
	writer->next += writer->pending_count / 8;
	writer->pending >>= writer->pending_count & ~7U;
	writer->pending_count %= 8;
}

static inline void finish_bits(struct bit_writer *writer, text *bytes)
{
	put_bits(writer, 0, -writer->pending_count % 8);
	bytes->count = (size_t)(writer->next - (uint8_t *)bytes->items);
}

void put_integer(text *bytes, unsigned size, uint64_t value);
