#include "build-db/commands/intake.h"

#include "build-db/assemble/assemble.h"
#include "build-db/catalog/kernels.h"
#include "build-db/catalog/objects.h"
#include "build-db/catalog/publish.h"
#include "build-db/catalog/retired.h"

static char *write_joined(struct store *store, const struct symq_index *first, const struct symq_index *second,
			  bool replaces_second)
{
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	assembly.is_read_again = replaces_second;
	if (!assemble_index(&assembly, first) || !assemble_index(&assembly, second) ||
	    !finish_assembly(&assembly, &bytes))
		return NULL;
	return write_draft_index(store, index_text(first, OBJECT_ID), bytes.items, bytes.count);
}

/* Where both are of the same sources, as in a backup, the later reading replaces the earlier. */
static char *join(struct store *store, const struct symq_index *own, struct store *origin,
		  const struct symq_index *other)
{
	const char *id = index_text(own, OBJECT_ID);

	if (has_later_reading(origin, store, id))
		return write_joined(store, other, own, true);
	return write_joined(store, own, other, has_later_reading(store, origin, id));
}

bool take_in(struct store *store, struct store *origin, const char *file)
{
	auto_index struct symq_index *index = NULL;
	auto_index struct symq_index *own = NULL;

	if (open_stored_index(origin, file, &index) != INDEX_SOUND)
		return false;

	const char *id = index_text(index, OBJECT_ID);
	auto_free char *own_file = object_file(store, id);

	if (own_file) {
		enum index_state state = open_stored_index(store, own_file, &own);

		if (state == INDEX_UNREADABLE)
			return false;
		if (is_index_lost(state))
			note_lost_index(store, id);
	}
	if (own ? equal(own_file, file) : origin == store)
		return record_index(store, file, index);

	auto_free char *draft = own ? join(store, own, origin, index)
				    : write_draft_index(store, id, index_file_bytes(index), index_file_size(index));

	if (!draft || !record_draft_index(store, draft))
		return false;
	if (origin == store && !equal(draft, file))
		retire_index(store, file);
	return true;
}

/* Such an index may be the only copy left: after a file-by-file copy of the database, or a restored catalog. */
static void take_in_unlisted(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	size_t count = 0;

	if (!find_unlisted_indexes(store, &files))
		say("%s", error_message());
	vector_each (file, &files) {
		auto_free char *id = id_of_index_file(*file);

		/* A join may have just made a file of this name. */
		if (is_unlisted(store, *file) && !take_in(store, store, *file)) {
			say("%s (not in the catalog, and left where it is)", error_message());
			continue;
		}
		note_object_seen(store, id);
		count++;
	}
	if (!count)
		return;
	link_kernels(store, LINK_WITHOUT_TREES);
	say("took in %zu index%s that the catalog did not name, left by a stopped writer, a copy or a restored "
	    "catalog; `symdb add` of the same paths brings back the records of their sources",
	    count, count == 1 ? "" : "es");
}

bool open_for_command(const char *folder, enum store_mode mode, struct store *store)
{
	if (!store_open(folder, mode, store))
		return false;
	if (store->work)
		take_in_unlisted(store);
	return true;
}

int finish_intake(const struct invocation *invocation, struct store *store, struct tally *tally)
{
	date_undated_objects(store);
	link_kernels(store, LINK_ALL);
	count_objects(store, tally);
	return publish_result(store) ? print_tally(tally, invocation->json) : cannot_run();
}
