#include "common/memory.h"

#include <errno.h>
#include <stdarg.h>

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
		uint64_t found;

		memcpy(&found, (const char *)items + middle * size, sizeof(found));
		if (found <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
