/* Opening a database, and the indexes in it. */
#include <limits.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "common/shell.h"
#include "query/lib/catalog.h"
#include "query/lib/catalog_pages.h"
#include "schema/catalog.h"

#define SYSTEM_DATABASE "/var/lib/symq"
#define MAX_REOPENINGS 8

char *default_database_folder(bool for_reading)
{
	const char *chosen = or_empty(getenv("SYMQ_DB"));
	const char *data = or_empty(getenv("XDG_DATA_HOME"));
	char own[PATH_MAX];

	snprintf(own, sizeof(own), *data ? "%s/symq" : "%s/.local/share/symq", *data ? data : or_empty(getenv("HOME")));
	if (!*chosen)
		chosen = for_reading && access(own, F_OK) != 0 && access(SYSTEM_DATABASE, F_OK) == 0 ? SYSTEM_DATABASE
												     : own;

	char *folder = strdup(chosen);

	if (!folder)
		error_set(errno, "%s", chosen);
	return folder;
}

static bool catalog_damaged(const struct symq_database *database, const char *how)
{
	return fail("%s/" CATALOG_FILE ": damaged catalog (%s); `symdb rebuild` makes a new one from the index files",
		    database->folder, how);
}

bool catalog_failed(const struct symq_database *database, int status)
{
	int kind = status & UINT8_MAX;

	if (kind != SQLITE_IOERR && kind != SQLITE_NOMEM && kind != SQLITE_CANTOPEN)
		return catalog_damaged(database, sqlite3_errstr(status));
	error_set(kind == SQLITE_NOMEM ? ENOMEM : sqlite3_system_errno(database->catalog) ?: EIO,
		  "%s/" CATALOG_FILE ": cannot read the catalog", database->folder);
	return false;
}

uint64_t catalog_identity(const char *folder)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/" CATALOG_FILE, folder);
	if (stat(path, &status) != 0)
		return 0;

	/* None of these changes when the file is renamed into place. */
	int64_t facts[] = { (int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec };

	return hash_bytes(facts, sizeof(facts), 0);
}

bool catalog_is_replaced(const struct symq_database *database)
{
	uint64_t identity = catalog_identity(database->folder);

	return identity && identity != database->identity;
}

static bool read_pragma(const struct symq_database *database, const char *pragma, int *value)
{
	auto_statement sqlite3_stmt *statement = NULL;
	int status = sqlite3_prepare_v2(database->catalog, pragma, -1, &statement, NULL) ?: sqlite3_step(statement);

	*value = status == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	return status == SQLITE_ROW || catalog_failed(database, status);
}

static enum catalog_state report_unopened(const struct symq_database *database, const char *path)
{
	int cause = sqlite3_system_errno(database->catalog);
	char objects[PATH_MAX];

	snprintf(objects, sizeof(objects), "%s/" OBJECTS_FOLDER, database->folder);
	if (cause == ENOENT && access(objects, F_OK) == 0) {
		error_set(0, "%s is missing; `symdb rebuild` makes a new catalog from the index files", path);
		return CATALOG_DAMAGED;
	}
	if (cause == ENOENT)
		error_set(0, "no database in %s yet; `symdb add PATH...` creates one, or name another folder",
			  database->folder);
	else
		error_set(cause, "%s: cannot open the catalog", path);
	return CATALOG_UNUSABLE;
}

static enum catalog_state report_unread(const struct symq_database *database, const char *path)
{
	if (!catalog_is_in_wal_mode(database->catalog))
		return error_number() ? CATALOG_UNUSABLE : CATALOG_DAMAGED;
	error_set(0,
		  "%s: another program has switched the catalog to WAL mode, which readers without write access cannot "
		  "use; `sqlite3 %s 'PRAGMA journal_mode = DELETE'` switches it back",
		  path, shell_word(path).text);
	return CATALOG_UNUSABLE;
}

/* An empty file is a lost catalog. One with content is another program's, and must not be rebuilt over. */
static enum catalog_state report_unmarked(const struct symq_database *database, const char *path)
{
	int page_count;

	if (!read_pragma(database, "PRAGMA page_count", &page_count))
		return report_unread(database, path);
	if (!page_count) {
		catalog_damaged(database, "it is empty");
		return CATALOG_DAMAGED;
	}
	error_set(0, "%s is an SQLite database, but is not marked as symq's; move it away, or name another folder",
		  path);
	return CATALOG_UNUSABLE;
}

enum catalog_state catalog_open(struct symq_database *database)
{
	char path[PATH_MAX];
	int application;
	int version;

