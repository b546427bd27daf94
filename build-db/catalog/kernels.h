/* Which modules are which kernel's. docs/catalog.md gives the rules. */
#pragma once

#include "build-db/catalog/store.h"

/* The root of the file system that a kernel was installed into, else its own folder. To be freed. */
char *kernel_tree_of(const char *location);
/* Whether it lies where modules go that were not built with their kernel. */
bool is_built_locally(const char *location);

/* Works out the modules of the kernels whose releases this run has touched. Trees count only once fully read. */
void link_kernels(struct store *store, bool trees_are_read);
/* Adds to the table `doomed` the modules that only doomed kernels have. */
void doom_modules_with_kernels(struct store *store);
