/* symdb rebuild. What cannot be read just now stops it, since the new catalog would lack that for good. */
#include "build-db/catalog/import.h"
#include "build-db/catalog/index_files.h"
#include "build-db/commands/commands.h"
#include "build-db/commands/intake.h"

static int give_up(void)
{
	say("%s; the catalog is left as it was. Try again, or move the file out of the database to rebuild without it",
	    error_message());
	return EXIT_CANNOT_RUN;
}

/* `old` is NULL if the old catalog cannot be opened. */
static int rebuild(const struct invocation *invocation, struct store *store, const struct symq_database *old)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	struct tally tally = { 0 };

	if (!find_unlisted_indexes(store, &files))
		return give_up();
	vector_each (file, &files) {
		if (!is_unlisted(store, *file) || take_in(store, store, *file))
			continue;
		if (is_error_transient())
			return give_up();
		count_failure(&tally, error_message());
	}
	if (!old || !import_replaced_catalog(store, old)) {
		if (old && is_error_transient())
			return give_up();
		say("some records of where objects came from are lost; `symdb add` of the same paths brings them back");
	}
	return finish_intake(invocation, store, &tally);
}

int rebuild_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!store_open(invocation->folder, STORE_REBUILD, &store))
		return cannot_run();

	struct symq_database old = { .folder = store.folder };
	enum catalog_state state = catalog_open(&old);
	int status = state == CATALOG_UNUSABLE ? cannot_run()
					       : rebuild(invocation, &store, state == CATALOG_OPEN ? &old : NULL);

	sqlite3_close(old.catalog);
	return status;
}
