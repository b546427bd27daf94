#include "build-db/catalog/kernels.h"

char *kernel_tree_of(const char *location)
{
	static const char *const markers[] = { "/usr/lib/debug/", "/usr/lib/modules/", "/lib/modules/" };
	size_t length = (size_t)(base_name(location) - location);
	auto_free char *folder = must_copy_part(location, length);

	array_each (marker, markers) {
		const char *found = strstr(folder, *marker);

		if (found)
			return must_copy_part(folder, (size_t)(found + 1 - folder));
	}
	return must_copy_part(folder, ends_with(folder, "/boot/") ? length - strlen("boot/") : length);
}

bool is_built_locally(const char *location)
{
	static const char *const folders[] = { "/extra/", "/updates/", "/weak-updates/", "/misc/", "/extramodules/" };
	const char *modules = strstr(location, "lib/modules/");
	const char *below = modules ? strchr(modules + strlen("lib/modules/"), '/') : NULL;

	array_each (folder, folders)
		if (below && starts_with(below, *folder))
			return true;
	return false;
}

#define TOUCHED_KERNELS " FROM touched_release t CROSS JOIN objects k ON k.kind = 'kernel' AND k.release = t.release"
#define TOUCHED_MODULES " FROM touched_release t CROSS JOIN object m ON m.kind = 'module' AND m.release = t.release"
#define IS_PROVEN "EXISTS (SELECT 1 FROM member WHERE module = m.id AND proven)"

/* Each module looks its kernels up in this table, so many builds of one release cost no more than many releases. */
static void list_kernel_sources(struct sql *sql)
{
	sql_script(sql, "CREATE TEMP TABLE IF NOT EXISTS kernel_source(kernel TEXT, release TEXT, arch TEXT,"
			" version TEXT, tree TEXT);"
			"CREATE INDEX IF NOT EXISTS kernel_by_version ON kernel_source(release, arch, version);"
			"CREATE INDEX IF NOT EXISTS kernel_by_tree ON kernel_source(release, arch, tree);"
			"DELETE FROM kernel_source;"
			"INSERT INTO kernel_source SELECT DISTINCT id, k.release, arch, s.version,"
			" iif(current AND s.version IS NULL, tree, NULL)" TOUCHED_KERNELS
			" CROSS JOIN source s ON object = id WHERE NOT names_only");
}

static void link_by_version(struct sql *sql)
{
	sql_script(sql,
		   "INSERT OR REPLACE INTO member SELECT kernel, id, 1" TOUCHED_MODULES
		   " CROSS JOIN source s ON object = id AND NOT is_local"
		   " CROSS JOIN kernel_source k ON (k.release, k.arch, k.version) = (m.release, m.arch, s.version)");
}

static void link_to_nearest_tree(struct sql *sql, const char *module, const char *release, const char *arch,
				 const char *location)
{
	auto_free char *folder = must_copy(location);

	for (char *slash; (slash = strrchr(folder, '/')); *slash = 0) {
		slash[1] = 0;
		if (sql_run(sql,
			    "INSERT OR REPLACE INTO member SELECT kernel, ?, 1 FROM kernel_source"
			    " WHERE release = ? AND arch = ? AND tree = ? RETURNING 1",
			    "ssss", module, release, arch, folder))
			return;
	}
}

/* A tree may hold another build by now, so only a module that this run saw there can join a second kernel. */
static void link_by_tree(struct store *store)
{
	sql_each (row, &store->sql,
		  "SELECT id, m.release, arch, path || '/' || member" TOUCHED_MODULES
		  " CROSS JOIN source s ON object = id WHERE current AND NOT is_local AND s.version IS NULL"
		  " AND (run = ? OR NOT " IS_PROVEN ")",
		  "i", store->run)
		link_to_nearest_tree(&store->sql, sql_text(row, 0), sql_text(row, 1), sql_text(row, 2),
				     or_empty(sql_text(row, 3)));
}

static void link_by_release(struct sql *sql)
{
	/* Where nothing says whose a module is, and no version says that it is another's. */
	sql_script(sql, "WITH free AS MATERIALIZED (SELECT id, m.release, arch, version,"
			" EXISTS (SELECT 1 FROM source WHERE object = id AND is_local) is_local" TOUCHED_MODULES
			" WHERE is_local OR NOT " IS_PROVEN ")"
			" INSERT OR IGNORE INTO member SELECT k.id, m.id, 0 FROM free m"
			" CROSS JOIN object k ON (kind, k.release, k.arch) = ('kernel', m.release, m.arch)"
			" WHERE is_local OR m.version IS NULL OR k.version IS NULL");
	/* A list of names could be of any build. */
	sql_script(sql, "INSERT OR IGNORE INTO member SELECT k.id, m.id, 0" TOUCHED_KERNELS
			" CROSS JOIN object m ON (m.kind, m.release, m.arch) = ('module', k.release, k.arch)"
			" WHERE names_only");
}

void link_kernels(struct store *store, bool trees_are_read)
{
	sql_script(&store->sql, "DELETE FROM member WHERE NOT proven AND kernel IN (SELECT id" TOUCHED_KERNELS ")");
	list_kernel_sources(&store->sql);
	link_by_version(&store->sql);
	if (trees_are_read)
		link_by_tree(store);
	link_by_release(&store->sql);
}

/* A list of names owns no modules. */
void doom_modules_with_kernels(struct store *store)
{
	sql_script(&store->sql,
		   "INSERT OR IGNORE INTO doomed SELECT module FROM member m JOIN objects ON id = kernel"
		   " WHERE kernel IN doomed AND NOT names_only AND NOT EXISTS (SELECT 1 FROM member JOIN objects"
		   " ON id = kernel WHERE module = m.module AND kernel NOT IN doomed AND NOT names_only)");
}
