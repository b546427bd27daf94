#include "query/vmcore/memory.h"

#include <inttypes.h>
#include <search.h>

bool memory_integer(const struct kernel_memory *memory, uint64_t address, uint64_t size, uint64_t *value)
{
	uint8_t bytes[sizeof(*value)];

	*value = 0;
	if (!size || size > sizeof(bytes))
		return fail("the field at 0x%" PRIx64 " is not an integer", address);
	if (!memory_read(memory, address, bytes, size))
		return false;
	*value = load_integer(bytes, (unsigned)size, memory->is_big_endian);
	return true;
}

bool memory_string(const struct kernel_memory *memory, uint64_t address, char *string, size_t capacity)
{
	memset(string, 0, capacity);
	/* The page after the string's end may be missing. */
	for (size_t length = 0; length < capacity - 1 && strlen(string) == length;) {
		size_t size = min_u64(capacity - 1 - length, SMALLEST_PAGE - (address + length) % SMALLEST_PAGE);

		if (!memory_read(memory, address + length, string + length, size))
			return false;
		length += size;
	}
	return true;
}

struct list_walk {
	const struct kernel_memory *memory;
	uint64_t head;
	size_t limit;
	address_list *nodes;
	void *seen; /* a tsearch() tree of addresses */
};

static int compare_addresses(const void *left, const void *right)
{
	ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
	return 0;
}

static bool visit_once(struct list_walk *walk, uint64_t node)
{
	if (tfind(&node, &walk->seen, compare_addresses))
		return false;

	uint64_t *key = must_allocate(1, sizeof(*key));

	*key = node;
	if (!tsearch(key, &walk->seen, compare_addresses))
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
		if (!visit_once(walk, node))
			return fail("it comes back to 0x%" PRIx64 " and never ends", node);
		if (walk->nodes->count >= walk->limit)
			return fail("it is longer than the limit of %zu", walk->limit);
		vector_push(walk->nodes, node);
	}
	return true;
}

bool memory_list(const struct kernel_memory *memory, uint64_t head, size_t limit, address_list *nodes)
{
	struct list_walk walk = { memory, head, limit, nodes, NULL };
	bool is_whole = follow_links(&walk, 0);

	if (!is_whole) {
		auto_free char *cause = must_copy(error_message());

		follow_links(&walk, memory->word_size);
		error_set(0, "%s", cause);
	}
	tdestroy(walk.seen, free);
	return is_whole;
}
