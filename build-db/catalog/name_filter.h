/*
 * Keeping the filter of names up to date. New objects become a new part, and parts of like size are merged, so a
 * writer's work follows what it added, and a reader has few parts to search.
 */
#pragma once

#include "build-db/catalog/store.h"

/* After a failure the filter is still right, and covers fewer objects. */
bool update_name_filter(struct store *store);
void drop_name_filter(struct store *store);
