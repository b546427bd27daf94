/* Numbers the types, and writes their records. */
#include "build-db/types/definitions.h"
#include "build-db/types/types.h"

#define REACHED UINT32_MAX

struct numbering {
	const struct type_graph *graph;
	uint32_t *numbers; /* by node */
	number_list order;
};

static int compare_nodes(const void *left, const void *right, void *graph)
{
	const struct type_node *a = type_node(graph, *(const uint32_t *)left);
	const struct type_node *b = type_node(graph, *(const uint32_t *)right);

	ORDER_BY(!a->name, !b->name);
	if (a->name != b->name)
		return strcmp(a->name, b->name);
	ORDER_BY(a->hash, b->hash);
	return 0;
}

static void reach(struct numbering *numbering, uint32_t node, number_list *reached)
{
	if (node && !numbering->numbers[node]) {
		numbering->numbers[node] = REACHED;
		vector_push(reached, node);
	}
}

static void give_number(struct numbering *numbering, uint32_t node)
{
	if (numbering->numbers[node] == REACHED) {
		vector_push(&numbering->order, node);
		numbering->numbers[node] = (uint32_t)numbering->order.count;
	}
}

/* Types without names come in the order of their first use, so that a structure's are close together. */
static void number_types(struct type_graph *graph, const number_list *kept, struct numbering *numbering)
{
	number_list reached = { 0 };
	size_t visited = 0;

	vector_each (node, kept)
		reach(numbering, *node, &reached);
	for (size_t i = 0; i < reached.count; i++)
		for (uint32_t which = 0; which <= type_node(graph, reached.items[i])->member_count; which++)
			reach(numbering, *type_reference(graph, reached.items[i], which), &reached);
	if (reached.count)
		qsort_r(reached.items, reached.count, sizeof(*reached.items), compare_nodes, graph);
	vector_each (node, &reached) {
		for (; !type_node(graph, *node)->name && visited < numbering->order.count; visited++) {
			uint32_t user = numbering->order.items[visited];

			for (uint32_t which = 0; which <= type_node(graph, user)->member_count; which++)
				give_number(numbering, *type_reference(graph, user, which));
		}
		give_number(numbering, *node);
	}
	vector_free(&reached);
}

static void put_name(text *record, const char *name)
{
	put_bytes(record, or_empty(name), strlen(or_empty(name)) + 1);
}

/* Names stand apart from numbers, since each compresses better among its like. */
static void put_members(const struct numbering *numbering, const struct type_node *node, text *record)
{
	const struct type_member *members = numbering->graph->members.items + node->first_member;
	uint64_t offset = 0;
	uint64_t value = 0;

	for (uint32_t i = 0; i < node->member_count; i++)
		put_name(record, members[i].name);
	for (const struct type_member *member = members; member < members + node->member_count; member++) {
		put_uleb128(record, member->flags);
		put_uleb128(record, numbering->numbers[member->type]);
		put_sleb128(record, (int64_t)(member->bit_offset / 8 - offset));
		offset = member->bit_offset / 8;
		if (member->flags & MEMBER_IS_BIT_FIELD)
			put_uleb128(record, (uint64_t)member->bit_size << 3 | member->bit_offset % 8);
		if (member->flags & MEMBER_HAS_VALUE) {
			put_sleb128(record, (int64_t)(member->value - value));
			value = member->value;
		}
	}
}

/* Only the values of negative enumerators say so where the integer type is not given. */
static bool is_signed_enumeration(const struct type_graph *graph, const struct type_node *node)
{
	if (node->kind != TYPE_ENUM)
		return false;
	for (unsigned depth = 0; depth < 16 && node->target && (!depth || node->kind >= TYPE_TYPEDEF); depth++)
		node = type_node(graph, node->target);
	return node->kind == TYPE_SIGNED;
}

static void put_record(const struct numbering *numbering, const struct type_node *node, text *record)
{
	put_uleb128(record, node->kind);
	put_uleb128(record, node->flags | (is_signed_enumeration(numbering->graph, node) ? TYPE_IS_SIGNED : 0));
	put_name(record, node->name);
	put_uleb128(record, numbering->numbers[node->target]);
	put_uleb128(record, node->size);
	put_uleb128(record, node->member_count);
	if (node->member_count)
		put_members(numbering, node, record);
}

void store_types(struct type_graph *graph, struct object *object)
{
	struct blocks *blocks = cold_blocks(object, CHUNK_TYPES);
	auto_text text record = { 0 };
	number_list kept = { 0 };

	link_definitions(graph, &kept);

	auto_free uint32_t *numbers = must_allocate(graph->nodes.count + 1, sizeof(*numbers));
	struct numbering numbering = { graph, numbers };

	number_types(graph, &kept, &numbering);
	blocks->block_size = TYPE_BLOCK_SIZE;
	vector_each (node, &numbering.order) {
		record.count = 0;
		put_record(&numbering, type_node(graph, *node), &record);
		if (start_record(blocks, numbers[*node]))
			blocks->open_name_start = name_start(or_empty(type_node(graph, *node)->name));
		put_uleb128(&blocks->open, record.count);
		put_bytes(&blocks->open, record.items, record.count);
	}
	finish_blocks(blocks);
	vector_each (uses, &graph->uses)
		vector_each (use, &(*uses)->by_handle)
			use->node = numbers[use->node];
	vector_free(&numbering.order);
	vector_free(&kept);
}
