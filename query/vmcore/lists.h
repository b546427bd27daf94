/* A kernel's linked lists, which may be broken. */
#pragma once

#include "common/memory.h"
#include "query/lib/machine.h"

typedef VECTOR(uint64_t) address_list;

/* False if the set has the node already. It starts as NULL, and is freed by `tdestroy(set, free)`. */
bool add_with_value(void **set, uint64_t node, uint64_t value);
bool find_in_set(void *const *set, uint64_t node, uint64_t *value);

static inline bool add_once(void **set, uint64_t node)
{
	return add_with_value(set, node, 0);
}

/*
 * Appends the addresses of the nodes of the `struct list_head` list at `head`, each once, until `nodes` has `limit`.
 * Fails if the list is broken, cyclic or longer; `nodes` then has what can be reached from either end.
 */
bool memory_list(const struct machine *memory, uint64_t head, size_t limit, address_list *nodes);

enum direction {
	FORWARDS,
	BACKWARDS
};

/* Moves to a node's neighbour. False unless that links back. */
bool follow_link(const struct machine *memory, enum direction direction, uint64_t *node);
