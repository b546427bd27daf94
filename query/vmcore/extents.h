/* A map from one range of numbers to another, in pieces: from addresses to places in a file, for one. */
#pragma once

#include "common/memory.h"

struct extent {
	uint64_t start, size;
	uint64_t target; /* what `start` maps to */
};
typedef VECTOR(struct extent) extent_list;

/* Sorts them and makes them disjoint. Where two overlap, the later one wins. False if too many overlap at one place. */
bool flatten_extents(extent_list *extents);

/* In a flattened list: the rest of the extent that holds `number`, from there on. Its size is 0 if none does. */
struct extent extent_from(const extent_list *extents, uint64_t number);
