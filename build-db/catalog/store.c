#include "build-db/catalog/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <time.h>

#include "common/files.h"
#include "common/hash.h"
#include "query/lib/catalog.h"
#include "schema/catalog.h"

__asm__(".pushsection .rodata\n"
	"catalog_schema: .incbin \"schema/catalog.sql\"\n"
	".byte 0\n"
	".popsection");
extern const char catalog_schema[];

/* What this run has done, beside the catalog and never published. */
static const char run_tables[] =
	"PRAGMA temp_store = MEMORY;"
	"PRAGMA journal_mode = OFF;"
	"CREATE TEMP TABLE touched(id TEXT PRIMARY KEY, old_file TEXT, was_rewritten INT) WITHOUT ROWID;"
	"CREATE TEMP TABLE touched_release(release TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE unsynced(folder TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE retired(file TEXT PRIMARY KEY) WITHOUT ROWID;"
	"CREATE TEMP TABLE doomed(id TEXT PRIMARY KEY) WITHOUT ROWID;";

char *store_index_path(const struct store *store, const char *file)
{
	return must_format("%s/" OBJECTS_FOLDER "/%s", store->folder, file);
}

char *store_write_index(const struct store *store, const char *id, const void *bytes, size_t size)
{
	uint64_t body_size = load_le64((const uint8_t *)bytes + HEADER_BODY_SIZE);
	char *file = must_format("%.2s/%s-%016" PRIx64 ".symq", id, id,
				 hash_bytes((const uint8_t *)bytes + body_size, size - body_size, 0));
	auto_free char *folder = must_format("%s/" OBJECTS_FOLDER "/%.2s", store->folder, id);
	auto_free char *temporary = must_format("%s/%s", store->scratch, base_name(file));
	auto_free char *path = store_index_path(store, file);

	if (make_folder(folder) && publish_file(temporary, path, bytes, size))
		return file;
	free(file);
	return NULL;
}

void store_list_index_files(const struct store *store, string_list *files)
{
	for (unsigned prefix = 0; prefix <= UINT8_MAX; prefix++) {
		auto_free char *path = must_format("%s/" OBJECTS_FOLDER "/%02x", store->folder, prefix);
		DIR *folder = opendir(path);

		for (const struct dirent *entry; folder && (entry = readdir(folder));)
			if (ends_with(entry->d_name, ".symq"))
				vector_push(files, must_format("%02x/%s", prefix, entry->d_name));
		if (folder)
			closedir(folder);
	}
}

static void remove_index_file(const struct store *store, const char *file)
{
	auto_free char *path = store_index_path(store, file);

	/* The name may come from a damaged catalog. */
	if (!strstr(file, "..") && ends_with(file, ".symq"))
		unlink(path);
}

bool store_names_file(struct store *store, const char *file)
{
	return sql_run(&store->sql, "SELECT 1 FROM object WHERE id = substr(?1, 4, instr(?1, '-') - 4) AND file = ?1",
		       "s", file);
}

static void remove_litter(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	store_list_index_files(store, &files);
	vector_each (file, &files)
		if (!store_names_file(store, *file))
			remove_index_file(store, *file);
}

static bool sync_new_indexes(struct store *store)
{
	bool done = true;

	sql_each(row, &store->sql, "SELECT folder FROM unsynced UNION SELECT '' FROM unsynced", "")
	{
		auto_free char *folder = store_index_path(store, sql_text(row, 0));

		done = done && sync_path(folder);
	}
	return done;
}

