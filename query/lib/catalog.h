/* Finding objects in a database, for the programs of this project. */
#pragma once

#include <sqlite3.h>

#include "query/lib/index.h"

/* Fewer hex digits are not taken for the start of an ID. */
#define MIN_ID_PREFIX 4

struct symq_database {
	sqlite3 *catalog;
	char *folder;
	uint64_t identity; /* of the catalog's file, from just before it was opened */
};

/* $SYMQ_DB, else the user's own, else for a reader the system's. To be freed; NULL on an error. */
char *default_database_folder(bool for_reading);

enum catalog_state {
	CATALOG_OPEN,
	CATALOG_DAMAGED,  /* or lost, so that `symdb rebuild` is the way out */
	CATALOG_UNUSABLE, /* never made, not symq's, newer than this program, or not readable just now */
};

/* Opens the catalog in the database's folder. Whatever the result, its handle is to be closed. */
enum catalog_state catalog_open(struct symq_database *database);
/* Sets the error for an SQLite status, with the way out. error_number() is 0 only if the catalog is damaged. */
bool catalog_failed(const struct symq_database *database, int status);
/* Tells a catalog's file from those before and after it. 0 if there is none. */
uint64_t catalog_identity(const char *folder);
/* Whether a writer has published since the catalog was opened. It costs one stat(). */
bool catalog_is_replaced(const struct symq_database *database);

static inline void cleanup_statement(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}
#define auto_statement CLEANUP(cleanup_statement)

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
	WITH_ID,             /* text */
	WITH_ID_PREFIX,      /* text; a whole ID finds only itself */
	WITH_NAME,           /* text */
	READ_FROM_PATH,      /* text */
	KERNELS_OF_RELEASE,  /* text, or NULL for those without one */
	MODULES_OF_RELEASE,  /* text, and optionally name */
	MODULES_OF_KERNEL,   /* text is its id */
	MODULE_OF_KERNEL,    /* likewise, and name */
	HOLDING_ADDRESS,     /* number, and optionally limit */
	WITH_HEX_NAME,       /* number is the name's length */
	WITH_ID_AND_VERSION, /* text is the id, and name a version, without its epoch, of a package that had it */
	ALL_KERNELS,
	ALL_LINKED,
	ALL_OBJECTS,
	NOT_IN_FILTER,
};

struct catalog_key {
	const char *text, *name;
	uint64_t number;
	unsigned limit; /* 0 for none */
};

/* Each of these appends to `entries`, kernels first, and returns false only on an error. */
bool catalog_search(const struct symq_database *database, enum catalog_search search, struct catalog_key key,
		    struct catalog_entries *entries);
/* By name, else by build ID. A prefix that several IDs share is an error. */
bool catalog_find_objects(const struct symq_database *database, const char *object, struct catalog_entries *entries);
/* By release, else by build ID. */
bool catalog_find_kernels(const struct symq_database *database, const char *kernel, struct catalog_entries *entries);
/* The modules of those kernels: all, or with `object` the one of that name, else of that build ID. */
bool catalog_find_modules(const struct symq_database *database, const char *kernel, const char *object,
			  struct catalog_entries *entries);

/* Whether some object has no name but its ID, as a debug file alone has. False after an error too. */
bool catalog_has_unnamed(const struct symq_database *database);

typedef void text_visitor(void *context, const char *string, bool is_first);
/* The first few files that an object was read from, current ones first. It is for advice, so an error only ends it. */
void catalog_each_source_path(const struct symq_database *database, const char *id, text_visitor *visit, void *context);
/* Likewise the versions of the packages that it came in, in no order. */
void catalog_each_version(const struct symq_database *database, const char *id, text_visitor *visit, void *context);

/* The steps of catalog_search(), for a caller that repeats one search. */
bool catalog_prepare(const struct symq_database *database, enum catalog_search search, sqlite3_stmt **statement);
bool catalog_append_rows(const struct symq_database *database, sqlite3_stmt *statement,
			 struct catalog_entries *entries);
void catalog_order_entries(struct catalog_entries *entries);

/* Follows a writer that has replaced the index since the catalog was opened. NULL on an error. */
struct symq_index *catalog_open_index(const struct symq_database *database, const struct catalog_entry *entry);
