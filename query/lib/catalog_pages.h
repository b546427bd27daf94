/* SQLite has no checksums, so each page of a published catalog ends with one of ours. */
#pragma once

#include <sqlite3.h>

#include "common/util.h"

/* Takes the first page. False once another program has written to the file, which voids the checksums. */
bool catalog_is_sealed(const uint8_t *header);
bool catalog_is_in_wal_mode(sqlite3 *catalog);
/* `number` counts from 0. */
uint64_t catalog_page_checksum(const uint8_t *page, uint64_t number);
/* The name of an SQLite VFS that takes no locks, and reports a page with a wrong checksum as corrupt. */
const char *checking_vfs(void);
