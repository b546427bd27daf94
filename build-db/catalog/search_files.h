/* The files under search/: the filter of names, and the spans of all objects' addresses. */
#pragma once

#include "build-db/catalog/store.h"

/* After a failure, readers still answer rightly, and more slowly. */
bool update_search_files(struct store *store);
/* Deletes those that the published catalog does not name. */
void delete_old_search_files(struct store *store);
/* Reads every page of those that the catalog names. */
bool verify_search_files(struct store *store);
