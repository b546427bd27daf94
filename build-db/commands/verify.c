/* symdb verify. It takes no lock, so a writer may change the database meanwhile. */
#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/catalog/index_files.h"
#include "build-db/catalog/objects.h"
#include "build-db/commands/commands.h"
#include "common/debug_search.h"
#include "common/error.h"
#include "schema/catalog.h"

struct verification {
	const char *folder;
	char *catalog_path;
	uint64_t catalog_stamp; /* from just before the store was opened */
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

/* Moves on to the catalog that is published now. False if that is the same one, or cannot be opened. */
static bool follow_writer(struct verification *verification)
{
	uint64_t stamp = file_stamp(verification->catalog_path);
	struct store latest = { 0 };

	if (stamp == verification->catalog_stamp || !store_open(verification->folder, STORE_READ, &latest)) {
		store_close(&latest);
		return false;
	}
	store_close(&verification->store);
	verification->store = latest;
	verification->catalog_stamp = stamp;
	return true;
}

/* An index that a writer has replaced or removed is no damage. */
static bool is_sound(struct verification *verification, const char *id)
{
	for (;;) {
		auto_free char *file = object_file(&verification->store, id);

		if (!file || verify_object(&verification->store, id))
			return true;

		auto_free char *path = index_file_path(&verification->store, file);

		if (error_number() != ENOENT) {
			/* The next `add` checks the indexes whose files have been touched. */
			utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
			return false;
		}
		if (!follow_writer(verification))
			return fail("%s: the index is missing; `symdb add` of its source makes it again", path);
	}
}

static void verify_rows(struct verification *verification)
{
	if (verification->store.is_edited) {
		error_set(
			0,
			"%s: another program has written to it, so its checksums are void; `symdb rebuild` renews them",
			verification->catalog_path);
		report_problem(verification);
	}
	sql_each (row, &verification->store.sql,
		  "SELECT object FROM name UNION SELECT object FROM source UNION SELECT kernel FROM member"
		  " UNION SELECT module FROM member EXCEPT SELECT id FROM object UNION SELECT id FROM object o"
		  " WHERE name != id AND NOT EXISTS (SELECT 1 FROM name WHERE name = o.name AND object = id)",
		  "") {
		error_set(0, "%s: its rows for %s contradict each other; `symdb rebuild` makes a new catalog",
			  verification->catalog_path, or_empty(sql_text(row, 0)));
		report_problem(verification);
	}
}

/* Where no writer explains it, such a file shows that the catalog is older than the index files. */
static void find_strays(struct verification *verification)
{
	CLEANUP(string_list_free) string_list files = { 0 };

	list_index_files(verification->folder, &files);
	if (has_unfinished_writer(verification->folder))
		return;
	follow_writer(verification);
	vector_each (file, &files) {
		auto_free char *path = index_file_path(&verification->store, *file);

		if (is_in_catalog(&verification->store, *file) || has_unfinished_writer(verification->folder) ||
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
	sql_collect(sql_query(&verification->store.sql, "SELECT id FROM object", ""), &ids);
	vector_each (id, &ids)
		if (!is_sound(verification, *id))
			report_problem(verification);
	find_strays(verification);

	auto_free char *summary =
		must_format("objects: %zu checked; problems: %zu", ids.count, verification->problem_count);

	print_line(summary);
}

int verify_command(const struct invocation *invocation)
{
	auto_free char *path = must_format("%s/" CATALOG_FILE, invocation->folder);
	struct verification verification = { invocation->folder, path, file_stamp(path) };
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
