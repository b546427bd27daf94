/* Opening a database, and the indexes in it. */
#include <limits.h>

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

bool catalog_damaged(const struct symq_database *database, const char *how)
{
	return fail("%s/" CATALOG_FILE ": damaged catalog (%s); `symdb rebuild` makes a new one from the index files",
		    database->folder, how ?: sqlite3_errmsg(database->catalog));
}

static bool read_pragma(const struct symq_database *database, const char *pragma, int *value)
{
	sqlite3_stmt *statement;
	bool done = sqlite3_prepare_v2(database->catalog, pragma, -1, &statement, NULL) == SQLITE_OK &&
		    sqlite3_step(statement) == SQLITE_ROW;

	*value = done ? sqlite3_column_int(statement, 0) : catalog_damaged(database, NULL);
	sqlite3_finalize(statement);
	return done;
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
		error_set(0,
			  "no database in %s yet; `symdb add PATH...` creates one, and --db or SYMQ_DB names another",
			  database->folder);
	else
		error_set(cause, "%s: cannot open the catalog", path);
	return CATALOG_UNUSABLE;
}

static bool read_version(const struct symq_database *database, int *version)
{
	int application;

	return (sqlite3_exec(database->catalog, "BEGIN", NULL, NULL, NULL) == SQLITE_OK ||
		catalog_damaged(database, NULL)) &&
	       read_pragma(database, "PRAGMA application_id", &application) &&
	       read_pragma(database, "PRAGMA user_version", version) &&
	       ((application == CATALOG_APPLICATION_ID && *version > 0) ||
		catalog_damaged(database, "it is not marked as symq's"));
}

enum catalog_state catalog_open(struct symq_database *database)
{
	char path[PATH_MAX];
	int version;

	/* "./" keeps a folder named "file:..." from being read as a URI. */
	snprintf(path, sizeof(path), "%s%s/" CATALOG_FILE, starts_with(database->folder, "file:") ? "./" : "",
		 database->folder);
	/* A published catalog never changes, so no locks are taken, and no writer can make a reader wait. */
	if (sqlite3_open_v2(path, &database->catalog, SQLITE_OPEN_READONLY | SQLITE_OPEN_FULLMUTEX, checking_vfs()) !=
	    SQLITE_OK)
		return report_unopened(database, path);
	sqlite3_db_config(database->catalog, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(database->catalog, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	if (!read_version(database, &version))
		return CATALOG_DAMAGED;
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

	if (!index || equal(index->strings[OBJECT_ID], entry->id))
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
		    catalog_search(&latest, WITH_ID_PREFIX, (struct catalog_key){ .text = entry->id }, found);

	sqlite3_close(latest.catalog);
	return done && ((found->count && equal(found->items->id, entry->id)) ||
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
