/* Which modules are which kernel's. docs/catalog.md gives the rules. */
#pragma once

#include "build-db/catalog/store.h"

/* The root of the file system that a kernel was installed into, else its own folder. To be freed. */
char *kernel_tree_of(const char *location);
/* Whether it lies where modules go that were not built with their kernel. */
bool is_built_locally(const char *location);

/* A module's nearest kernel is known only once the tree around it has been read to its end. */
enum linking {
	LINK_ALL,           /* every tree has been read */
	LINK_SO_FAR,        /* a run is under way, or was stopped: only a finished package is a whole tree */
	LINK_WITHOUT_TREES, /* no tree was read */
};

/* Works out the modules of the kernels whose releases this command has touched. */
void link_kernels(struct store *store, enum linking linking);
