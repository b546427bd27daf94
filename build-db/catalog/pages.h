/* A catalog's file, page by page. */
#pragma once

#include <sqlite3.h>

#include "common/util.h"

/* Whether a program other than symdb has written to it since it was published. */
bool is_catalog_edited(sqlite3 *catalog);
/* Reads every page of a published catalog, which checks it. Returns an SQLite status. */
int check_catalog_pages(sqlite3 *catalog);
/* Writes a copy to `path`. With `seal`, the copy gets its checksums and is synced. */
bool copy_catalog_pages(sqlite3 *catalog, const char *path, bool seal);
