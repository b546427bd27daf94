/* Which of a kernel module's source files are its own, rather than the headers that all modules share. */
#pragma once

#include "build-db/dwarf/line_table.h"

typedef VECTOR(bool) own_files;

/* Replaces the list by one with an item for each of the table's files. */
void find_own_files(const struct line_table *table, own_files *files);
