/* Finding objects in a database, for the programs of this project. */
#pragma once

#include <sqlite3.h>

#include "query/lib/index.h"

struct symq_database {
	sqlite3 *catalog;
	char *folder;
};

/* $SYMQ_DB, else the user's own, else for a reader the system's. To be freed; NULL on an error. */
char *default_database_folder(bool for_reading);

enum catalog_state {
	CATALOG_OPEN,
	CATALOG_DAMAGED,  /* or lost, so that `symdb rebuild` is the way out */
	CATALOG_UNUSABLE, /* never made, newer than this program, or not readable */
};

/* Opens the catalog in the database's folder. Whatever the result, its handle is to be closed. */
enum catalog_state catalog_open(struct symq_database *database);
/* Sets the error, with the way out. Without `how`, SQLite's latest error says it. */
bool catalog_damaged(const struct symq_database *database, const char *how);

struct catalog_entry {
	char *id, *file, *name, *arch;
	char *release, *version; /* empty if unknown */
	enum object_kind kind;
	uint32_t flags, hex_name_length;
	uint64_t low, high; /* link addresses, both included; low > high if it has none */
};

struct catalog_entries {
	struct catalog_entry *items;
	size_t count, capacity;
};

void catalog_entries_free(struct catalog_entries *entries);
#define auto_entries CLEANUP(catalog_entries_free)

enum catalog_search {
	WITH_ID_PREFIX,     /* text; a whole ID finds only itself */
	WITH_NAME,          /* text */
	READ_FROM_PATH,     /* text */
	KERNELS_OF_RELEASE, /* text, or NULL for those without one */
	MODULES_OF_RELEASE, /* text, and optionally name */
	MODULES_OF_KERNEL,  /* text is its id */
	MODULE_OF_KERNEL,   /* likewise, and name */
	HOLDING_ADDRESS,    /* number */
	WITH_HEX_NAME,      /* number is the name's length */
	ALL_KERNELS,
	ALL_LINKED,
	ALL_OBJECTS,
};

struct catalog_key {
	const char *text, *name;
	uint64_t number;
};

/* Each of these appends to `entries`, kernels first, and returns false only on an error. */
bool catalog_search(const struct symq_database *database, enum catalog_search search, struct catalog_key key,
		    struct catalog_entries *entries);
/* By name, else by build ID. A prefix that several IDs share is an error. */
bool catalog_find_objects(const struct symq_database *database, const char *object, struct catalog_entries *entries);
/* By release, else by build ID. */
bool catalog_find_kernels(const struct symq_database *database, const char *kernel, struct catalog_entries *entries);
/* The modules of those kernels: all, or with `object` the one of that name or build ID. */
bool catalog_find_modules(const struct symq_database *database, const char *kernel, const char *object,
			  struct catalog_entries *entries);

/* Follows a writer that has replaced the index since the catalog was opened. NULL on an error. */
struct symq_index *catalog_open_index(const struct symq_database *database, const struct catalog_entry *entry);
