/* The files of this machine that a crash ran. */
#pragma once

#include "common/memory.h"

/*
 * The file with this build ID: the one at `path`, or an installed one if that is only a name, or else its installed
 * debug file. NULL if there is none. To be freed.
 */
char *find_local_file(const char *path, const char *build_id);
/* Whether this is a regular ELF file with that build ID. */
bool is_file_of_build(const char *path, const char *build_id);
