/* Small language aids used everywhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of any architecture. Nothing is mapped below this, and code is moved only by multiples of it. */
#define SMALLEST_PAGE 4096ULL

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define array_each(item, array)                                                                                        \
	for (__typeof__(&(array)[0]) item = (array); item < (array) + ARRAY_COUNT(array); item++)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* One step of a comparator: returns from it unless the two are equal. */
#define ORDER_BY(left, right)                                                                                          \
	do {                                                                                                           \
		if ((left) != (right))                                                                                 \
			return (left) < (right) ? -1 : 1;                                                              \
	} while (0)

#define CLEANUP(function) __attribute__((cleanup(function)))
#define auto_free CLEANUP(cleanup_pointer)
#define auto_close CLEANUP(cleanup_descriptor)

static inline void cleanup_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void cleanup_descriptor(const int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

static inline unsigned bit_width(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline bool equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && equal(string + length - suffix_length, suffix);
}

static inline const char *or_empty(const char *string)
{
	return string ? string : "";
}

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The kernel spells a module's name with `_` where its file may have `-`. */
static inline void spell_as_module(char *name)
{
	while ((name = strchr(name, '-')))
		*name = '_';
}
