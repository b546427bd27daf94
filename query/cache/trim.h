/* Keeps the cache within its size. */
#pragma once

#include "common/util.h"

/* Counts a new entry. If the cache is then too large, removes the entries that were used longest ago. */
void cache_count_entry(const char *folder, uint64_t entry_bytes, uint64_t max_bytes);
