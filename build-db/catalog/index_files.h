/* The files under objects/. `file` is always a name as the catalog has it: "ab/ID-HASH.symq". */
#pragma once

#include "build-db/catalog/store.h"

/* Each to be freed. The name follows from the index's bytes. */
char *index_file_name(const char *id, uint64_t content_hash);
char *index_file_path(const struct store *store, const char *file);

/* Returns its name, or NULL on an error. Any process may call it. */
char *write_index_file(const struct store *store, const char *id, const void *bytes, size_t size);
/* The names of all that exist. */
void list_index_files(const char *folder, string_list *files);
bool is_in_catalog(struct store *store, const char *file);
/* Removes those of `files` that the catalog does not name. False if one stays. */
bool remove_unnamed_files(struct store *store, const string_list *files);
