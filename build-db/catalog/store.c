#include "build-db/catalog/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "build-db/catalog/pages.h"
#include "build-db/catalog/publish.h"
#include "build-db/catalog/retired.h"
#include "common/files.h"
#include "common/package_version.h"
#include "query/lib/catalog.h"
#include "schema/catalog.h"

/* The database may share its folder with the user's own files, and this is a name that none of them has. */
#define WORK_FOLDER "symdb-work"

__asm__(".pushsection .rodata\n"
	"catalog_schema: .incbin \"schema/catalog.sql\"\n"
	".byte 0\n"
	"catalog_from_1: .incbin \"schema/catalog_from_1.sql\"\n"
	".byte 0\n"
	"search_files_schema: .incbin \"schema/search_files.sql\"\n"
	".byte 0\n"
	".popsection");
extern const char catalog_schema[], catalog_from_1[], search_files_schema[];

/* The draft is a file, with a small cache, because memory that the writer holds slows every fork(). */
static const char draft_settings[] = "PRAGMA journal_mode = OFF;"
				     "PRAGMA synchronous = OFF;"
				     "PRAGMA locking_mode = EXCLUSIVE;"
				     "PRAGMA cache_size = -8192;"
				     "PRAGMA temp_store = MEMORY;"
				     "PRAGMA page_size = 4096;";

/* These tables stand beside the catalog for one command, and are never published. */
static const char run_tables[] =
	/* The objects that the command has met, and their releases. */
	"CREATE TEMP TABLE touched(id TEXT PRIMARY KEY, old_file TEXT, was_rewritten INT) WITHOUT ROWID;"
	"CREATE TEMP TABLE touched_release(release TEXT PRIMARY KEY) WITHOUT ROWID;"
	/* The files that it has come upon, and the inputs that it leaves unread. */
	"CREATE TEMP TABLE walked(path TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE kept(path TEXT PRIMARY KEY) WITHOUT ROWID;"
	/* The folders that have new indexes, and the indexes to delete once the catalog is published. */
	"CREATE TEMP TABLE unsynced(folder TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE retired(file TEXT PRIMARY KEY) WITHOUT ROWID;"
	/* The objects to remove or export. */
	"CREATE TEMP TABLE selected(id TEXT PRIMARY KEY) WITHOUT ROWID;";

