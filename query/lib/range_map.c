/* Walking a whole range map. */
#include "query/lib/range_map.h"

struct map_walk {
	const struct symq_index *index;
	enum chunk_type type;
	leaf_filter *may_want; /* may be NULL */
	range_visitor *visit;
	void *context;
	uint64_t slots_left; /* a damaged map may lead in circles */
	bool is_skipping;    /* the latest leaf was not wanted */
	/* A range is held back, since a later one of the same key replaces it. */
	uint64_t key;
	uint32_t values[MAP_VALUE_COUNT], visited[MAP_VALUE_COUNT];
};

static bool visit_held_range(struct map_walk *walk)
{
	if (memcmp(walk->values, walk->visited, sizeof(walk->values)) == 0)
		return true;
	memcpy(walk->visited, walk->values, sizeof(walk->values));
	return walk->visit(walk->context, walk->key, walk->values);
}

static bool begin_range(struct map_walk *walk, uint64_t key)
{
	if (key < walk->key)
		return index_damaged(walk->index, "a map is out of order");
	if (key != walk->key && !visit_held_range(walk))
		return false;
	walk->key = key;
	return true;
}

static __attribute__((noinline)) bool walk_rows(struct map_walk *walk, uint64_t offset, uint64_t start)
{
	struct map_leaf leaf;

	if (!map_open_leaf(walk->index, walk->type, offset, &leaf))
		return false;
	for (uint64_t number = 0; number <= leaf.head.at[LEAF_KEY_COUNT]; number++) {
		if (!begin_range(walk, start + (number ? leaf_key(&leaf, number) : 0)))
			return false;
		leaf_values(&leaf, number, walk->values);
	}
	return true;
}

/* A search wants few leaves, so it reads only two cells of the others. */
static bool walk_leaf(struct map_walk *walk, uint64_t offset, uint64_t start)
{
	const struct chunk *chunk = &walk->index->chunks[walk->type];
	struct row head = { index_bytes(walk->index, offset, chunk->row_size), chunk->columns };

	if (!head.bytes)
		return false;

	uint64_t base = cell(head, LEAF_VALUE_BASE);
	uint64_t highest = base + (1ULL << (cell(head, LEAF_VALUE_WIDTH) & 63)) - 1;
	bool was_skipping = walk->is_skipping;

	walk->is_skipping = walk->may_want && !walk->may_want(walk->context, base + 1, highest);
	if (!walk->is_skipping)
		return walk_rows(walk, offset, start);
	if (was_skipping)
		return true;
	if (!begin_range(walk, start))
		return false;
	memset(walk->values, 0, sizeof(walk->values));
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MAP_MAX_DEPTH
static bool walk_node(struct map_walk *walk, uint64_t offset, uint64_t start, unsigned depth)
{
	const uint8_t *node = index_bytes(walk->index, offset, NODE_SIZE);

	if (!node)
		return false;

	uint64_t slot_count = load_le32(node + NODE_LAST_SLOT) + 1ULL;
	const uint8_t *slots = index_check_bytes(walk->index, offset + NODE_SIZE, slot_count * MAP_SLOT_SIZE);

	if (!slots)
		return false;
	if (depth == MAP_MAX_DEPTH || slot_count > walk->slots_left)
		return index_damaged(walk->index, "a map leads in circles");
	walk->slots_left -= slot_count;
	for (uint64_t number = 0; number < slot_count; number++) {
		uint32_t slot = load_le32(slots + number * MAP_SLOT_SIZE);
		uint64_t target = walk->index->chunks[walk->type].offset + (slot >> 1);
		uint64_t key = number ? load_le64(node + NODE_BASE) + ((number - 1) << (node[NODE_SHIFT] & 63)) : start;

		if (!(slot & MAP_SLOT_IS_NODE ? walk_node(walk, target, key, depth + 1) : walk_leaf(walk, target, key)))
			return false;
	}
	return true;
}

bool index_each_range(const struct symq_index *index, enum chunk_type map, range_visitor *visit, void *context)
{
	return index_each_wanted_range(index, map, NULL, visit, context);
}

bool index_each_wanted_range(const struct symq_index *index, enum chunk_type map, leaf_filter *may_want,
			     range_visitor *visit, void *context)
{
	const struct chunk *chunk = &index->chunks[map];
	struct map_walk walk = { index, map, may_want, visit, context, .slots_left = chunk->size };

	return !chunk->size || (walk_node(&walk, chunk->offset, 0, 0) && visit_held_range(&walk));
}
