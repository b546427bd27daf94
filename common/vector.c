#include "common/vector.h"

void *allocated(void *memory)
{
	if (!memory)
		error_set(ENOMEM, "cannot go on");
	return memory;
}

bool vector_grow(void *items, size_t *capacity, size_t item_size)
{
	void *grown = allocated(reallocarray(*(void **)items, 2 * *capacity + 4, item_size));

	if (grown) {
		*(void **)items = grown;
		*capacity = 2 * *capacity + 4;
	}
	return grown;
}

void string_list_free(string_list *list)
{
	vector_each (string, list)
		free(*string);
	vector_free(list);
}

size_t count_keys_up_to(const void *items, size_t count, size_t size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void *find_by_key(void *items, size_t count, size_t size, uint64_t key)
{
	size_t before = count_keys_up_to(items, count, size, key);
	uint64_t *last = before ? (uint64_t *)((char *)items + (before - 1) * size) : NULL;

	return last && *last == key ? last : NULL;
}