static bool exists(const char *folder, const char *name)
{
	auto_free char *path = must_format("%s/%s", folder, name);

	/* What cannot be examined just now may be there, and must not be written over. */
	return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

bool has_unfinished_writer(const char *folder)
{
	return exists(folder, WORK_FOLDER);
}

/* Index files without a catalog are a database too: they may be all that is left. */
static bool holds_database(const char *folder)
{
	return exists(folder, CATALOG_FILE) || exists(folder, OBJECTS_FOLDER);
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
	auto_statement sqlite3_stmt *check = NULL;
	int status = sqlite3_prepare_v2(catalog, "PRAGMA integrity_check(1)", -1, &check, NULL) ?: sqlite3_step(check);

	if (status != SQLITE_ROW)
		return status;
	return equal(or_empty(sql_text(check, 0)), "ok") ? SQLITE_OK : SQLITE_CORRUPT;
}

static int collate_versions(void *context, int a_length, const void *a, int b_length, const void *b)
{
	auto_free char *left = must_copy_part(a, (size_t)a_length);
	auto_free char *right = must_copy_part(b, (size_t)b_length);

	(void)context;
	return compare_package_versions(left, right);
}

/* No table or view may use it, since other programs read them too. */
static void define_version_order(struct sql *sql)
{
	if (sqlite3_create_collation(sql->handle, "package_version", SQLITE_UTF8, NULL, collate_versions) != SQLITE_OK)
		out_of_memory();
}

/* Brings a private copy of the catalog, or an empty one, to the present format. */
static void update_schema(struct sql *sql)
{
	int64_t format = sql_run(sql, "PRAGMA user_version");

	define_version_order(sql);
	if (format < CATALOG_VERSION)
		sql_script(sql, format ? catalog_from_1 : catalog_schema);
	if (!sql_run(sql, "SELECT 1 FROM sqlite_schema WHERE name = 'unfiltered'"))
		sql_script(sql, search_files_schema);
}

static bool open_published(struct store *store)
{
	struct symq_database database = { .folder = store->folder };
	enum catalog_state state = catalog_open(&database);

	store->sql.handle = database.catalog;
	store->identity = database.identity;
	store->is_damaged = state == CATALOG_DAMAGED;
	if (state != CATALOG_OPEN)
		return false;
	sqlite3_db_config(database.catalog, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
	sql_script(&store->sql, "PRAGMA temp_store = MEMORY");
	define_version_order(&store->sql);

	int status = read_catalog_seal(database.catalog, &store->is_edited)
			     ?: (store->is_edited ? check_structure : check_catalog_pages)(database.catalog);

	if (status == SQLITE_OK)
		return true;
	catalog_failed(&database, status);
	store->is_damaged = !error_number();
	return false;
}

/* Moves the store from the published catalog, if it has that open, to a copy that it can change. */
static bool open_draft(struct store *store)
{
	auto_free char *path = must_format("%s%s/draft.sqlite", *store->scratch == '/' ? "" : "./", store->scratch);
	struct sql *sql = &store->sql;
	int reserved = CATALOG_CHECKSUM_SIZE;

	if (sql->handle && !copy_catalog_pages(sql->handle, path, false))
		return false;
	sql_close(sql);
	/* SQLite would open it read-only after one failure, and then blame that. */
	if (sqlite3_open_v2(path, &sql->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, LOCKLESS_VFS) !=
		    SQLITE_OK ||
	    sqlite3_db_readonly(sql->handle, "main"))
		return fail_errno("cannot write %s", path);
	sql_script(sql, draft_settings);
	sqlite3_file_control(sql->handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
	sql_script(sql, "BEGIN");
	update_schema(sql);
	/* This gives the pages their size and their room for a checksum again. */
	if (store->is_edited)
		sql_script(sql, "COMMIT; VACUUM; BEGIN");
	sql_script(sql, run_tables);
	return true;
}

static bool open_for_trial(struct store *store)
{
	struct sql copy = { 0 };

	if (holds_database(store->folder) && !open_published(store))
		return false;
	if (sqlite3_open(":memory:", &copy.handle) != SQLITE_OK)
		out_of_memory();

	sqlite3_backup *backup =
		store->sql.handle ? sqlite3_backup_init(copy.handle, "main", store->sql.handle, "main") : NULL;

	if (backup)
		sqlite3_backup_step(backup, -1);

	int status = sqlite3_backup_finish(backup);

	sql_close(&store->sql);
	store->sql = copy;
	if (status != SQLITE_OK)
		return fail("%s: cannot copy the catalog: %s", store->folder, sqlite3_errstr(status));
	update_schema(&store->sql);
	return true;
}

static bool claim_work_folder(struct store *store)
{
	auto_free char *path = must_format("%s/" WORK_FOLDER, store->folder);
	struct stat status;

	store->may_have_unlisted = store->has_retired_list = lstat(path, &status) == 0;
	if (store->may_have_unlisted && !S_ISDIR(status.st_mode))
		return fail("%s is not a folder, so symdb did not make it; move it away", path);
	store->work = must_copy(path);
	store->scratch = must_format("%s/tmp", path);
	empty_folder(store->scratch);
	return make_folder(store->scratch);
}

static bool open_for_writing(struct store *store, enum store_mode mode)
{
	CLEANUP(string_list_free) string_list undeleted = { 0 };

	if (!make_folder(store->folder) || !take_lock(store))
		return false;

	bool is_new = !holds_database(store->folder);

	if ((!is_new && mode != STORE_REBUILD && !open_published(store)) || !claim_work_folder(store))
		return false;
	/* This comes before the draft, since a full disk may be why the last writer stopped. */
	if ((store->has_retired_list && !resume_deletion(store, &undeleted)) || !open_draft(store))
		return false;
	vector_each (file, &undeleted)
		retire_index(store, *file);
	/* A new catalog is published at once, so that index files are never there without one. */
	return !is_new || publish_progress(store);
}

bool store_open(const char *folder, enum store_mode mode, struct store *store)
{
	*store = (struct store){ .folder = must_copy(folder), .lock = -1 };
	if (mode == STORE_READ || mode == STORE_TRIAL || (mode != STORE_CREATE && !holds_database(folder))) {
		if (!(mode == STORE_TRIAL ? open_for_trial : open_published)(store))
			return false;
		sql_script(&store->sql, run_tables);
	} else if (!open_for_writing(store, mode)) {
		return false;
	}
	store->now = time(NULL);
	store->run = sql_run(&store->sql, "SELECT ifnull(max(number), 0) + 1 FROM run");
	/* Only the last run counts, so that a clock that was once far ahead does not hold for ever. */
	store->seen = sql_run(&store->sql, "SELECT max(?, ifnull((SELECT started FROM run WHERE number = ?), 0))",
			      store->now, store->run - 1);
	return true;
}

bool store_follow_writer(struct store *store)
{
	struct store latest = { 0 };

	if (catalog_identity(store->folder) == store->identity || !store_open(store->folder, STORE_READ, &latest)) {
		store_close(&latest);
		return false;
	}
	store_close(store);
	*store = latest;
	return true;
}

void store_close(struct store *store)
{
	sql_close(&store->sql);
	if (store->work)
		empty_folder(store->has_retired_list ? store->scratch : store->work);
	if (store->work && !store->may_have_unlisted)
		rmdir(store->work);
	if (store->folder)
		cleanup_descriptor(&store->lock);
	free(store->scratch);
	free(store->work);
	free(store->folder);
	*store = (struct store){ 0 };
}
