#include "build-db/catalog/inputs.h"

#include "build-db/catalog/objects.h"
#include "build-db/catalog/vanished.h"
#include "common/debug_search.h"
#include "common/error.h"
#include "common/files.h"
#include "common/version.h"

/* The column `retry`: which runs read an input again though it is unchanged. */
enum {
	RETRY_NEVER,
	RETRY_ALWAYS,
	RETRY_UNLESS_LEAN
};

void check_input_indexes(struct store *store, const struct found_file *file)
{
	CLEANUP(string_list_free) string_list suspects = { 0 };

	sql_each (row, &store->sql,
		  "SELECT id, file, stamp, member = '' FROM source CROSS JOIN object ON id = object"
		  " WHERE path = ? AND current AND NOT EXISTS (SELECT 1 FROM touched WHERE id = object)",
		  file->path) {
		auto_free char *path = index_file_path(store, or_empty(sql_text(row, 1)));

		if ((file->is_named && sqlite3_column_int(row, 3)) ||
		    (int64_t)file_stamp(path) != sqlite3_column_int64(row, 2))
			vector_push(&suspects, must_copy(sql_text(row, 0)));
	}
	vector_each (id, &suspects) {
		auto_free char *index = object_file(store, *id);
		auto_free char *path = index_file_path(store, or_empty(index));
		enum index_state state = verify_object(store, *id);

		if (state == INDEX_SOUND)
			sql_run(&store->sql, "UPDATE object SET stamp = ? WHERE id = ?", file_stamp(path), *id);
		else if (is_index_lost(state))
			note_lost_index(store, *id);
		else
			say("%s; it is left as it is", error_message());
	}
}

/* Looking for a debug file takes dozens of system calls, which an object that has all its lines is spared. */
static bool has_new_debug_file(struct store *store, const char *path, sqlite3_stmt *input)
{
	return sql_text(input, 0) &&
	       !sql_run(&store->sql,
			"SELECT 1 FROM source CROSS JOIN objects ON id = object"
			" WHERE path = ?1 AND current AND has_lines AND note IS NULL"
			" AND NOT EXISTS (SELECT 1 FROM failure WHERE path = ?1)",
			path) &&
	       (int64_t)debug_files_stamp(path, sql_text(input, 0), sql_text(input, 1)) !=
		       sqlite3_column_int64(input, 2);
}

/* Hard-linked snapshots of a mirror change every ctime. A package is hashed far more quickly than it is read again. */
static bool has_same_content(const struct found_file *file, uint64_t ctime, uint64_t digest)
{
	return file->ctime == ctime || (digest && digest_file(file) == digest);
}

bool is_input_unchanged(struct store *store, const struct found_file *file, bool is_lean)
{
	bool unchanged = false;

	/* What was skipped in a folder is another matter when it is named. */
	sql_each (row, &store->sql,
		  "SELECT build_id, debuglink, debug_stamp, ctime, digest FROM input"
		  " WHERE path = ? AND stamp = ? AND revision >= ?"
		  " AND (NOT retry OR retry = ?) AND NOT (? AND skipped AND NOT is_package)",
		  file->path, file->stamp, INDEXER_REVISION, is_lean ? RETRY_UNLESS_LEAN : RETRY_NEVER, file->is_named)
		unchanged = has_same_content(file, sql_unsigned(row, 3), sql_unsigned(row, 4)) &&
			    !has_new_debug_file(store, file->path, row);
	return unchanged;
}

void keep_input(struct store *store, const struct found_file *file)
{
	sql_run(&store->sql, "INSERT INTO kept VALUES (?)", file->path);
	sql_run(&store->sql, "UPDATE input SET ctime = ?1 WHERE path = ?2 AND ctime != ?1", file->ctime, file->path);
}

