/* symdb merge and symdb export: both copy objects out of a database that may be in use. */
#include "build-db/catalog/import.h"
#include "build-db/catalog/index_files.h"
#include "build-db/catalog/objects.h"
#include "build-db/commands/commands.h"
#include "build-db/commands/crashes.h"
#include "build-db/commands/intake.h"

struct copied_object {
	char *file;  /* the other database's index that was taken in; NULL if none was */
	char *error; /* why not */
};

/* Returns false if a writer has replaced or removed the index. The other store then has that writer's catalog. */
static bool copy_object(struct store *store, struct store *other, const char *id, struct copied_object *copied)
{
	auto_free char *file = object_file(other, id);

	if (file && copied->file && equal(file, copied->file))
		return true;
	free(copied->file);
	free(copied->error);
	*copied = (struct copied_object){ 0 };
	if (!file)
		return true;
	if (take_in(store, other, file)) {
		copied->file = must_copy(file);
		return true;
	}
	copied->error = must_copy(error_message());
	return error_number() != ENOENT || !store_follow_writer(other);
}

/*
 * Copies the objects `ids`, and adds those that it got to `taken`. Their indexes are in the end all those of one
 * catalog, the one that `other` then has, so that its records fit them.
 */
static void copy_objects(struct store *store, struct store *other, const string_list *ids, string_list *taken,
			 struct tally *tally)
{
	auto_free struct copied_object *copies = must_allocate(ids->count + 1, sizeof(*copies));

	for (size_t i = 0; i < ids->count;)
		i = copy_object(store, other, ids->items[i], &copies[i]) ? i + 1 : 0;
	for (size_t i = 0; i < ids->count; i++) {
		if (copies[i].file)
			vector_push(taken, must_copy(ids->items[i]));
		if (copies[i].error)
			count_failure(tally, copies[i].error);
		free(copies[i].file);
		free(copies[i].error);
	}
}

/* The other database may be deleted next. While a writer is at work there, such a file may be one that it retired. */
static void copy_unlisted(struct store *store, struct store *other, struct tally *tally)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	if (!find_unlisted_indexes(other, &files))
		count_failure(tally, error_message());
	if (has_unfinished_writer(other->folder) || catalog_identity(other->folder) != other->identity)
		return;
	vector_each (file, &files)
		if (!take_in(store, other, *file) && error_number() != ENOENT)
			count_failure(tally, error_message());
}

static void merge_database(struct store *store, const char *folder, struct tally *tally)
{
	auto_store struct store other = { 0 };
	CLEANUP(string_list_free) string_list ids = { 0 };
	CLEANUP(string_list_free) string_list taken = { 0 };

	if (!store_open(folder, STORE_READ, &other)) {
		count_failure(tally, error_message());
		return;
	}
	copy_unlisted(store, &other, tally);
	list_object_ids(&other, false, &ids);
	copy_objects(store, &other, &ids, &taken, tally);

	struct symq_database records = database_of(&other);

	if (!import_catalog(store, &records, &taken))
		count_failure(tally, error_message());
}

int merge_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	struct tally tally = { 0 };

	if (!open_for_command(invocation->folder, STORE_CREATE, &store))
		return cannot_run();
	for (size_t i = 0; i < invocation->argument_count; i++)
		merge_database(&store, invocation->arguments[i], &tally);
	return finish_intake(invocation, &store, &tally);
}

int export_command(const struct invocation *invocation)
{
	auto_store struct store source = { 0 };
	auto_store struct store store = { 0 };
	CLEANUP(string_list_free) string_list ids = { 0 };
	CLEANUP(string_list_free) string_list taken = { 0 };
	struct tally tally = { 0 };

	if (!store_open(invocation->folder, STORE_READ, &source) || !select_for_export(invocation, &source, &tally))
		return cannot_run();
	list_object_ids(&source, true, &ids);
	if (!ids.count)
		return print_tally(&tally, invocation->json);
	if (!open_for_command(invocation->destination, STORE_CREATE, &store))
		return cannot_run();
	copy_objects(&store, &source, &ids, &taken, &tally);

	struct symq_database records = database_of(&source);

	if (!import_objects(&store, &records, &taken))
		count_failure(&tally, error_message());
	return finish_intake(invocation, &store, &tally);
}
