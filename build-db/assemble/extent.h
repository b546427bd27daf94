/* How much an object holds of each kind of fact, which tells a damaged copy of a file from the sound one. */
#pragma once

#include "build-db/model/object.h"

#define MAX_MEASURES 12

struct extent {
	uint64_t amounts[MAX_MEASURES];
};

struct extent measure_extent(const struct object *object);
/* Lowers each amount by as much as two revisions of the indexer may differ. */
void relax_extent(struct extent *extent);
/* The name of a kind of fact of which the object has less than `least`, or NULL. */
const char *find_loss(const struct object *object, const struct extent *least);
/* The same for one file, and only for the facts that it has and that every sound file gives in full or not at all. */
const char *find_poorer_copy(const struct object *file, const struct object *old, const struct extent *least);