	/* "./" keeps a folder named "file:..." from being read as a URI. */
	snprintf(path, sizeof(path), "%s%s/" CATALOG_FILE, starts_with(database->folder, "file:") ? "./" : "",
		 database->folder);
	database->identity = catalog_identity(database->folder);
	/* A published catalog never changes, so no locks are taken, and no writer can make a reader wait. */
	if (sqlite3_open_v2(path, &database->catalog, SQLITE_OPEN_READONLY | SQLITE_OPEN_FULLMUTEX, checking_vfs()) !=
	    SQLITE_OK)
		return report_unopened(database, path);
	sqlite3_db_config(database->catalog, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(database->catalog, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_exec(database->catalog, "BEGIN", NULL, NULL, NULL);
	if (!read_pragma(database, "PRAGMA application_id", &application) ||
	    !read_pragma(database, "PRAGMA user_version", &version))
		return report_unread(database, path);
	if (application != CATALOG_APPLICATION_ID || version <= 0)
		return report_unmarked(database, path);
	if (version <= CATALOG_VERSION)
		return CATALOG_OPEN;
	error_set(0, "%s: catalog format %d is newer than this program's %d; upgrade symq", path, version,
		  CATALOG_VERSION);
	return CATALOG_UNUSABLE;
}

struct symq_database *symq_database_open(const char *folder)
{
	struct symq_database *database = calloc(1, sizeof(*database));

	if (!database || !(database->folder = folder ? strdup(folder) : default_database_folder(true)))
		error_set(errno, "cannot open the database");
	else if (catalog_open(database) == CATALOG_OPEN)
		return database;
	symq_database_close(database);
	return NULL;
}

void symq_database_close(struct symq_database *database)
{
	if (!database)
		return;
	sqlite3_close(database->catalog);
	free(database->folder);
	free(database);
}

static struct symq_index *open_entry(const struct symq_database *database, const struct catalog_entry *entry)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" OBJECTS_FOLDER "/%s", database->folder, entry->file);

	struct symq_index *index = symq_index_open(path);

	if (!index || equal(index_text(index, OBJECT_ID), entry->id))
		return index;
	index_report_damage(index, "it is another object's");
	symq_index_close(index);
	return NULL;
}

static bool find_in_latest_catalog(const struct symq_database *database, const struct catalog_entry *entry,
				   struct catalog_entries *found)
{
	struct symq_database latest = { .folder = database->folder };
	bool done = catalog_open(&latest) == CATALOG_OPEN &&
		    catalog_search(&latest, WITH_ID, (struct catalog_key){ .text = entry->id }, found);

	sqlite3_close(latest.catalog);
	return done && (found->count ||
			fail("%s (%s) has just been removed from %s", entry->name, entry->id, database->folder));
}

struct symq_index *catalog_open_index(const struct symq_database *database, const struct catalog_entry *entry)
{
	struct symq_index *index = open_entry(database, entry);

	for (int tries = 0; !index && error_number() == ENOENT; tries++) {
		auto_entries struct catalog_entries found = { 0 };

		if (!find_in_latest_catalog(database, entry, &found))
			return NULL;
		if (tries < MAX_REOPENINGS)
			index = open_entry(database, found.items);
		else
			error_set(0,
				  "%s/" OBJECTS_FOLDER
				  "/%s: the index is missing; `symdb add` of its source makes it again",
				  database->folder, found.items->file);
	}
	return index;
}

static bool find_entries(const struct symq_database *database, const char *object, const char *kernel,
			 struct catalog_entries *found)
{
	if (!kernel)
		return object ? catalog_find_objects(database, object, found)
			      : fail("neither an object nor a kernel was named");
	if (object && !equal(object, "vmlinux"))
		return catalog_find_modules(database, kernel, object, found);
	return catalog_find_kernels(database, kernel, found);
}

enum symq_status symq_database_find(struct symq_database *database, const char *object, const char *kernel,
				    struct symq_index **index)
{
	auto_entries struct catalog_entries found = { 0 };

	*index = NULL;
	if (!find_entries(database, object, kernel, &found) && found.count < 2)
		return SYMQ_ERROR;
	if (found.count != 1) {
		error_set(0, "%s: %zu objects in %s fit", object ? object : kernel, found.count, database->folder);
		return found.count ? SYMQ_AMBIGUOUS : SYMQ_ABSENT;
	}
	*index = catalog_open_index(database, found.items);
	return *index ? SYMQ_FOUND : SYMQ_ERROR;
}
