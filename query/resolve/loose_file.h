/* An ELF file that is named by its path. */
#pragma once

#include "query/resolve/targets.h"

/*
 * The database's object of that build. Where it has none, or the file tells more, an index that symdb makes on
 * first use and that is kept in the user's cache. NULL on an error.
 */
struct target *target_of_file(struct targets *targets, const char *path);
/* A path relative to the folder that holds this program. To be freed. */
char *beside_program(const char *relative);
