/* A crashed kernel's memory, by virtual address. Any of it may be missing or corrupt. */
#pragma once

#include "common/cursor.h"
#include "common/error.h"
#include "common/memory.h"

struct kernel_memory {
	/* Fills the whole buffer, or sets an error that names the address and the cause. */
	bool (*read)(void *context, uint64_t address, void *buffer, size_t size);
	void *context;
	unsigned word_size;
	bool is_big_endian;
};

static inline bool memory_read(const struct kernel_memory *memory, uint64_t address, void *buffer, size_t size)
{
	return memory->read(memory->context, address, buffer, size);
}

/* An integer of 1 to 8 bytes. */
bool memory_integer(const struct kernel_memory *memory, uint64_t address, uint64_t size, uint64_t *value);

static inline bool memory_word(const struct kernel_memory *memory, uint64_t address, uint64_t *value)
{
	return memory_integer(memory, address, memory->word_size, value);
}

/* A longer string is cut to fit. */
bool memory_string(const struct kernel_memory *memory, uint64_t address, char *string, size_t capacity);

typedef VECTOR(uint64_t) address_list;

static inline void address_list_free(address_list *list)
{
	vector_free(list);
}
#define auto_addresses CLEANUP(address_list_free)

/*
 * Appends the addresses of the nodes of the `struct list_head` list at `head`, each once, until `nodes` has `limit`.
 * Fails if the list is broken, cyclic or longer; `nodes` then has what can be reached from either end.
 */
bool memory_list(const struct kernel_memory *memory, uint64_t head, size_t limit, address_list *nodes);
