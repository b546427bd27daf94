/* symdb merge and symdb rebuild: both take in index files that are already made. */
#include "build-db/assemble/assemble.h"
#include "build-db/catalog/import.h"
#include "build-db/catalog/index_files.h"
#include "build-db/catalog/kernels.h"
#include "build-db/catalog/objects.h"
#include "build-db/commands/commands.h"
#include "query/lib/catalog.h"

static char *write_combined(struct store *store, const struct symq_index *first, const struct symq_index *second)
{
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	if (!assemble_index(&assembly, first) || !assemble_index(&assembly, second) ||
	    !finish_assembly(&assembly, &bytes))
		return NULL;
	return write_index_file(store, first->strings[OBJECT_ID], bytes.items, bytes.count);
}

/* Takes in an index of `origin`, which may be the store itself. */
static bool take_in(struct store *store, const struct store *origin, const char *file)
{
	auto_index struct symq_index *index = open_verified_index(origin, file);

	if (!index)
		return false;

	const char *id = index->strings[OBJECT_ID];
	auto_free char *own_file = object_file(store, id);
	auto_index struct symq_index *own = own_file ? open_verified_index(store, own_file) : NULL;
	auto_free char *result = NULL;

	if (own_file && !own)
		note_lost_index(store, id);
	if (own && !equal(own_file, file))
		result = write_combined(store, own, index);
	else if (own || origin == store)
		result = must_copy(file);
	else
		result = write_index_file(store, id, index->map, index->map_size);
	if (result && origin == store)
		sql_run(&store->sql, "INSERT OR IGNORE INTO retired VALUES (?)", "s", file);
	return result && record_object(store, result);
}

static void count_failure(struct tally *tally)
{
	say("%s", error_message());
	tally->failed++;
}

static int finish(const struct invocation *invocation, struct store *store, struct tally *tally)
{
	/* An object whose history is lost starts a new one. */
	sql_run(&store->sql,
		"UPDATE object SET last_seen = ? WHERE id IN (SELECT id FROM touched) AND last_seen IS NULL", "i",
		store->now);
	link_kernels(store, true);
	count_objects(store, tally);
	return store_publish(store) ? print_tally(tally, invocation->add.json) : cannot_run();
}

static void merge_database(struct store *store, const char *folder, struct tally *tally)
{
	auto_store struct store other = { 0 };
	CLEANUP(string_list_free) string_list taken = { 0 };

	if (!store_open(folder, STORE_READ, &other)) {
		count_failure(tally);
		return;
	}
	sql_each (row, &other.sql, "SELECT id, file FROM object WHERE id = substr(file, 4, length(id))", "")
		if (take_in(store, &other, sql_text(row, 1)))
			vector_push(&taken, must_copy(sql_text(row, 0)));
		else
			count_failure(tally);
	import_catalog(store, other.sql.handle, &taken);
}

int merge_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	struct tally tally = { 0 };

	if (!store_open(invocation->folder, STORE_CREATE, &store))
		return cannot_run();
	for (size_t i = 0; i < invocation->argument_count; i++)
		merge_database(&store, invocation->arguments[i], &tally);
	return finish(invocation, &store, &tally);
}

/* Returns whether the old catalog could give all that it knew. */
static bool salvage(struct store *store, sqlite3 *old)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	sql_collect(sql_query(&store->sql, "SELECT id FROM object", ""), &ids);
	import_runs(store, old);
	return import_catalog(store, old, &ids);
}

static int rebuild(const struct invocation *invocation, struct store *store, sqlite3 *old)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	struct tally tally = { 0 };

	list_index_files(store->folder, &files);
	vector_each (file, &files)
		if (!take_in(store, store, *file))
			count_failure(&tally);
	if (!old || !salvage(store, old))
		say("some records of where objects came from are lost; `symdb add` of the same paths brings them back");
	return finish(invocation, store, &tally);
}

int rebuild_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!store_open(invocation->folder, STORE_REBUILD, &store))
		return cannot_run();

	struct symq_database old = { .folder = store.folder };
	enum catalog_state state = catalog_open(&old);
	int status = state == CATALOG_UNUSABLE
			     ? cannot_run()
			     : rebuild(invocation, &store, state == CATALOG_OPEN ? old.catalog : NULL);

	sqlite3_close(old.catalog);
	return status;
}
