/* symdb verify. It takes no lock, so a writer may change the database meanwhile. */
#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/catalog/objects.h"
#include "build-db/catalog/search_files.h"
#include "build-db/commands/commands.h"
#include "common/error.h"
#include "schema/catalog.h"

struct verification {
	const char *folder;
	char *catalog_path;
	struct store store;
	size_t problem_count;
};

static void print_line(const char *line)
{
	auto_text text output = { 0 };

	put_printable(&output, line);
	put_char(&output, '\n');
	text_flush(&output);
}

static void report_problem(struct verification *verification)
{
	print_line(error_message());
	verification->problem_count++;
}

/* An index that a writer has replaced or removed is no damage. */
static bool is_sound(struct verification *verification, const char *id)
{
	for (;;) {
		auto_free char *file = object_file(&verification->store, id);
		auto_free char *path = index_file_path(&verification->store, or_empty(file));
		enum index_state state = file ? verify_object(&verification->store, id) : INDEX_SOUND;

		/* The next `add` checks the indexes whose files have been touched. */
		if (state == INDEX_DAMAGED)
			utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
		if (state != INDEX_MISSING)
			return state == INDEX_SOUND;
		if (!store_follow_writer(&verification->store))
			return fail("%s: the index is missing; `symdb add` of its source makes it again", path);
	}
}

static void verify_rows(struct verification *verification)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	if (verification->store.is_edited) {
		error_set(
			0,
			"%s: another program has written to it, so its checksums are void; `symdb rebuild` renews them",
			verification->catalog_path);
		report_problem(verification);
	}
	find_contradictions(&verification->store, &ids);
	vector_each (id, &ids) {
		error_set(0, "%s: its rows for %s contradict each other; `symdb rebuild` makes a new catalog",
			  verification->catalog_path, *id);
		report_problem(verification);
	}
}

static void verify_search(struct verification *verification)
{
	while (!verify_search_files(&verification->store)) {
		error_prefix("%s", verification->folder);
		if (error_number() == ENOENT && store_follow_writer(&verification->store))
			continue;
		error_set(0, "%s; answers are right but slower until `symdb rebuild` makes it again", error_message());
		report_problem(verification);
		return;
	}
}

/* Where no writer explains it, such a file shows that the catalog is older than the index files. */
static void verify_all_are_listed(struct verification *verification)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	if (!find_unlisted_indexes(&verification->store, &files))
		report_problem(verification);
	if (has_unfinished_writer(verification->folder))
		return;
	store_follow_writer(&verification->store);
	vector_each (file, &files) {
		auto_free char *path = index_file_path(&verification->store, *file);

		if (!is_unlisted(&verification->store, *file) || has_unfinished_writer(verification->folder) ||
		    access(path, F_OK) != 0)
			continue;
		error_set(0, "%s: not in the catalog; `symdb rebuild` takes it in, unless it is damaged", path);
		report_problem(verification);
	}
}

static void verify_database(struct verification *verification)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	verify_rows(verification);
	list_object_ids(&verification->store, false, &ids);
	vector_each (id, &ids)
		if (!is_sound(verification, *id))
			report_problem(verification);
	verify_search(verification);
	verify_all_are_listed(verification);

	auto_free char *summary =
		must_format("objects: %zu checked; problems: %zu", ids.count, verification->problem_count);

	print_line(summary);
}

int verify_command(const struct invocation *invocation)
{
	auto_free char *path = must_format("%s/" CATALOG_FILE, invocation->folder);
	struct verification verification = { invocation->folder, path };
	int status = EXIT_DONE;

	if (store_open(invocation->folder, STORE_READ, &verification.store))
		verify_database(&verification);
	else if (verification.store.is_damaged)
		report_problem(&verification);
	else
		status = cannot_run();
	store_close(&verification.store);
	return verification.problem_count ? EXIT_SOME_FAILED : status;
}
