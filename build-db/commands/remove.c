/* symdb remove and symdb prune */
#include "build-db/catalog/inputs.h"
#include "build-db/catalog/kernels.h"
#include "build-db/catalog/objects.h"
#include "build-db/commands/commands.h"
#include "common/elf_file.h"
#include "query/lib/catalog.h"

#define SECONDS_PER_DAY 86400
#define MAX_LISTED 10

static enum store_mode mode_for(const struct invocation *invocation)
{
	return invocation->dry_run ? STORE_READ : STORE_EDIT;
}

/* Removes the objects in the table `doomed`, and lists them. */
static int carry_out(const struct invocation *invocation, struct store *store)
{
	auto_text text report = { 0 };
	size_t count = 0;

	sql_each (
		row, &store->sql,
		"SELECT id || '  ' || name || ifnull(' ' || release, '') FROM object WHERE id IN doomed ORDER BY name",
		"") {
		put_printable(&report, or_empty(sql_text(row, 0)));
		put_char(&report, '\n');
		count++;
	}
	put_format(&report, "objects: %zu %s\n", count, invocation->dry_run ? "would be removed" : "removed");
	if (!invocation->dry_run) {
		remove_doomed_objects(store);
		store_compact(store);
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

	if (!store_open(invocation->folder, mode_for(invocation), &store))
		return cannot_run();
	for (size_t i = 0; i < invocation->argument_count; i++)
		if (!doom(&store, invocation->arguments[i])) {
			say("%s", error_message());
			status = EXIT_SOME_FAILED;
		}
	doom_modules_with_kernels(&store);
	return carry_out(invocation, &store) ?: status;
}

int prune_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!store_open(invocation->folder, mode_for(invocation), &store))
		return cannot_run();

	int64_t cutoff = store.now - invocation->keep_days * SECONDS_PER_DAY;

	sql_run(&store.sql, "INSERT INTO doomed SELECT id FROM object WHERE last_seen <= ?", "i", cutoff);
	if (!invocation->dry_run)
		forget_inputs_last_seen_by(&store, cutoff);
	return carry_out(invocation, &store);
}
