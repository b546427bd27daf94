/*
 * A folder that had inputs and now has none is more likely unmounted than emptied. It is recorded as a failure, and
 * `prune` spares its objects, until an `add` finds inputs there again or excludes it.
 */
#pragma once

#include "build-db/catalog/store.h"
#include "build-db/walk/paths.h"

/* A condition on a row of `failure`. */
#define IS_VANISHED_FOLDER "path GLOB '*/'"

/* After a whole run. Adds the walk's folders that have vanished, each with a slash at its end, and records them. */
void record_vanished_folders(struct store *store, const struct walk *walk, string_list *folders);
/* Takes their objects out of the selection, and says so. */
void spare_vanished_folders(struct store *store);
/* Drops the record of those whose objects are all selected. */
void forget_vanished_folders(struct store *store);
