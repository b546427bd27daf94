/* The catalog's objects, their sources, and which modules are whose. */
#pragma once

#include "build-db/catalog/store.h"

struct symq_index;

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
/* Adds pairs of an id and a member of the package, whose base name is the first to sort before that object's name. */
void find_earlier_names(struct store *store, const char *path, string_list *pairs);
/* Makes the object known by the file and package names of all its sources. */
void record_names_of_sources(struct store *store, const char *id);

/* Checks every checksum, and that the content fits the name. NULL on an error. */
struct symq_index *open_verified_index(const struct store *store, const char *file);
/* The same for an object's index, and that the catalog describes it rightly. */
bool verify_object(struct store *store, const char *id);
/* The object's index is damaged, so all its sources must be read again. */
void note_lost_index(struct store *store, const char *id);

/* Removes the objects listed in the temporary table `doomed`. */
void remove_doomed_objects(struct store *store);
