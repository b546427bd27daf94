#include "build-db/catalog/retired.h"

#include <fcntl.h>
#include <inttypes.h>

#include "build-db/catalog/index_files.h"
#include "common/files.h"
#include "common/line_reader.h"
#include "query/lib/catalog.h"

static char *list_path(const struct store *store, uint64_t identity)
{
	return must_format("%s/retired-%016" PRIx64, store->work, identity);
}

/* The name may come from a catalog that somebody has edited, or from a list that was cut short. */
static bool delete_index(const struct store *store, const char *file)
{
	auto_free char *path = index_file_path(store, file);

	return strstr(file, "..") || !ends_with(file, INDEX_SUFFIX) || unlink(path) == 0 || errno == ENOENT;
}

void retire_index(struct store *store, const char *file)
{
	sql_run(&store->sql, "INSERT OR IGNORE INTO retired VALUES (?)", file);
}

/* It is not synced: an index that a lost list named is merely taken in again. */
bool write_retired_list(struct store *store, uint64_t identity)
{
	auto_free char *path = list_path(store, identity);
	auto_text text list = { 0 };

	/* An index can be made again after it was retired. */
	sql_script(&store->sql,
		   "DELETE FROM retired WHERE file ="
		   " (SELECT file FROM object WHERE id = substr(retired.file, 4, instr(retired.file, '-') - 4))");
	sql_each (row, &store->sql, "SELECT file FROM retired")
		put_format(&list, "%s\n", or_empty(sql_text(row, 0)));
	if (!list.count)
		return true;

	auto_close int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);

	store->has_retired_list = true;
	return (descriptor >= 0 && write_fully(descriptor, list.items, list.count)) ||
	       fail_errno("cannot write %s", path);
}

void delete_retired(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	sql_collect(sql_query(&store->sql, "DELETE FROM retired RETURNING file"), &files);
	store->has_retired_list = false;
	vector_each (file, &files)
		if (!delete_index(store, *file)) {
			retire_index(store, *file);
			store->has_retired_list = true;
		}
}

static bool add_line(void *list, const char *line)
{
	vector_push((string_list *)list, must_copy(line));
	return true;
}

bool resume_deletion(struct store *store, string_list *undeleted)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	auto_free char *path = list_path(store, catalog_identity(store->folder));

	if (access(path, F_OK) != 0)
		return true;
	/* Until the catalog's rename is on the disk, a power cut brings back the one that names them. */
	if (!sync_path(store->folder))
		return false;
	if (!read_text_file(path, add_line, &files) && error_number())
		return fail_within("%s", path);
	vector_each (file, &files)
		if (!delete_index(store, *file))
			vector_push(undeleted, must_copy(*file));
	return true;
}
