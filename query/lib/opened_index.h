/* What is allocated for an open index: the part that lookups use, which is constant, and the blocks unpacked so far. */
#pragma once

#include "query/lib/container.h"

struct unpacked_blocks {
	uint8_t **slots; /* for the blocks of all cold chunks; NULL until one is needed */
	size_t count;
	uint64_t size;
};

struct opened_index {
	struct symq_index index;
	struct unpacked_blocks unpacked;
};

static inline struct unpacked_blocks *unpacked_blocks_of(const struct symq_index *index)
{
	return &((struct opened_index *)index)->unpacked;
}
