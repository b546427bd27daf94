#include "build-db/catalog/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <time.h>

#include "build-db/catalog/index_files.h"
#include "build-db/catalog/pages.h"
#include "common/files.h"
#include "query/lib/catalog.h"
#include "schema/catalog.h"

#define SCRATCH_FOLDER "tmp"

__asm__(".pushsection .rodata\n"
	"catalog_schema: .incbin \"schema/catalog.sql\"\n"
	".byte 0\n"
	".popsection");
extern const char catalog_schema[];

/* The copy is a file, with a small cache, because memory that the writer holds slows every fork(). */
static const char copy_settings[] = "PRAGMA journal_mode = OFF;"
				    "PRAGMA synchronous = OFF;"
				    "PRAGMA locking_mode = EXCLUSIVE;"
				    "PRAGMA cache_size = -8192;"
				    "PRAGMA temp_store = MEMORY;"
				    "PRAGMA page_size = 4096;";

/*
 * What this run has done, beside the catalog and never published: the objects that it met, their releases, the inputs
 * that it left unread, the folders that have new indexes, the indexes that these replace, and the objects to remove.
 */
static const char run_tables[] =
	"CREATE TEMP TABLE touched(id TEXT PRIMARY KEY, old_file TEXT, was_rewritten INT) WITHOUT ROWID;"
	"CREATE TEMP TABLE touched_release(release TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE kept(path TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE unsynced(folder TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE retired(file TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE doomed(id TEXT PRIMARY KEY) WITHOUT ROWID;";

static bool exists(const char *folder, const char *name)
{
	auto_free char *path = must_format("%s/%s", folder, name);

	return access(path, F_OK) == 0;
}

bool has_unfinished_writer(const char *folder)
{
	return exists(folder, SCRATCH_FOLDER);
}

/* Index files without a catalog are a database too: they may be all that is left. */
static bool holds_database(const char *folder)
{
	return exists(folder, CATALOG_FILE) || exists(folder, OBJECTS_FOLDER);
}

static bool sync_new_indexes(struct store *store)
{
	bool done = true;

	/* The empty name stands for objects/ itself. */
	sql_each (row, &store->sql, "SELECT folder FROM unsynced UNION SELECT '' FROM unsynced", "") {
		auto_free char *folder = index_file_path(store, sql_text(row, 0));

		done = done && sync_path(folder);
	}
	return done;
}

static bool replace_catalog(struct store *store)
{
	auto_free char *sealed = must_format("%s/" CATALOG_FILE, store->scratch);
	auto_free char *path = must_format("%s/" CATALOG_FILE, store->folder);

	return copy_catalog_pages(store->sql.handle, sealed, true) &&
	       (rename(sealed, path) == 0 || fail_errno("cannot write %s", path)) && sync_path(store->folder);
}

bool store_publish(struct store *store)
{
	CLEANUP(string_list_free) string_list retired = { 0 };

	sql_script(&store->sql, "COMMIT; BEGIN");
	store->is_published = sync_new_indexes(store) && replace_catalog(store);
	if (!store->is_published)
		return false;
	sql_collect(sql_query(&store->sql, "SELECT file FROM retired", ""), &retired);
	store->has_litter |= !remove_unnamed_files(store, &retired);
	sql_script(&store->sql, "DELETE FROM retired; DELETE FROM unsynced");
	return true;
}

void store_compact(struct store *store)
{
	sql_script(&store->sql, "COMMIT; VACUUM; BEGIN");
}

static void remove_litter(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	list_index_files(store->folder, &files);
	/* Until the catalog's rename is on the disk, a power cut brings back the one that names them. */
	store->has_litter = !sync_path(store->folder) || !remove_unnamed_files(store, &files);
}

static bool take_lock(struct store *store)
{
	auto_free char *path = must_format("%s/lock", store->folder);

	/* Readers cannot open it, so none of them can hold a writer up. */
	store->lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0622);
	if (store->lock < 0)
		return fail_errno("cannot write to the database %s", store->folder);
	if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
		return true;
	if (errno == EWOULDBLOCK)
		say("waiting for another symdb, which is writing to %s", store->folder);
	return flock(store->lock, LOCK_EX) == 0 || fail_errno("cannot lock %s", path);
}

