/* The files that the arguments of --report and --group stand for. */
#pragma once

#include "common/memory.h"

/*
 * Appends `path`, or for a directory the regular files in and below it, in the order of their names. Links to files
 * count, and links to directories are not followed. What cannot be read is listed too, so that opening it says why.
 */
void list_files(const char *path, string_list *files);
