/* Comparing the paths of source files, which compilers leave full of `./` and `../`. */
#pragma once

#include "common/util.h"

#define SOURCE_FILE_NAME_SIZE 64

/* What the filter of names knows a file by: a slash, which sets it apart from symbols, and its last component. */
void name_source_file(const char *path, char name[SOURCE_FILE_NAME_SIZE]);
/* Whether `tail` is whole trailing components of `path`. An absolute `tail` must be all of it. */
bool path_ends_with(const char *path, const char *tail);
