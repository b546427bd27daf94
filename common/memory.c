#include "common/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

#define MOST_INSERTED_ITEMS 32
#define LARGEST_INSERTED_ITEM 64
#define HUGE_PAGE_SIZE ((size_t)2 << 20)

int out_of_memory_status = 2;

void out_of_memory(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	_exit(out_of_memory_status);
}

static void *must(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *must_allocate(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

void *must_resize(void *memory, size_t count, size_t size)
{
	return must(reallocarray(memory, count ? count : 1, size));
}

char *must_copy(const char *string)
{
	return must(strdup(string));
}

char *must_copy_part(const char *string, size_t length)
{
	return must(strndup(string, length));
}

char *must_format(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	int length = vasprintf(&string, format, arguments);
	va_end(arguments);
	return must(length < 0 ? NULL : string);
}

void prefer_huge_pages(void *memory, size_t size)
{
	if (size > 2 * HUGE_PAGE_SIZE)
		madvise((char *)memory + (-(uintptr_t)memory & (HUGE_PAGE_SIZE - 1)), size - HUGE_PAGE_SIZE,
			MADV_HUGEPAGE);
}

static uint64_t key_at(const void *items, size_t position, size_t size)
{
	uint64_t key;

	memcpy(&key, (const char *)items + position * size, sizeof(key));
	return key;
}

static ALWAYS_INLINE void insertion_sort(char *items, size_t count, size_t size)
{
	char moved[LARGEST_INSERTED_ITEM];

	for (size_t i = 1; i < count; i++) {
		uint64_t key = key_at(items, i, size);
		size_t place = i;

		memcpy(moved, items + i * size, size);
		for (; place && key_at(items, place - 1, size) > key; place--)
			memcpy(items + place * size, items + (place - 1) * size, size);
		memcpy(items + place * size, moved, size);
	}
}

/* Sorts by the 8 bits of the key from `shift` up, and says where the items of each value end. */
static ALWAYS_INLINE void distribute(char *items, char *spare, size_t count, size_t size, unsigned shift,
				     size_t ends[257])
{
	for (size_t i = 0; i < count; i++)
		ends[(key_at(items, i, size) >> shift & 255) + 1]++;
	for (size_t digit = 1; digit < 256; digit++)
		ends[digit] += ends[digit - 1];
	for (size_t i = 0; i < count; i++)
		memcpy(spare + ends[key_at(items, i, size) >> shift & 255]++ * size, items + i * size, size);
	memcpy(items, spare, count * size);
}

static void sort_part(char *items, char **spare, size_t count, size_t size);

/* A radix sort from the highest bits that differ, so that runs which are in order already are left alone. */
// NOLINTNEXTLINE(misc-no-recursion): 8 deep
static ALWAYS_INLINE void sort_items(char *items, char **spare, size_t count, size_t size)
{
	uint64_t varying = 0;
	bool is_sorted = true;

	if (count <= MOST_INSERTED_ITEMS && size <= LARGEST_INSERTED_ITEM) {
		insertion_sort(items, count, size);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		varying |= key_at(items, i, size) ^ key_at(items, 0, size);
		is_sorted &= key_at(items, i - 1, size) <= key_at(items, i, size);
	}
	if (is_sorted)
		return;

	size_t ends[257] = { 0 };

	*spare = *spare ?: must_resize(NULL, count, size);
	distribute(items, *spare, count, size, bit_width(varying >> 8), ends);
	for (size_t digit = 0, start = 0; digit < 256; start = ends[digit++])
		if (ends[digit] - start > 1)
			sort_part(items + start * size, spare, ends[digit] - start, size);
}

/* With a constant size, moving an item needs no call. */
static void sort_part(char *items, char **spare, size_t count, size_t size) // NOLINT(misc-no-recursion): 8 deep
{
	if (size == 16)
		sort_items(items, spare, count, 16);
	else if (size == 24)
		sort_items(items, spare, count, 24);
	else
		sort_items(items, spare, count, size);
}

void sort_by_key(void *items, size_t count, size_t size)
{
	auto_free char *spare = NULL;

	sort_part(items, &spare, count, size);
}
