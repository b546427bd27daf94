#include "build-db/catalog/import.h"

#include "build-db/catalog/objects.h"

/* The columns that `query` gives in the other catalog are the arguments of `change` in ours. */
struct transfer {
	const char *query, *change;
};

#define IS_NEW_INPUT "NOT EXISTS (SELECT 1 FROM input WHERE path = ?1)"

/* Asked for by object, not by table, so that a damaged page costs only its own rows. */
static const struct transfer object_transfers[] = {
	{ "SELECT id, version FROM object WHERE id = ?", RAISE_VERSION },
	{ "SELECT id, last_seen FROM object WHERE id = ?",
	  "UPDATE object SET last_seen = max(ifnull(last_seen, ?2), ?2) WHERE id = ?1" },
	{ "SELECT path, member, object, package, version, package_arch, debug_file, size, mtime, revision, tree,"
	  " is_local, current, last_seen FROM source WHERE object = ?",
	  "INSERT INTO source VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13 AND " IS_NEW_INPUT
	  ", 0, ?14) ON CONFLICT DO UPDATE SET last_seen = max(last_seen, ?14)" },
	/* Format 1 ordered versions as text, so its object's need not be the latest. */
	{ "SELECT object, version FROM source WHERE object = ?", RAISE_VERSION },
	{ "SELECT kernel, module FROM member WHERE module = ? AND proven",
	  "INSERT OR REPLACE INTO member SELECT id, ?2, 1 FROM object WHERE id = ?1" },
};

/* What we know of a path ourselves comes first. */
static const struct transfer input_transfers[] = {
	{ "SELECT * FROM dwz", "INSERT OR IGNORE INTO dwz VALUES (?, ?)" },
	{ "SELECT * FROM failure", "INSERT OR IGNORE INTO failure SELECT ?1, ?2, ?3, ?4 WHERE " IS_NEW_INPUT },
	/* Format 1 lacks the last two columns. */
	{ "SELECT * FROM input", "INSERT INTO input VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
				 " ON CONFLICT DO UPDATE SET last_seen = max(last_seen, excluded.last_seen)" },
	{ "SELECT path, member, object FROM source WHERE current",
	  "UPDATE input SET retry = 1 WHERE path = ?1"
	  " AND NOT EXISTS (SELECT 1 FROM source WHERE path = ?1 AND member = ?2 AND object = ?3)" },
};

struct import {
	struct store *store;
	const struct symq_database *other;
	bool is_complete;
};

/* A transient error, once it is set, is kept over any later one, so that the caller knows to try again. */
static void note_status(struct import *import, int status)
{
	if (status == SQLITE_OK)
		return;
	if (import->is_complete || !error_number())
		catalog_failed(import->other, status);
	import->is_complete = false;
}

static void copy_rows(struct import *import, sqlite3_stmt *row, const char *change)
{
	while (sqlite3_step(row) == SQLITE_ROW) {
		sqlite3_stmt *statement = sql_prepare(&import->store->sql, change);

		sqlite3_clear_bindings(statement);
		for (int column = 0; column < sqlite3_column_count(row); column++)
			sqlite3_bind_value(statement, column + 1, sqlite3_column_value(row, column));
		sql_finish(statement);
	}
	note_status(import, sqlite3_reset(row));
}

/* Runs it once for each of `ids`, or once if that is NULL. */
static void run_transfer(struct import *import, const struct transfer *transfer, const string_list *ids)
{
	auto_statement sqlite3_stmt *row = NULL;

	note_status(import, sqlite3_prepare_v2(import->other->catalog, transfer->query, -1, &row, NULL));
	for (size_t i = 0; row && i < (ids ? ids->count : 1); i++) {
		if (ids)
			sqlite3_bind_text(row, 1, ids->items[i], -1, SQLITE_STATIC);
		copy_rows(import, row, transfer->change);
	}
}

bool import_objects(struct store *store, const struct symq_database *other, const string_list *ids)
{
	struct import import = { store, other, true };

	array_each (transfer, object_transfers)
		run_transfer(&import, transfer, ids);
	vector_each (id, ids)
		record_names_of_sources(store, *id);
	return import.is_complete;
}

bool import_catalog(struct store *store, const struct symq_database *other, const string_list *ids)
{
	struct import import = { store, other, import_objects(store, other, ids) };

	array_each (transfer, input_transfers)
		run_transfer(&import, transfer, NULL);
	if (!import.is_complete)
		sql_script(&store->sql, "UPDATE input SET retry = 1");
	return import.is_complete;
}

bool import_replaced_catalog(struct store *store, const struct symq_database *other)
{
	static const struct transfer runs = { "SELECT * FROM run", "INSERT INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?)" };
	CLEANUP(string_list_free) string_list ids = { 0 };

	list_object_ids(store, false, &ids);

	struct import import = { store, other, import_catalog(store, other, &ids) };

	run_transfer(&import, &runs, NULL);
	return import.is_complete;
}
