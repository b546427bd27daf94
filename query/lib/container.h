/*
 * The inside of a mapped index file, for this folder's index code alone. Each byte's bounds and checksum are
 * checked before it is read, mostly by index_bytes(), so that damage is an error and never a crash or a wrong answer.
 */
#pragma once

#include <stdatomic.h>

#include "common/bytes.h"
#include "query/lib/index.h"

/* Set by hot_lookup.c, which compiles the lookups again for indexes that need no more checksums. */
#ifndef READS_HOT_INDEX
#define READS_HOT_INDEX 0
#endif
#if READS_HOT_INDEX && defined(__AVX2__)
#define USES_AVX2 1
#include <immintrin.h>
#else
#define USES_AVX2 0
#endif

struct column {
	uint64_t base, mask;
	uint32_t byte, shift;
};

struct chunk {
	uint64_t offset, size;
	uint32_t row_count, row_size, column_count;
	bool is_present;
	struct column columns[MAX_COLUMNS];
};

#define LANE_COUNT 8

/* The first columns of a chunk, as cells.h unpacks them with one vector. */
struct lanes {
	uint32_t bytes[LANE_COUNT], shift[LANE_COUNT], mask[LANE_COUNT], base[LANE_COUNT];
};

enum block_state {
	BLOCK_CHECKED = 1,
	BLOCK_STRINGS_CHECKED = 2 /* every string that starts in it ends in a checked block */
};

struct symq_index {
	const uint8_t *map;
	uint64_t body_size;
	_Atomic uint8_t *blocks;
	struct chunk chunks[CHUNK_TYPE_COUNT];
	size_t map_size;
	char *path;
	/* From the object's row. */
	const char *strings[OBJECT_STRING_COUNT];
	enum object_kind kind;
	uint32_t flags, name_rank, revision;
	uint32_t version; /* of the format */
	bool has_unknown_chunk;
	/* See hot_index.h. */
	_Atomic bool is_hot;
	_Atomic size_t lookup_count;
	struct lanes lanes[CHUNK_LINE_MAP + 1];
};

/* The slow halves of index_bytes() and index_string(). The first takes any size. */
const uint8_t *index_check_bytes(const struct symq_index *index, uint64_t offset, uint64_t size);
const char *index_check_string(const struct symq_index *index, uint64_t string) __attribute__((cold));

static ALWAYS_INLINE uint8_t block_state(const struct symq_index *index, uint64_t offset)
{
	if (READS_HOT_INDEX)
		return BLOCK_CHECKED | BLOCK_STRINGS_CHECKED;
	return atomic_load_explicit(&index->blocks[offset >> INDEX_BLOCK_SHIFT], memory_order_relaxed);
}

/* Tells the compiler that this is not NULL, so that a caller's test for damage leaves the fast path. */
static ALWAYS_INLINE const uint8_t *mapped_at(const struct symq_index *index, uint64_t offset)
{
	const uint8_t *bytes = index->map + offset;

	if (!bytes)
		__builtin_unreachable();
	return bytes;
}

/* index_bytes(), for bytes that are known to lie in the body. */
static ALWAYS_INLINE const uint8_t *index_inner_bytes(const struct symq_index *index, uint64_t offset, uint64_t size)
{
	if (unlikely(!(block_state(index, offset) & block_state(index, offset + size) & BLOCK_CHECKED)))
		return index_check_bytes(index, offset, size);
	return mapped_at(index, offset);
}

/*
 * At most one block's worth of bytes, or NULL. Eight more may be loaded, and masked away, because the
 * checksums follow the body.
 */
static ALWAYS_INLINE const uint8_t *index_bytes(const struct symq_index *index, uint64_t offset, uint64_t size)
{
	if (READS_HOT_INDEX && unlikely(offset + size > index->body_size))
		return index_report_damage(index, "an offset is out of range"), NULL;
	if (!READS_HOT_INDEX && unlikely(offset + size >= index->body_size))
		return index_check_bytes(index, offset, size);
	return index_inner_bytes(index, offset, size);
}

/* String 0 is the empty one. */
static ALWAYS_INLINE const char *index_string(const struct symq_index *index, uint64_t string)
{
	const struct chunk *strings = &index->chunks[CHUNK_STRINGS];

	if (READS_HOT_INDEX && unlikely(string >= strings->size))
		return index_report_damage(index, "a string is out of range"), NULL;
	if (unlikely(string >= strings->size ||
		     !(block_state(index, strings->offset + string) & BLOCK_STRINGS_CHECKED)))
		return index_check_string(index, string);
	return (const char *)mapped_at(index, strings->offset + string);
}

struct row {
	const uint8_t *bytes;
	const struct column *columns;
};

static ALWAYS_INLINE uint64_t row_offset(const struct chunk *chunk, uint64_t number)
{
	return chunk->offset + (number - 1) * chunk->row_size;
}

/* Rows count from 1. */
static ALWAYS_INLINE bool index_row(const struct symq_index *index, enum chunk_type type, uint64_t number,
				    struct row *row)
{
	const struct chunk *chunk = &index->chunks[type];

	if (unlikely(number - 1 >= chunk->row_count))
		return index_damaged(index, "a row number is out of range");
	row->bytes = index_inner_bytes(index, row_offset(chunk, number), chunk->row_size);
	row->columns = chunk->columns;
	return row->bytes;
}

static ALWAYS_INLINE uint64_t cell(struct row row, unsigned column)
{
	const struct column *layout = &row.columns[column];

	return layout->base + (load_le64(row.bytes + layout->byte) >> layout->shift & layout->mask);
}

static inline uint32_t index_row_count(const struct symq_index *index, enum chunk_type type)
{
	return index->chunks[type].row_count;
}

/* What symq_location.internal holds. */
enum location_field {
	AT_SECTION, /* row numbers; 0 for none */
	AT_SYMBOL,  /* in a gap, the symbol before it */
	AT_REGION,
	AT_KALLSYMS, /* the symbol that the kernel would print */
	AT_SCOPE,    /* of the next frame */
	AT_LINE,
	AT_COLUMN,
	AT_DEPTH,
	AT_SCOPE_ROW, /* that scope's row, by enum scope_column; its function is 0 unless a batch has read it */
};
_Static_assert(AT_SCOPE_ROW + SCOPE_COLUMN_COUNT <= sizeof((struct symq_location){ 0 }.internal) / sizeof(uint32_t),
	       "the size of a location is part of the library's interface");
