/* symdb remove and symdb prune */
#include "build-db/catalog/objects.h"
#include "build-db/run/commands.h"
#include "common/elf_file.h"
#include "query/lib/catalog.h"

#define SECONDS_PER_DAY 86400
#define MAX_LISTED 10

static bool open_for_removal(const struct invocation *invocation, struct store *store)
{
	return store_open(invocation->folder, invocation->dry_run ? STORE_READ : STORE_EDIT, store);
}

static int carry_out(const struct invocation *invocation, struct store *store)
{
	auto_text text report = { 0 };
	size_t count = 0;

	sql_each(row, &store->sql,
		 "SELECT id || '  ' || name || ifnull(' ' || release, '') FROM object WHERE id IN doomed ORDER BY name",
		 "")
	{
		put_printable(&report, or_empty(sql_text(row, 0)));
		put_char(&report, '\n');
		count++;
	}
	put_format(&report, "%zu objects %s\n", count, invocation->dry_run ? "would be removed" : "removed");
	if (!invocation->dry_run) {
		remove_doomed_objects(store);
		sql_script(&store->sql, "VACUUM");
		if (!store_publish(store))
			return cannot_run();
	}
	text_flush(&report);
	return EXIT_DONE;
}

static bool find_named(struct store *store, const char *name, struct catalog_entries *found)
{
	struct symq_database database = { store->sql.handle, store->folder };
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	char id[MAX_ID_LENGTH + 1];

	if (strchr(name, '/')) {
		if (!elf_file_open(name, &file))
			return fail_within("%s", name);
		elf_file_id(&file, id);
		name = id;
	}
	return catalog_find_kernels(&database, name, found) &&
	       (found->count || catalog_find_objects(&database, name, found));
}

static bool doom(struct store *store, const char *name)
{
	auto_entries struct catalog_entries found = { 0 };
	auto_text text ids = { 0 };

	if (!find_named(store, name, &found))
		return false;
	if (!found.count)
		return fail("%s: no such object or kernel; `symdb list` shows them", name);
	for (size_t i = 0; i < min_u64(found.count, MAX_LISTED); i++)
		put_format(&ids, " %s", found.items[i].id);
	if (found.count > 1)
		return fail("%s: %zu objects fit; name each by its ID:%s", name, found.count, text_string(&ids));
	sql_run(&store->sql, "INSERT OR IGNORE INTO doomed VALUES (?)", "s", found.items->id);
	return true;
}

int remove_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	int status = EXIT_DONE;

	if (!open_for_removal(invocation, &store))
		return cannot_run();
	for (size_t i = 0; i < invocation->argument_count; i++)
		if (!doom(&store, invocation->arguments[i])) {
			say("%s", error_message());
			status = EXIT_SOME_FAILED;
		}
	/* A kernel takes its modules along, but not those that another kernel has too. A list of names owns none. */
	sql_script(&store.sql, "INSERT OR IGNORE INTO doomed SELECT module FROM member m JOIN object ON id = kernel"
			       " WHERE kernel IN doomed AND flags & 16 = 0 AND NOT EXISTS (SELECT 1 FROM member JOIN "
			       "object ON id = kernel"
			       " WHERE module = m.module AND kernel NOT IN doomed AND flags & 16 = 0)");
	return carry_out(invocation, &store) ?: status;
}

int prune_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!open_for_removal(invocation, &store))
		return cannot_run();

	int64_t cutoff = store.now - invocation->keep_days * SECONDS_PER_DAY;

	sql_run(&store.sql, "INSERT INTO doomed SELECT id FROM object WHERE last_seen <= ?", "i", cutoff);
	sql_run(&store.sql, "DELETE FROM input WHERE last_seen <= ?", "i", cutoff);
	sql_script(&store.sql, "DELETE FROM failure WHERE path NOT IN (SELECT path FROM input);"
			       "DELETE FROM dwz WHERE path NOT IN (SELECT path FROM input)");
	return carry_out(invocation, &store);
}
