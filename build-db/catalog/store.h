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
	bool is_damaged;   /* why it could not be opened: the catalog is damaged or lost */
	bool is_edited;    /* another program has written to the catalog */
	bool has_litter;   /* objects/ may hold files that the catalog does not name */
	bool is_published; /* nothing is recorded that readers do not see */
};

enum store_mode {
	STORE_READ, /* takes no lock, and can change only temporary tables */
	STORE_EDIT,
	STORE_CREATE,  /* or edit */
	STORE_REBUILD, /* starts from an empty catalog */
};

/* Waits for another writer, and says so. Close the store even after a failure. */
bool store_open(const char *folder, enum store_mode mode, struct store *store);
/* Makes everything recorded so far durable and visible. */
bool store_publish(struct store *store);
/* Gives back the room of deleted rows. */
void store_compact(struct store *store);
void store_close(struct store *store);
#define auto_store CLEANUP(store_close)

/* Whether a writer is at work, or was killed. */
bool has_unfinished_writer(const char *folder);
