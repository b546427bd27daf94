/*
 * Shortcuts for an unscoped query in a large database. Where one is missing, damaged or out of date, its call fails,
 * and the caller visits every object instead.
 */
#pragma once

#include "query/lib/catalog.h"

struct name_filter;

/* NULL if the database has none that can be used. It must be closed before the database. */
struct name_filter *name_filter_open(const struct symq_database *database);
void name_filter_close(struct name_filter *filter);
/*
 * Appends every object that has a symbol, section, inlined function or source file of this name, a clone of it, or a
 * mangled name with it as an identifier. It may append some others too. It gives up past `limit` entries.
 */
bool name_filter_search(struct name_filter *filter, const char *name, size_t limit, struct catalog_entries *entries);

/* Counts the objects that a search for HOLDING_ADDRESS would find, and all that have link addresses. */
bool count_objects_spanning(const struct symq_database *database, uint64_t address, uint64_t *count, uint64_t *total);
