/* Choosing the objects that `remove`, `prune` or `export` works on. Each call adds to the store's selection. */
#pragma once

#include "build-db/catalog/store.h"

/*
 * `word` is an ID or its start, or a name or a release, perhaps with ":ARCH" and "=VERSION". Fails unless all those
 * meanings come to one object, or to one version of a package.
 */
bool select_only_meaning(struct store *store, const char *word);
/* All that `word` names as an object, a package or a release; else the ID that it starts. */
bool select_all_named(struct store *store, const char *word);
void select_last_seen_by(struct store *store, int64_t time);
/* Adds the modules of the selected kernels: all, or only those that no other kernel has. */
void select_all_modules(struct store *store);
void select_unshared_modules(struct store *store);

/* Adds a line for each selected object: its ID, name and release. */
void describe_selection(struct store *store, string_list *lines);
void remove_selection(struct store *store);
