/* An ELF file that is named by its path. */
#pragma once

#include "query/scope/targets.h"

/*
 * The database's object of that build. Where it has none, or the file has symbols or lines that it lacks, an index
 * from the cache. NULL on an error.
 */
struct target *target_of_file(struct targets *targets, const char *path);
/* The same, but where the database has only the debug file, the file adds its code and its file offsets to that. */
struct target *target_of_runtime_file(struct targets *targets, const char *path);
/* The service `open_build`. */
struct target *target_of_local_file(struct targets *targets, const char *path, const char *build_id);
/* For a small file that is only in memory. It is indexed even where there is no cache. */
struct target *target_of_bytes(struct targets *targets, const char *name, const void *bytes, size_t size);
