/* A database as its writer holds it: locked, with a private draft of the catalog that is published by rename. */
#pragma once

#include "build-db/catalog/sql.h"
#include "common/text.h"

struct store {
	char *folder;
	char *work;    /* the writer's folder, whose presence says that a writer has not finished */
	char *scratch; /* within it; each writer empties it */
	int lock;
	struct sql sql;
	uint64_t identity; /* of the published catalog that was opened */
	int64_t now, run;
	int64_t seen;           /* the time for `last_seen`: now, unless the clock has been set back */
	bool is_damaged;        /* why it could not be opened: the catalog is damaged or lost */
	bool is_edited;         /* another program has written to the catalog */
	bool may_have_unlisted; /* a writer has put indexes in place that no published catalog names yet */
	bool has_retired_list;  /* the work folder lists indexes that are still to be deleted */
};

enum store_mode {
	STORE_READ,    /* takes no lock, and can change only temporary tables */
	STORE_TRIAL,   /* takes no lock, and changes a copy in memory */
	STORE_EDIT,    /* takes the lock */
	STORE_CREATE,  /* the same, and creates a database where there is none */
	STORE_REBUILD, /* starts from an empty catalog */
};

/* Waits for another writer, and says so. Close the store even after a failure. */
bool store_open(const char *folder, enum store_mode mode, struct store *store);
void store_close(struct store *store);
#define auto_store CLEANUP(store_close)

/* Moves a reader on to the catalog that is published now. False if that is the same one, or cannot be opened. */
bool store_follow_writer(struct store *store);
/* Whether a writer is at work, or was killed. */
bool has_unfinished_writer(const char *folder);
