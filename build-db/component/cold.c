/*
 * Types, variables and calls. They refer to each other by number, so an index has them all from one source. They are
 * compressed when they are read, and pass through here as they are.
 */
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/write/encoder.h"
#include "query/lib/cold/blocks.h"

static uint64_t unpacked_size(const struct cold_chunks *cold)
{
	uint64_t size = 0;

	array_each (chunk, cold->chunks) {
		size += chunk->is_present;
		vector_each (block, &chunk->list)
			size += block->size;
	}
	return size;
}

static int compare_contents(const struct cold_chunks *a, const struct cold_chunks *b)
{
	for (size_t i = 0; i < ARRAY_COUNT(a->chunks); i++) {
		const text *left = &a->chunks[i].packed;
		const text *right = &b->chunks[i].packed;

		ORDER_BY(left->count, right->count);

		int order = left->count ? memcmp(left->items, right->items, left->count) : 0;

		ORDER_BY(order, 0);
	}
	return 0;
}

/* DWARF beats BTF, which has no variables. A later indexer's reading beats an earlier one's, unless it is partial. */
static bool is_other_better(struct object *base, struct object *other)
{
	bool base_has_variables = cold_blocks(base, CHUNK_VARIABLES)->is_present;
	const struct object *later = other->revision > base->revision ? other : base;

	if (base_has_variables != cold_blocks(other, CHUNK_VARIABLES)->is_present)
		return !base_has_variables;
	if (base_has_variables && base->revision != other->revision && !later->strings[OBJECT_NOTE])
		return later == other;

	uint64_t base_size = unpacked_size(&base->cold);
	uint64_t other_size = unpacked_size(&other->cold);

	return other_size != base_size ? other_size > base_size : compare_contents(&other->cold, &base->cold) > 0;
}

/* The keys in compressed blocks can only be moved all alike. */
static bool moves_as_one(const struct join *join)
{
	for (uint32_t number = 1; number <= join->other->sections.count; number++) {
		const struct section *section = object_section(join->other, number);
		uint64_t key = section->key;

		if (section->flags & SECTION_EXECUTABLE && section->size && translate_key_in(join, number, &key) &&
		    key - section->key != join->shift)
			return false;
	}
	return true;
}

static void join_cold(struct object *base, struct object *other, const struct join *join)
{
	struct cold_chunks own = base->cold;

	if (!is_other_better(base, other) || (cold_blocks(other, CHUNK_VARIABLES)->is_present && !moves_as_one(join)))
		return;
	base->cold = other->cold;
	base->cold.shift += join->shift;
	other->cold = own;
}

static void encode_cold(const struct object *object, struct encoder *encoder)
{
	for (unsigned i = 0; i < ARRAY_COUNT(object->cold.chunks); i++)
		if (object->cold.chunks[i].is_present)
			encode_blocks(encoder, FIRST_COLD_CHUNK + i, &object->cold.chunks[i]);
	if (object->cold.shift)
		encode_row(encoder, CHUNK_COLD_SHIFT, &object->cold.shift);
}

static bool read_back_chunk(const struct symq_index *index, enum chunk_type type, struct blocks *blocks)
{
	blocks->is_present = index_component_state(index, type) == COMPONENT_STORED;
	for (uint32_t taken = 0; taken < index_block_count(index, type); taken++) {
		struct stored_block block;

		if (!index_stored_block(index, type, taken + 1, &block))
			return false;
		put_bytes(&blocks->packed, block.bytes, block.size);
		vector_push(&blocks->list, (struct packed_block){ block.key, blocks->packed.count, block.unpacked_size,
								  block.name_start });
	}
	return true;
}

static bool read_back_cold(const struct symq_index *index, struct object *object)
{
	for (unsigned type = FIRST_COLD_CHUNK; type < CHUNK_COLD_SHIFT; type++)
		if (!read_back_chunk(index, type, cold_blocks(object, type)))
			return false;
	return index_cold_shift(index, &object->cold.shift);
}

static void free_cold(struct object *object)
{
	array_each (chunk, object->cold.chunks)
		blocks_deinit(chunk);
}

const struct component cold_component = {
	.chunks = { { CHUNK_TYPES, COLD_COLUMN_COUNT },
		    { CHUNK_VARIABLES, COLD_COLUMN_COUNT },
		    { CHUNK_DECLARATIONS, COLD_COLUMN_COUNT },
		    { CHUNK_GLOBALS, COLD_COLUMN_COUNT },
		    { CHUNK_GLOBAL_NAMES, COLD_COLUMN_COUNT },
		    { CHUNK_COLD_SHIFT, 1 } },
	.join = join_cold,
	.encode = encode_cold,
	.read_back = read_back_cold,
	.deinit = free_cold,
};
