/* Allocation for the programs, which exit when memory runs out. libsymq uses none of this. */
#pragma once

#include "common/vector.h"

/* The exit status on exhaustion. A worker process sets its own, so that its parent can tell. */
extern int out_of_memory_status;

void out_of_memory(void) __attribute__((noreturn));
void *must_allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *must_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_copy(const char *string) __attribute__((returns_nonnull));
char *must_copy_part(const char *string, size_t length) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* For a large buffer that is about to be filled: page faults are otherwise much of that time. */
void prefer_huge_pages(void *memory, size_t size);

#define vector_reserve(vector, extra)                                                                                  \
	(!(vector)->items || (vector)->count + (extra) > (vector)->capacity                                            \
		 ? (void)((vector)->capacity = max_u64(2 * (vector)->capacity + 8, (vector)->count + (extra)),         \
			  (vector)->items = must_resize((vector)->items, (vector)->capacity,                           \
							sizeof(__typeof__(*(vector)->items))))                         \
		 : (void)0)

#define vector_push(vector, ...)                                                                                       \
	do {                                                                                                           \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                                  \
		vector_reserve(vector, 1);                                                                             \
		(vector)->items[(vector)->count++] = pushed_;                                                          \
	} while (0)

/* Sorts items that each start with a uint64_t key. Items of equal key keep their order. */
void sort_by_key(void *items, size_t count, size_t size);
#define vector_sort_by_key(vector) sort_by_key((vector)->items, (vector)->count, sizeof(*(vector)->items))
