/* The record of each `symdb add`, and the counts that a command ends with. */
#pragma once

#include "build-db/catalog/store.h"

struct tally {
	uint64_t added, updated, unchanged; /* objects */
	uint64_t skipped, failed;           /* files */
};

void begin_run(struct store *store);
/* Fills in the counts of objects, from those that the store has touched. */
void count_objects(struct store *store, struct tally *tally);
void end_run(struct store *store, const struct tally *tally, bool is_complete);
