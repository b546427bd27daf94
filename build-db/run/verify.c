/* symdb verify */
#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/catalog/objects.h"
#include "build-db/run/commands.h"
#include "common/error.h"
#include "schema/catalog.h"

struct verification {
	struct store store;
	text report;
	size_t problem_count;
};

static void report_problem(struct verification *verification)
{
	put_printable(&verification->report, error_message());
	put_char(&verification->report, '\n');
	text_flush(&verification->report);
	verification->problem_count++;
}

/* An index that a writer has replaced or removed meanwhile is no damage. */
static bool is_sound(struct verification *verification, const char *id)
{
	struct store *store = &verification->store;

	while (!verify_object(store, id)) {
		auto_free char *file = object_file(store, id);
		auto_free char *path = store_index_path(store, or_empty(file));
		struct store latest;

		/* The next `add` checks the indexes whose files have been touched. */
		if (error_number() != ENOENT) {
			utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
			return false;
		}
		auto_free char *latest_file = store_open(store->folder, STORE_READ, &latest)
						      ? object_file(&latest, id)
						      : must_copy(or_empty(file));

		if (latest_file && equal(latest_file, or_empty(file))) {
			store_close(&latest);
			return fail("%s: the index is missing; `symdb add` of its source makes it again", path);
		}
		store_close(store);
		*store = latest;
		if (!latest_file)
			break;
	}
	return true;
}

static void verify_references(struct verification *verification)
{
	sql_each(row, &verification->store.sql,
		 "SELECT object FROM name UNION SELECT object FROM source UNION SELECT kernel FROM member"
		 " UNION SELECT module FROM member EXCEPT SELECT id FROM object"
		 " UNION SELECT id FROM object o WHERE name != id AND NOT EXISTS (SELECT 1 FROM name WHERE name = "
		 "o.name AND object = id)",
		 "")
	{
		error_set(0,
			  "%s/" CATALOG_FILE
			  ": its rows for %s contradict each other; `symdb rebuild` makes a new catalog",
			  verification->store.folder, or_empty(sql_text(row, 0)));
		report_problem(verification);
	}
}

static void mention_strays(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	size_t count = 0;

	store_list_index_files(store, &files);
	vector_each (file, &files)
		count += !store_names_file(store, *file);
	if (count)
		say("%zu index files are not in the catalog: a running or killed writer's, unless the catalog is older "
		    "than they are",
		    count);
}

int verify_command(const struct invocation *invocation)
{
	CLEANUP(string_list_free) string_list ids = { 0 };
	struct verification verification = { 0 };
	int status = EXIT_SOME_FAILED;

	if (store_open(invocation->folder, STORE_READ, &verification.store)) {
		verify_references(&verification);
		mention_strays(&verification.store);
		sql_collect(sql_query(&verification.store.sql, "SELECT id FROM object", ""), &ids);
		vector_each (id, &ids)
			if (sql_run(&verification.store.sql, "SELECT 1 FROM object WHERE id = ?", "s", *id) &&
			    !is_sound(&verification, *id))
				report_problem(&verification);
		put_format(&verification.report, "%zu objects checked, %zu problems found\n", ids.count,
			   verification.problem_count);
		text_flush(&verification.report);
		status = verification.problem_count ? EXIT_SOME_FAILED : EXIT_DONE;
	} else if (strstr(error_message(), "symdb rebuild")) {
		report_problem(&verification);
	} else {
		status = cannot_run();
	}
	store_close(&verification.store);
	text_free(&verification.report);
	return status;
}
