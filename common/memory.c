#include "common/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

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

/* A radix sort: stable, which qsort need not be, and several times faster on a kernel's symbols. */
void sort_by_key(void *items, size_t count, size_t size)
{
	uint64_t varying = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying |= key_at(items, i, size) ^ key_at(items, 0, size);
		sorted = sorted && key_at(items, i - 1, size) <= key_at(items, i, size);
	}
	if (sorted)
		return;
	auto_free char *other = must_resize(NULL, count, size);
	char *from = items;
	char *to = other;

	for (unsigned shift = 0; shift < 64; shift += 8) {
		size_t starts[257] = { 0 };
		char *emptied = from;

		if (!(varying >> shift & 255))
			continue;
		for (size_t i = 0; i < count; i++)
			starts[(key_at(from, i, size) >> shift & 255) + 1]++;
		for (size_t digit = 1; digit < 256; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			memcpy(to + starts[key_at(from, i, size) >> shift & 255]++ * size, from + i * size, size);
		from = to;
		to = emptied;
	}
	if (from != items)
		memcpy(items, from, count * size);
}
