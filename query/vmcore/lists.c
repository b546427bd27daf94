#include "query/vmcore/lists.h"

#include <inttypes.h>
#include <search.h>

struct list_walk {
	const struct machine *memory;
	uint64_t head;
	size_t limit;
	address_list *nodes;
	void *seen;
};

static int compare_addresses(const void *left, const void *right)
{
	ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
	return 0;
}

struct set_item {
	uint64_t node, value;
};

bool find_in_set(void *const *set, uint64_t node, uint64_t *value)
{
	struct set_item *const *found = tfind(&node, set, compare_addresses);

	if (found)
		*value = (*found)->value;
	return found;
}

bool add_with_value(void **set, uint64_t node, uint64_t value)
{
	if (tfind(&node, set, compare_addresses))
		return false;

	struct set_item *item = must_allocate(1, sizeof(*item));

	*item = (struct set_item){ node, value };
	if (!tsearch(item, set, compare_addresses))
		out_of_memory();
	return true;
}

/* Follows the pointer at `link` in each node. A node counts once its own pointer has been read. */
static bool follow_links(struct list_walk *walk, uint64_t link)
{
	uint64_t node;

	if (!memory_word(walk->memory, walk->head + link, &node))
		return false;
	for (uint64_t next; node != walk->head; node = next) {
		if (!memory_word(walk->memory, node + link, &next))
			return false;
		if (!add_once(&walk->seen, node))
			return fail("it comes back to 0x%" PRIx64 " and never ends", node);
		if (walk->nodes->count >= walk->limit)
			return fail("it is longer than the limit of %zu", walk->limit);
		vector_push(walk->nodes, node);
	}
	return true;
}

bool memory_list(const struct machine *memory, uint64_t head, size_t limit, address_list *nodes)
{
	struct list_walk walk = { memory, head, limit, nodes, NULL };
	bool is_whole = follow_links(&walk, 0);

	if (!is_whole) {
		auto_free char *cause = must_copy(error_message());

		follow_links(&walk, word_size(memory));
		error_set(0, "%s", cause);
	}
	tdestroy(walk.seen, free);
	return is_whole;
}

bool follow_link(const struct machine *memory, enum direction direction, uint64_t *node)
{
	uint64_t from = *node;
	uint64_t back;

	return memory_word(memory, from + (direction == BACKWARDS ? word_size(memory) : 0), node) &&
	       memory_word(memory, *node + (direction == FORWARDS ? word_size(memory) : 0), &back) && back == from;
}
