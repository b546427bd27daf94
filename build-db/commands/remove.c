/* symdb remove and symdb prune */
#include "build-db/catalog/inputs.h"
#include "build-db/catalog/publish.h"
#include "build-db/catalog/selection.h"
#include "build-db/catalog/vanished.h"
#include "build-db/commands/commands.h"
#include "build-db/commands/intake.h"
#include "common/error.h"

#define SECONDS_PER_DAY 86400

static bool open_database(const struct invocation *invocation, struct store *store)
{
	return open_for_command(invocation->folder, invocation->dry_run ? STORE_READ : STORE_EDIT, store);
}

static int remove_and_report(const struct invocation *invocation, struct store *store)
{
	CLEANUP(string_list_free) string_list lines = { 0 };
	auto_text text report = { 0 };

	describe_selection(store, &lines);
	if (!invocation->dry_run) {
		forget_vanished_folders(store);
		remove_selection(store);
		if (!publish_result(store))
			return cannot_run();
	}
	vector_each (line, &lines) {
		put_printable(&report, *line);
		put_char(&report, '\n');
	}
	put_format(&report, "objects: %zu %s\n", lines.count, invocation->dry_run ? "would be removed" : "removed");
	text_flush(&report);
	return EXIT_DONE;
}

int remove_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!open_database(invocation, &store))
		return cannot_run();

	int status = select_arguments(invocation, &store, select_only_meaning) ? EXIT_SOME_FAILED : EXIT_DONE;

	select_unshared_modules(&store);
	return remove_and_report(invocation, &store) ?: status;
}

int prune_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };

	if (!open_database(invocation, &store))
		return cannot_run();

	int64_t cutoff = store.now - invocation->keep_days * SECONDS_PER_DAY;

	select_last_seen_by(&store, cutoff);
	if (!invocation->add.force)
		spare_vanished_folders(&store);
	if (!invocation->dry_run)
		forget_inputs_last_seen_by(&store, cutoff);
	return remove_and_report(invocation, &store);
}