/* Without checksums, SQLite's own check is all there is. */
static int check_structure(sqlite3 *catalog)
{
	sqlite3_stmt *check;
	bool is_sound = sqlite3_prepare_v2(catalog, "PRAGMA integrity_check(1)", -1, &check, NULL) == SQLITE_OK &&
			sqlite3_step(check) == SQLITE_ROW && equal(or_empty(sql_text(check, 0)), "ok");

	sqlite3_finalize(check);
	return is_sound ? SQLITE_OK : SQLITE_CORRUPT;
}

static bool open_published(struct store *store)
{
	struct symq_database database = { .folder = store->folder };
	enum catalog_state state = catalog_open(&database);

	store->sql.handle = database.catalog;
	store->is_damaged = state == CATALOG_DAMAGED;
	if (state != CATALOG_OPEN)
		return false;
	sqlite3_db_config(database.catalog, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
	sql_script(&store->sql, "PRAGMA temp_store = MEMORY");
	store->is_edited = is_catalog_edited(database.catalog);

	int status = (store->is_edited ? check_structure : check_catalog_pages)(database.catalog);

	store->is_damaged = status != SQLITE_OK;
	return !store->is_damaged || catalog_failed(&database, status);
}

/* Moves the store from the published catalog, if it has that open, to a copy that it can change. */
static bool open_private_copy(struct store *store)
{
	auto_free char *path = must_format("%s%s/draft.sqlite", *store->scratch == '/' ? "" : "./", store->scratch);
	bool is_empty = !store->sql.handle;
	int reserved = CATALOG_CHECKSUM_SIZE;

	if (!is_empty && !copy_catalog_pages(store->sql.handle, path, false))
		return false;
	sql_close(&store->sql);
	if (sqlite3_open_v2(path, &store->sql.handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, LOCKLESS_VFS) !=
	    SQLITE_OK)
		return fail_errno("cannot write %s", path);
	sql_script(&store->sql, copy_settings);
	sqlite3_file_control(store->sql.handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
	sql_script(&store->sql, "BEGIN");
	if (is_empty)
		sql_script(&store->sql, catalog_schema);
	/* This gives the pages their size and their room for a checksum again. */
	if (store->is_edited)
		store_compact(store);
	return true;
}

static bool open_for_writing(struct store *store, enum store_mode mode)
{
	if (!take_lock(store))
		return false;

	bool is_new = !holds_database(store->folder);

	if (!is_new && mode != STORE_REBUILD && !open_published(store))
		return false;
	/* Litter goes first, since a full disk may be why the last writer stopped. */
	if (store->sql.handle && has_unfinished_writer(store->folder))
		remove_litter(store);
	store->scratch = must_format("%s/" SCRATCH_FOLDER, store->folder);
	empty_folder(store->scratch);
	if (!make_folder(store->scratch) || !open_private_copy(store))
		return false;
	sql_script(&store->sql, run_tables);
	/* So that index files are never there without a catalog. */
	return !is_new || store_publish(store);
}

bool store_open(const char *folder, enum store_mode mode, struct store *store)
{
	*store = (struct store){ .folder = must_copy(folder), .lock = -1 };
	if (mode == STORE_READ || (mode != STORE_CREATE && !holds_database(folder))) {
		if (!open_published(store))
			return false;
		sql_script(&store->sql, run_tables);
	} else if (!make_folder(folder) || !open_for_writing(store, mode)) {
		return false;
	}
	store->now = time(NULL);
	store->run = sql_run(&store->sql, "SELECT ifnull(max(number), 0) + 1 FROM run", "");
	store->is_published = false;
	return true;
}

void store_close(struct store *store)
{
	if (store->is_published && store->has_litter)
		remove_litter(store);
	sql_close(&store->sql);
	if (store->scratch)
		empty_folder(store->scratch);
	if (store->scratch && store->is_published && !store->has_litter)
		rmdir(store->scratch);
	if (store->folder)
		cleanup_descriptor(&store->lock);
	free(store->scratch);
	free(store->folder);
	*store = (struct store){ 0 };
}
