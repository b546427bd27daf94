/* The files of this machine that a crash ran. */
#pragma once

#include "common/memory.h"

/*
 * The file at `path`, which may be NULL, if it has this build ID; or else the installed debug file that has it; or
 * NULL. To be freed.
 */
char *find_local_file(const char *path, const char *build_id);
/* Whether this is a regular ELF file with that build ID. */
bool is_file_of_build(const char *path, const char *build_id);