bool store_publish(struct store *store)
{
	auto_free char *temporary = must_format("%s/" CATALOG_FILE, store->scratch);
	auto_free char *path = must_format("%s/" CATALOG_FILE, store->folder);
	sqlite3_int64 size;
	unsigned char *bytes = sqlite3_serialize(store->sql.handle, "main", &size, 0);

	if (!bytes)
		out_of_memory();
	store->is_unpublished = !sync_new_indexes(store) || !publish_file(temporary, path, bytes, (size_t)size) ||
				!sync_path(store->folder);
	sqlite3_free(bytes);
	if (store->is_unpublished)
		return false;
	sql_each(row, &store->sql, "SELECT file FROM retired",
		 "") if (!store_names_file(store, or_empty(sql_text(row, 0))))
		remove_index_file(store, sql_text(row, 0));
	sql_script(&store->sql, "DELETE FROM retired; DELETE FROM unsynced");
	return true;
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

static bool is_sound(struct symq_database *database)
{
	sqlite3_stmt *check;
	bool sound =
		sqlite3_prepare_v2(database->catalog, "PRAGMA integrity_check(1)", -1, &check, NULL) == SQLITE_OK &&
		sqlite3_step(check) == SQLITE_ROW;

	if (!sound)
		catalog_failed(database);
	else if (!equal(or_empty(sql_text(check, 0)), "ok"))
		sound = fail("%s/" CATALOG_FILE
			     ": damaged catalog (%s); `symdb rebuild` makes a new one from the index files",
			     database->folder, sql_text(check, 0));
	sqlite3_finalize(check);
	return sound;
}

static bool load_catalog(struct store *store)
{
	struct symq_database *published = symq_database_open(store->folder);
	bool done = published && is_sound(published);

	if (done) {
		sqlite3_backup *backup = sqlite3_backup_init(store->sql.handle, "main", published->catalog, "main");

		sqlite3_backup_step(backup, -1);
		done = (backup && sqlite3_backup_finish(backup) == SQLITE_OK) || catalog_failed(published);
	}
	symq_database_close(published);
	return done;
}

static bool exists(const struct store *store, const char *name)
{
	auto_free char *path = must_format("%s/%s", store->folder, name);

	return access(path, F_OK) == 0;
}

static bool start_scratch(struct store *store)
{
	store->has_litter = exists(store, "tmp");
	store->scratch = must_format("%s/tmp", store->folder);
	empty_folder(store->scratch);
	return make_folder(store->scratch);
}

bool store_open(const char *folder, enum store_mode mode, struct store *store)
{
	*store = (struct store){ .folder = must_copy(folder), .lock = -1, .is_unpublished = true };
	if (sqlite3_open(":memory:", &store->sql.handle) != SQLITE_OK)
		out_of_memory();
	if (mode == STORE_CREATE && !make_folder(folder))
		return false;
	if (mode != STORE_CREATE && !exists(store, CATALOG_FILE) && !exists(store, OBJECTS_FOLDER))
		return load_catalog(store);
	if (mode != STORE_READ && !take_lock(store))
		return false;

	/* Index files without a catalog are not litter: they may be all that is left. */
	bool is_new = mode == STORE_CREATE && !exists(store, CATALOG_FILE) && !exists(store, OBJECTS_FOLDER);

	if (is_new || mode == STORE_REBUILD)
		sql_script(&store->sql, catalog_schema);
	else if (!load_catalog(store))
		return false;
	sql_script(&store->sql, run_tables);
	store->now = time(NULL);
	store->run = sql_run(&store->sql, "SELECT ifnull(max(number), 0) + 1 FROM run", "");
	if (mode == STORE_READ)
		return true;
	if (!start_scratch(store) || (is_new && !store_publish(store)))
		return false;
	/* At once, since a full disk may be why the last writer stopped. */
	if (store->has_litter && mode != STORE_REBUILD)
		remove_litter(store);
	store->has_litter = false;
	store->is_unpublished = mode == STORE_REBUILD;
	return true;
}

void store_close(struct store *store)
{
	if (store->scratch) {
		if (store->has_litter && !store->is_unpublished)
			remove_litter(store);
		empty_folder(store->scratch);
		if (!store->is_unpublished)
			rmdir(store->scratch);
	}
	sql_close(&store->sql);
	if (store->folder)
		cleanup_descriptor(&store->lock);
	free(store->scratch);
	free(store->folder);
	*store = (struct store){ 0 };
}
