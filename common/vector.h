/* Growable arrays. Nothing here exits, so libsymq can use it; memory.h adds the calls that do. */
#pragma once

#include "common/error.h"

/* A growable array; all zeros is the empty one. */
#define VECTOR(type)                                                                                                   \
	struct {                                                                                                       \
		type *items;                                                                                           \
		size_t count, capacity;                                                                                \
	}

/* Returns the memory, and sets the error if it is NULL. */
void *allocated(void *memory);
bool vector_grow(void *items, size_t *capacity, size_t item_size);

/* False, with the error set, when memory runs out. */
#define vector_add(vector, ...)                                                                                        \
	(((vector)->count < (vector)->capacity ||                                                                      \
	  vector_grow((void *)&(vector)->items, &(vector)->capacity, sizeof(__typeof__(*(vector)->items)))) &&         \
	 ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

#define vector_each(item, vector)                                                                                      \
	for (__typeof__(&*(vector)->items) item = (vector)->items; item && item < (vector)->items + (vector)->count;   \
	     item++)

/* Keeps, in order, each `item` for which the condition holds. */
#define vector_keep_if(item, vector, ...)                                                                              \
	do {                                                                                                           \
		size_t kept_ = 0;                                                                                      \
		vector_each (item, vector)                                                                             \
			if (__VA_ARGS__)                                                                               \
				(vector)->items[kept_++] = *item; /* NOLINT(bugprone-macro-parentheses) */             \
		(vector)->count = kept_;                                                                               \
	} while (0)

/* The same, but if it holds for none, all stay. */
#define vector_prefer(item, vector, ...)                                                                               \
	do {                                                                                                           \
		size_t count_ = (vector)->count;                                                                       \
		vector_keep_if(item, vector, __VA_ARGS__);                                                             \
		(vector)->count = (vector)->count ?: count_;                                                           \
	} while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_sort(vector, compare)                                                                                   \
	((vector)->count > 1 ? qsort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), compare)  \
			     : (void)0)

#define vector_free(vector) (free((vector)->items), (void)memset(vector, 0, sizeof(*(vector))))

/* For a vector whose items own nothing. They are its first member. */
#define auto_vector auto_free

typedef VECTOR(char *) string_list;

/* Frees the strings too. */
void string_list_free(string_list *list);

/* How many of `count` items, each starting with a uint64_t key and sorted by it, have a key of at most `key`. */
size_t count_keys_up_to(const void *items, size_t count, size_t size, uint64_t key);
#define vector_count_up_to(vector, key)                                                                                \
	count_keys_up_to((vector)->items, (vector)->count, sizeof(*(vector)->items), key)
/* The last of such items that has the key, or NULL. */
void *find_by_key(void *items, size_t count, size_t size, uint64_t key);
#define vector_find(vector, key) find_by_key((vector)->items, (vector)->count, sizeof(*(vector)->items), key)