int64_t touch_kept_inputs(struct store *store)
{
	struct sql *sql = &store->sql;

	sql_run(sql,
		"UPDATE source SET run = ?1, last_seen = max(ifnull(last_seen, ?2), ?2) WHERE path IN kept AND current",
		store->run, store->seen);
	sql_script(sql, "INSERT OR IGNORE INTO touched SELECT id, file, 0 FROM object"
			" WHERE id IN (SELECT object FROM source WHERE path IN kept AND current)");
	sql_run(sql,
		"UPDATE object SET last_seen = max(ifnull(last_seen, ?1), ?1)"
		" WHERE id IN (SELECT id FROM touched WHERE NOT was_rewritten)",
		store->seen);
	sql_run(sql, "UPDATE input SET last_seen = max(ifnull(last_seen, ?1), ?1) WHERE path IN kept", store->seen);
	return sql_run(sql, "SELECT sum(skipped) FROM input WHERE path IN kept");
}

void forget_input(struct store *store, const char *path)
{
	sql_run(&store->sql, "DELETE FROM input WHERE path = ?", path);
	sql_run(&store->sql, "DELETE FROM failure WHERE path = ?", path);
	sql_run(&store->sql, "DELETE FROM dwz WHERE path = ?", path);
	sql_run(&store->sql, "UPDATE source SET current = 0 WHERE path = ?", path);
}

void finish_input(struct store *store, const struct found_file *file, const struct input_outcome *outcome)
{
	int retry = outcome->retry ? RETRY_ALWAYS : outcome->is_lean ? RETRY_UNLESS_LEAN : RETRY_NEVER;

	sql_run(&store->sql, "INSERT OR REPLACE INTO input VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", file->path,
		file->stamp, INDEXER_REVISION, retry, outcome->skipped, outcome->is_package, outcome->build_id,
		outcome->debuglink, outcome->debug_stamp, store->seen, file->ctime, outcome->digest);
}

void record_failure(struct store *store, const char *path, const char *member, const char *reason)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO failure VALUES (?, ?, ?, ?)", path, member, reason, store->now);
}

bool is_source(struct store *store, const char *path)
{
	auto_free char *real = realpath(path, NULL);

	return sql_run(&store->sql, "SELECT count(*) FROM source WHERE path = ? AND current", real);
}

uint64_t count_failures(struct store *store, const char *path)
{
	return (uint64_t)sql_run(&store->sql, "SELECT count(*) FROM failure WHERE path = ?", path);
}

void forget_absent_failures(struct store *store, const struct walk *walk)
{
	CLEANUP(string_list_free) string_list absent = { 0 };

	/* No stamp: it could not even be examined. If this run meets it, it fails again. */
	sql_each (
		row, &store->sql,
		"SELECT DISTINCT path, stamp FROM failure LEFT JOIN input USING (path) WHERE NOT " IS_VANISHED_FOLDER) {
		const char *path = sql_text(row, 0);

		if (!sqlite3_column_int64(row, 1) || walk_excludes(walk, path) ||
		    (walk_covers(walk, path) && access(path, F_OK) != 0))
			vector_push(&absent, must_copy(path));
	}
	vector_each (path, &absent)
		forget_input(store, *path);
}

void forget_inputs_last_seen_by(struct store *store, int64_t time)
{
	CLEANUP(string_list_free) string_list stale = { 0 };

	sql_collect(sql_query(&store->sql,
			      "SELECT path FROM input i WHERE last_seen <= ?"
			      " AND NOT EXISTS (SELECT 1 FROM source WHERE path = i.path AND current AND object NOT IN "
			      "selected)",
			      time),
		    &stale);
	vector_each (path, &stale)
		forget_input(store, *path);
}

void record_dwz(struct store *store, const char *build_id, const char *path)
{
	sql_run(&store->sql, "INSERT OR IGNORE INTO dwz VALUES (?, ?)", build_id, path);
}

void find_dwz_holders(struct store *store, const char *build_id, string_list *paths)
{
	sql_collect(sql_query(&store->sql, "SELECT path FROM dwz WHERE build_id = ?", build_id), paths);
}
