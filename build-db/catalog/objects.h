/* The catalog's objects, their sources, and which modules are whose. */
#pragma once

#include "build-db/catalog/store.h"

/* Where an object was read from. Unknown strings are NULL. */
struct source_record {
	const char *path, *member; /* the member is empty for a file that is no package */
	const char *package, *version, *package_arch;
	const char *debug_file;
	int64_t size, mtime;
};

/* The name of the object's index, to be freed, or NULL. */
char *object_file(struct store *store, const char *id);
/* Records what the index in `file` says of itself, and retires the object's earlier index. */
bool record_object(struct store *store, const char *file);
void record_source(struct store *store, const char *id, const struct source_record *source);
/* Gives member `to` of a package the object of its hard link `from`. */
void record_hard_link(struct store *store, const char *path, const char *from, const char *to);
/* Checks every checksum of an object's index, and that it is the one that the catalog describes. */
bool verify_object(struct store *store, const char *id);

/* Works out the modules of the kernels whose releases this run has touched. Trees count only once fully read. */
void link_kernels(struct store *store, bool trees_are_read);
/* Removes the objects listed in the temporary table `doomed`. */
void remove_doomed_objects(struct store *store);
