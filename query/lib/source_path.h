/* Comparing the paths of source files, which compilers leave full of `./` and `../`. */
#pragma once

#include "common/util.h"

/* Whether `tail` is whole trailing components of `path`. An absolute `tail` must be all of it. */
bool path_ends_with(const char *path, const char *tail);
