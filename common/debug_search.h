/* Where a file's debug file may be. Nothing here goes to the network. */
#pragma once

#include "common/memory.h"

/*
 * Adds the paths of existing files that may be the debug file of the one at `path`, best first: by `build_id`
 * (may be empty), then by `debuglink` (may be NULL). Each folder above the file counts as a root that may hold
 * usr/lib/debug, so an unpacked tree works as `/` does.
 */
void find_debug_files(const char *path, const char *build_id, const char *debuglink, string_list *found);
/* The same for a dwz file, whose `link` is relative to the file or to a root. */
void find_dwz_files(const char *path, const char *build_id, const char *link, string_list *found);
/* Changes when one of those debug files appears, changes or goes. */
uint64_t debug_files_stamp(const char *path, const char *build_id, const char *debuglink);
