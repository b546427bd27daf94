#include "build-db/catalog/inputs.h"

#include "build-db/catalog/objects.h"
#include "common/debug_search.h"
#include "common/error.h"
#include "common/version.h"

static void doubt_object(struct store *store, const char *id)
{
	sql_run(&store->sql,
		"UPDATE input SET retry = 1 WHERE path IN (SELECT path FROM source WHERE object = ? AND current)", "s",
		id);
}

void note_lost_index(struct store *store, const char *id)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO touched SELECT id, file, 1 FROM object WHERE id = ?", "s", id);
	doubt_object(store, id);
}

void check_input_indexes(struct store *store, const struct found_file *file)
{
	CLEANUP(string_list_free) string_list suspects = { 0 };

	sql_each(row, &store->sql,
		 "SELECT DISTINCT id, file, stamp FROM source CROSS JOIN object ON id = object WHERE path = ? AND "
		 "current",
		 "s", file->path)
	{
		auto_free char *path = store_index_path(store, or_empty(sql_text(row, 1)));

		if (file->is_named || (int64_t)file_stamp(path) != sqlite3_column_int64(row, 2))
			vector_push(&suspects, must_copy(or_empty(sql_text(row, 0))));
	}
	vector_each (id, &suspects) {
		auto_free char *index = object_file(store, *id);
		auto_free char *path = store_index_path(store, or_empty(index));

		if (verify_object(store, *id))
			sql_run(&store->sql, "UPDATE object SET stamp = ? WHERE id = ?", "is", file_stamp(path), *id);
		else
			doubt_object(store, *id);
	}
}

bool is_input_unchanged(struct store *store, const struct found_file *file)
{
	bool unchanged = false;

	/* What was skipped in a folder is another matter when it is named. */
	sql_each(row, &store->sql,
		 "SELECT build_id, debuglink, debug_stamp FROM input WHERE path = ? AND stamp = ? AND revision >= ?"
		 " AND NOT retry AND NOT (? AND skipped AND NOT is_package)",
		 "siii", file->path, file->stamp, (int64_t)INDEXER_REVISION, (int64_t)file->is_named) unchanged =
		!sql_text(row, 0) || (int64_t)debug_files_stamp(file->path, sql_text(row, 0), sql_text(row, 1)) ==
					     sqlite3_column_int64(row, 2);
	return unchanged;
}

int64_t touch_input(struct store *store, const char *path)
{
	struct sql *sql = &store->sql;

	sql_run(sql, "UPDATE source SET run = ?, last_seen = ? WHERE path = ? AND current", "iis", store->run,
		store->now, path);
	sql_run(sql,
		"UPDATE object SET last_seen = ? WHERE id IN (SELECT object FROM source WHERE path = ? AND current)",
		"is", store->now, path);
	sql_run(sql,
		"INSERT OR IGNORE INTO touched SELECT id, file, 0 FROM source CROSS JOIN object ON id = object WHERE "
		"path = ? AND current",
		"s", path);
	return sql_run(sql, "UPDATE input SET last_seen = ? WHERE path = ? RETURNING skipped", "is", store->now, path);
}

void begin_input(struct store *store, const char *path)
{
	sql_run(&store->sql, "DELETE FROM input WHERE path = ?", "s", path);
	sql_run(&store->sql, "DELETE FROM failure WHERE path = ?", "s", path);
	sql_run(&store->sql, "UPDATE source SET current = 0 WHERE path = ?", "s", path);
}

void finish_input(struct store *store, const struct found_file *file, const struct input_outcome *outcome)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO input VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "siiiiissii",
		file->path, file->stamp, (int64_t)INDEXER_REVISION, (int64_t)outcome->retry, outcome->skipped,
		(int64_t)outcome->is_package, outcome->build_id, outcome->debuglink, outcome->debug_stamp, store->now);
}

void record_failure(struct store *store, const char *path, const char *member, const char *reason)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO failure VALUES (?, ?, ?, ?)", "sssi", path, member, reason,
		store->now);
}

void forget_absent_failures(struct store *store, const char *root)
{
	sql_run(&store->sql,
		"DELETE FROM input WHERE path > ?1 || '/' AND path < ?1 || '0' AND last_seen < ?2"
		" AND EXISTS (SELECT 1 FROM failure WHERE path = input.path)",
		"si", root, store->now);
	sql_run(&store->sql,
		"DELETE FROM failure WHERE path > ?1 || '/' AND path < ?1 || '0' AND path NOT IN (SELECT path FROM "
		"input)",
		"s", root);
}

void record_dwz(struct store *store, const char *build_id, const char *path)
{
	sql_run(&store->sql, "INSERT OR IGNORE INTO dwz VALUES (?, ?)", "ss", build_id, path);
}

void find_dwz_holders(struct store *store, const char *build_id, string_list *paths)
{
	sql_collect(sql_query(&store->sql, "SELECT path FROM dwz WHERE build_id = ?", "s", build_id), paths);
}
