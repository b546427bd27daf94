/*
 * Addresses that are about to be asked for, looked up together so that their cache misses overlap. It takes about a
 * tenth off the time of a long list, and changes no answer.
 */
#pragma once

#include "query/lib/lookup.h"

#define FORESIGHT_SIZE 64

struct foresight {
	const struct symq_index *index; /* NULL if nothing is foreseen */
	size_t next, count;
	uint64_t addresses[FORESIGHT_SIZE];
	struct symq_location locations[FORESIGHT_SIZE];
};

/* For the first `count` of the addresses. */
static inline void foresee(struct foresight *foresight, const struct symq_index *index, size_t count)
{
	foresight->index = index_row_count(index, CHUNK_OVERLAYS) ? NULL : index;
	foresight->next = 0;
	foresight->count = count;
	if (foresight->index)
		symq_lookup_batch(index, foresight->addresses, count, foresight->locations);
	for (size_t i = 0; foresight->index && i < count; i++)
		__builtin_prefetch(foresight->locations[i].symbol);
}

/* The location of the address if it was foreseen and is in a symbol, else NULL. */
static inline const struct symq_location *foreseen(struct foresight *foresight, const struct symq_index *index,
						   uint64_t address)
{
	if (foresight->index != index)
		return NULL;
	while (foresight->next < foresight->count && foresight->addresses[foresight->next] != address)
		foresight->next++;
	if (foresight->next == foresight->count || foresight->locations[foresight->next].status != SYMQ_FOUND)
		return NULL;
	return &foresight->locations[foresight->next];
}
