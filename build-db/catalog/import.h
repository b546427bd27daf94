/* What another catalog knows, and no index file does: sources, inputs and proofs of membership. */
#pragma once

#include "build-db/catalog/store.h"

/*
 * Copies the rows of the objects `ids`, which the store already has. Rows on a damaged page are left out;
 * the result is then false, and every input will be read again.
 */
bool import_catalog(struct store *store, sqlite3 *other, const string_list *ids);
/* For a catalog that replaces the other. */
void import_runs(struct store *store, sqlite3 *other);
