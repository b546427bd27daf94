/* A database as its writer holds it: locked, with a private copy of the catalog that is published by rename. */
#pragma once

#include "build-db/catalog/sql.h"
#include "common/text.h"

struct store {
	char *folder;
	char *scratch; /* tmp/, whose presence says that a writer did not finish */
	int lock;
	struct sql sql;
	int64_t now, run;
	bool has_litter;     /* objects/ may hold files that the catalog does not name */
	bool is_unpublished; /* the last try failed */
};

enum store_mode {
	STORE_READ, /* takes no lock, and cannot publish */
	STORE_EDIT,
	STORE_CREATE,  /* or edit */
	STORE_REBUILD, /* starts from an empty catalog */
};

/* Waits for another writer, and says so. Close the store even after a failure. */
bool store_open(const char *folder, enum store_mode mode, struct store *store);
/* Makes everything recorded so far durable and visible. */
bool store_publish(struct store *store);
void store_close(struct store *store);
#define auto_store CLEANUP(store_close)

/* The path of `file`, as the catalog names an index. To be freed. */
char *store_index_path(const struct store *store, const char *file);
/* The names of all index files that exist. */
void store_list_index_files(const struct store *store, string_list *files);
bool store_names_file(struct store *store, const char *file);
/* Gives an index its file, under a name that follows from its bytes. Any process may call it. NULL on an error. */
char *store_write_index(const struct store *store, const char *id, const void *bytes, size_t size);
