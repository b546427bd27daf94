/*
 * Reading a range map: arithmetic picks a leaf, and a leaf has at most 64 rows. The steps are apart so that
 * a batch can prefetch between them.
 */
#pragma once

#include "query/lib/cells.h"
#include "query/lib/leaf_avx2.h"
#include "schema/map_node.h"

/* How far a search has come. */
struct map_search {
	uint64_t offset; /* in the file: of a slot, then of the leaf */
	uint64_t start;  /* the first key of that slot */
};

struct map_leaf {
	struct cells head; /* by enum leaf_column */
	const uint8_t *bits;
	uint32_t row_width;
};

#define BITS_A_LOAD 57 /* at the least */

static ALWAYS_INLINE uint64_t bits_from(const uint8_t *bits, uint64_t position)
{
	return load_le64(bits + position / 8) >> position % 8;
}

static ALWAYS_INLINE uint64_t low_bits(uint64_t value, uint32_t width)
{
#if USES_AVX2
	return _bzhi_u64(value, width);
#else
	return value & ((1ULL << width) - 1);
#endif
}

static ALWAYS_INLINE bool map_enter_node(const struct symq_index *index, uint64_t offset, uint64_t key,
					 struct map_search *search)
{
	const uint8_t *node = index_bytes(index, offset, NODE_SIZE);

	if (unlikely(!node))
		return false;
	search->offset = offset + node_slot_offset(node, key, &search->start);
	return true;
}

static ALWAYS_INLINE bool map_find_slot(const struct symq_index *index, enum chunk_type type, uint64_t key,
					struct map_search *search)
{
	return map_enter_node(index, index->chunks[type].offset, key, search);
}

static ALWAYS_INLINE bool map_find_leaf(const struct symq_index *index, enum chunk_type type, uint64_t key,
					struct map_search *search)
{
	for (unsigned depth = 0; depth < MAP_MAX_DEPTH; depth++) {
		const uint8_t *bytes = index_bytes(index, search->offset, MAP_SLOT_SIZE);

		if (unlikely(!bytes))
			return false;
		uint32_t slot = load_le32(bytes);

		search->offset = index->chunks[type].offset + (slot >> 1);
		if (likely(!(slot & MAP_SLOT_IS_NODE)))
			return true;
		if (!map_enter_node(index, search->offset, key, search))
			return false;
	}
	return index_damaged(index, "a map is too deep");
}

static ALWAYS_INLINE bool map_open_leaf(const struct symq_index *index, enum chunk_type type, uint64_t offset,
					struct map_leaf *leaf)
{
	/* Masks, not checks: whatever the head says, the leaf then fits a block and each field a load. */
	static const struct cells limits = { { MAP_LEAF_ROWS - 1, 63, 63, 63, 63, UINT32_MAX, UINT32_MAX,
					       UINT32_MAX } };
	const struct chunk *chunk = &index->chunks[type];
	const uint32_t *at = leaf->head.at;
	/* So a hot index needs to measure only the leaves in its last block. */
	bool needs_no_check = READS_HOT_INDEX && likely(offset + INDEX_BLOCK_SIZE <= index->body_size);
	const uint8_t *head = needs_no_check ? mapped_at(index, offset) : index_bytes(index, offset, chunk->row_size);

	if (unlikely(!head))
		return false;
	unpack_cells(index, type, head, &limits, &leaf->head);
	leaf->row_width = at[LEAF_VALUE_WIDTH] + at[LEAF_VALUE_WIDTH + 1] + at[LEAF_VALUE_WIDTH + 2];

	uint32_t size = (at[LEAF_KEY_COUNT] * (at[LEAF_KEY_WIDTH] + leaf->row_width) + leaf->row_width + 7) / 8;

	leaf->bits = needs_no_check ? head + chunk->row_size : index_bytes(index, offset + chunk->row_size, size);
	return leaf->bits;
}

/* Where row `row` starts, from the start of the slot. Row 0 starts with the slot and has no key. */
static ALWAYS_INLINE uint64_t leaf_key(const struct map_leaf *leaf, uint64_t row)
{
	uint32_t width = leaf->head.at[LEAF_KEY_WIDTH];

	return low_bits(bits_from(leaf->bits, (row - 1) * width), width);
}

static ALWAYS_INLINE uint32_t leaf_value(const struct map_leaf *leaf, unsigned which, uint64_t bits)
{
	uint32_t stored = (uint32_t)low_bits(bits, leaf->head.at[LEAF_VALUE_WIDTH + which]);

	return (stored + leaf->head.at[LEAF_VALUE_BASE + which]) & -(uint32_t)(stored != 0);
}

static ALWAYS_INLINE void leaf_values(const struct map_leaf *leaf, uint64_t row, uint32_t values[MAP_VALUE_COUNT])
{
	const uint32_t *at = leaf->head.at;
	uint32_t position = at[LEAF_KEY_COUNT] * at[LEAF_KEY_WIDTH] + (uint32_t)row * leaf->row_width;

	if (likely(leaf->row_width <= BITS_A_LOAD)) {
		uint64_t bits = bits_from(leaf->bits, position);

#pragma GCC unroll 3
		for (unsigned i = 0; i < MAP_VALUE_COUNT; bits >>= at[LEAF_VALUE_WIDTH + i++])
			values[i] = leaf_value(leaf, i, bits);
		return;
	}
	for (unsigned i = 0; i < MAP_VALUE_COUNT; position += at[LEAF_VALUE_WIDTH + i++])
		values[i] = leaf_value(leaf, i, bits_from(leaf->bits, position));
}

/* The row that holds the key at this distance from the start of the slot. */
static ALWAYS_INLINE uint64_t leaf_search(const struct map_leaf *leaf, uint64_t distance)
{
	uint64_t row = 0;

#if USES_AVX2
	if (likely(leaf->head.at[LEAF_KEY_WIDTH] <= MAX_VECTOR_KEY_WIDTH))
		return count_keys_up_to(leaf->bits, leaf->head.at[LEAF_KEY_COUNT], leaf->head.at[LEAF_KEY_WIDTH],
					distance);
#endif
	for (uint64_t count = leaf->head.at[LEAF_KEY_COUNT] + 1; count > 1; count -= count / 2)
		row = leaf_key(leaf, row + count / 2) <= distance ? row + count / 2 : row;
	return row;
}

/* A missing map gives zeros. */
static ALWAYS_INLINE bool map_lookup(const struct symq_index *index, enum chunk_type type, uint64_t key,
				     uint32_t values[MAP_VALUE_COUNT])
{
	struct map_search search;
	struct map_leaf leaf;

	if (unlikely(!index->chunks[type].size)) {
		memset(values, 0, MAP_VALUE_COUNT * sizeof(*values));
		return true;
	}
	if (!map_find_slot(index, type, key, &search) || !map_find_leaf(index, type, key, &search) ||
	    !map_open_leaf(index, type, search.offset, &leaf))
		return false;
	leaf_values(&leaf, leaf_search(&leaf, key - search.start), values);
	return true;
}
