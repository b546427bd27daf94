#include "build-db/catalog/vanished.h"

#include "build-db/catalog/inputs.h"

/* The paths in a folder, whose own ends with a slash. The character after that is `0`. */
#define LIES_IN(path, folder) path " > " folder " AND " path " < rtrim(" folder ", '/') || '0'"

#define REASON "it had inputs, and now has none: is it mounted? `symdb prune` spares its objects, unless given --force"

/* An argument may hold other files, such as a note that nothing is mounted there. */
static bool has_inputs(struct store *store, const char *folder, bool is_argument)
{
	if (!is_argument)
		return sql_run(&store->sql, "SELECT 1 FROM walked WHERE " LIES_IN("path", "?1") " LIMIT 1", folder);
	return sql_run(&store->sql,
		       "SELECT 1 FROM walked CROSS JOIN input USING (path) WHERE " LIES_IN(
			       "walked.path", "?1") " AND (is_package OR NOT skipped) LIMIT 1",
		       folder);
}

/*
 * The outermost folder around a lost source that has no inputs, or NULL. Below an argument it must still be there, as
 * a mount point is: a mirror deletes the folder of a package that it drops.
 */
static char *find_vanished_folder(struct store *store, const struct walk *walk, const char *path)
{
	auto_free char *part = must_copy(path);
	char *vanished = NULL;

	for (char *slash; !is_walk_root(walk, part) && (slash = strrchr(part, '/'));) {
		*slash = 0;

		auto_free char *folder = must_format("%s/", part);
		bool is_argument = is_walk_root(walk, part);

		if (!has_inputs(store, folder, is_argument) &&
		    (is_argument || access(part, F_OK) == 0 || errno != ENOENT)) {
			free(vanished);
			vanished = must_copy(folder);
		}
	}
	return vanished;
}

static void forget_walked_folders(struct store *store, const struct walk *walk)
{
	CLEANUP(string_list_free) string_list folders = { 0 };

	sql_collect(sql_query(&store->sql, "SELECT path FROM failure WHERE " IS_VANISHED_FOLDER), &folders);
	vector_each (folder, &folders) {
		auto_free char *path = must_copy_part(*folder, strlen(*folder) - 1);

		if (walk_covers(walk, path) || walk_excludes(walk, path) || has_inputs(store, *folder, true))
			forget_input(store, *folder);
	}
}

void record_vanished_folders(struct store *store, const struct walk *walk, string_list *folders)
{
	CLEANUP(string_list_free) string_list lost = { 0 };

	vector_each (file, &walk->files)
		sql_run(&store->sql, "INSERT INTO walked VALUES (?)", file->path);
	forget_walked_folders(store, walk);
	vector_each (root, &walk->roots)
		sql_collect(sql_query(&store->sql,
				      "SELECT DISTINCT path FROM source WHERE " LIES_IN(
					      "path", "(rtrim(?1, '/') || '/')") " AND current AND run != ?2",
				      *root, store->run),
			    &lost);
	vector_each (path, &lost) {
		if (!walk_covers(walk, *path) || (folders->count && starts_with(*path, *vector_last(folders))))
			continue;

		auto_free char *folder = find_vanished_folder(store, walk, *path);

		if (folder && !count_failures(store, folder)) {
			record_failure(store, folder, "", REASON);
			vector_push(folders, must_copy(folder));
		}
	}
}

void spare_vanished_folders(struct store *store)
{
	sql_each (row, &store->sql, "SELECT path FROM failure WHERE " IS_VANISHED_FOLDER) {
		sql_run(&store->sql,
			"DELETE FROM selected WHERE id IN (SELECT object FROM source WHERE current AND " LIES_IN(
				"path", "?1") ")",
			sql_text(row, 0));

		int count = sqlite3_changes(store->sql.handle);

		if (count)
			say("%s had no inputs at the last `add`, and may be unmounted; %d object%s spared, which "
			    "--force removes",
			    sql_text(row, 0), count, count == 1 ? " is" : "s are");
	}
}

void forget_vanished_folders(struct store *store)
{
	sql_script(&store->sql,
		   "DELETE FROM failure WHERE " IS_VANISHED_FOLDER " AND NOT EXISTS (SELECT 1 FROM source s"
		   " WHERE current AND object NOT IN selected AND " LIES_IN("s.path", "failure.path") ")");
}
