/* A catalog's file, page by page. */
#pragma once

#include <sqlite3.h>

#include "common/util.h"

/* Finds whether a program other than symdb has written to it since it was published. Returns an SQLite status. */
int read_catalog_seal(sqlite3 *catalog, bool *is_edited);
/* Reads every page of a published catalog, which checks it. Returns an SQLite status. */
int check_catalog_pages(sqlite3 *catalog);
/* Writes a copy to `path`. With `seal`, the copy gets its checksums and is synced. */
bool copy_catalog_pages(sqlite3 *catalog, const char *path, bool seal);
