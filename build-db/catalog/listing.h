/* The catalog's objects and failures, in the order in which people want to read them. */
#pragma once

#include "build-db/catalog/store.h"

#define NAME_SEPARATOR "\1"

/* Unknown strings are NULL. All are valid only during the visit. */
struct listed_object {
	const char *id, *build_id, *name, *kind, *arch, *release, *package, *version, *note;
	const char *names;      /* all that find it, with NAME_SEPARATOR between them */
	const char *versions;   /* likewise all that it came in, the latest last */
	const char *index_file; /* relative to the database */
	uint64_t index_bytes, symbols, modules;
	bool has_lines, names_only;
};

struct listed_failure {
	const char *path, *member, *reason;
	uint64_t time;
};

/* Kernels come first, and objects that have no name but their ID come last. */
void list_objects(struct store *store, bool only_kernels,
		  void (*visit)(void *context, const struct listed_object *object), void *context);
/* Those of one input, or with NULL of all. */
void list_failures(struct store *store, const char *path,
		   void (*visit)(void *context, const struct listed_failure *failure), void *context);
