#include "build-db/catalog/publish.h"

#include "build-db/catalog/index_files.h"
#include "build-db/catalog/pages.h"
#include "build-db/catalog/retired.h"
#include "build-db/catalog/search_files.h"
#include "common/files.h"
#include "query/lib/catalog.h"
#include "schema/catalog.h"

/* The catalog is compacted when more than one page in this many is free. */
#define FREE_PAGE_SHARE 8

static bool sync_new_indexes(struct store *store)
{
	bool done = true;

	/* The empty name stands for objects/ itself. */
	sql_each (row, &store->sql, "SELECT folder FROM unsynced UNION SELECT '' FROM unsynced") {
		auto_free char *folder = index_file_path(store, sql_text(row, 0));

		done = done && sync_path(folder);
	}
	return done;
}

bool publish_progress(struct store *store)
{
	auto_free char *sealed = must_format("%s/" CATALOG_FILE, store->scratch);
	auto_free char *path = must_format("%s/" CATALOG_FILE, store->folder);

	sql_script(&store->sql, "COMMIT; BEGIN");
	if (!sync_new_indexes(store) || !copy_catalog_pages(store->sql.handle, sealed, true) ||
	    !write_retired_list(store, catalog_identity(store->scratch)))
		return false;
	if (rename(sealed, path) != 0)
		return fail_errno("cannot write %s", path);
	if (!sync_path(store->folder))
		return false;
	store->may_have_unlisted = false;
	sql_script(&store->sql, "DELETE FROM unsynced");
	delete_retired(store);
	return true;
}

bool publish_result(struct store *store)
{
	struct sql *sql = &store->sql;

	if (!update_search_files(store))
		say("%s; queries without -e or -k are slower until the next writer succeeds in this", error_message());
	if (sql_run(sql, "PRAGMA freelist_count") * FREE_PAGE_SHARE > sql_run(sql, "PRAGMA page_count"))
		sql_script(sql, "COMMIT; VACUUM; BEGIN");
	if (!publish_progress(store))
		return false;
	delete_old_search_files(store);
	return true;
}
