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
			" version TEXT, tree TEXT, path TEXT, mtime INT);"
			"CREATE INDEX IF NOT EXISTS kernel_by_path ON kernel_source(path);"
			"CREATE INDEX IF NOT EXISTS kernel_by_version ON kernel_source(release, arch, version);"
			"CREATE INDEX IF NOT EXISTS kernel_by_tree ON kernel_source(release, arch, tree);"
			"DELETE FROM kernel_source;"
			"INSERT INTO kernel_source SELECT DISTINCT id, k.release, arch, s.version,"
			" iif(current AND s.version IS NULL, tree, NULL), path, mtime" TOUCHED_KERNELS
			" CROSS JOIN source s ON object = id WHERE NOT names_only");
}

#define SAME_VERSION "(k.release, k.arch, k.version) = (m.release, m.arch, s.version)"
#define SAME_PACKAGE                                                                                                   \
	" kernel_source k INDEXED BY kernel_by_path ON (k.path, k.mtime) = (s.path, s.mtime) AND " SAME_VERSION

/* Builds may share their version too, so a kernel in the module's own package is the only one that counts. */
static void link_by_package(struct sql *sql)
{
	sql_script(sql, "INSERT OR REPLACE INTO member SELECT kernel, id, 1" TOUCHED_MODULES
			" CROSS JOIN source s ON object = id AND NOT is_local CROSS JOIN" SAME_PACKAGE);
}

/* A package that is still being read may yet bring its own kernel. */
static void link_by_version(struct store *store, enum linking linking)
{
	sql_run(&store->sql,
		"WITH apart AS MATERIALIZED (SELECT id, m.release, arch" TOUCHED_MODULES " WHERE NOT EXISTS"
		" (SELECT 1 FROM source s CROSS JOIN" SAME_PACKAGE " WHERE object = id))"
		" INSERT OR REPLACE INTO member SELECT kernel, id, 1 FROM apart m"
		" CROSS JOIN source s ON object = id AND NOT is_local"
		" AND (NOT ? OR NOT current OR s.path IN (SELECT path FROM input))"
		" CROSS JOIN kernel_source k INDEXED BY kernel_by_version ON " SAME_VERSION,
		linking == LINK_SO_FAR);
}

/* Looks no further up than the first `floor` bytes of the location. */
static void link_to_nearest_tree(struct sql *sql, const char *module, const char *release, const char *arch,
				 const char *location, size_t floor)
{
	auto_free char *folder = must_copy(location);

	for (char *slash; (slash = strrchr(folder, '/')) && (size_t)(slash - folder) >= floor; *slash = 0) {
		slash[1] = 0;
		if (sql_run(sql,
			    "INSERT OR REPLACE INTO member SELECT kernel, ?, 1 FROM kernel_source"
			    " WHERE release = ? AND arch = ? AND tree = ? RETURNING 1",
			    module, release, arch, folder))
			return;
	}
}

/* A tree may hold another build by now, so only a module that this run saw there can join a second kernel. */
static void link_by_tree(struct store *store, enum linking linking)
{
	sql_each (row, &store->sql,
		  "SELECT id, m.release, arch, path || '/' || member, path" TOUCHED_MODULES
		  " CROSS JOIN source s ON object = id WHERE current AND NOT is_local AND s.version IS NULL"
		  " AND (?2 AND run = ?1 OR NOT " IS_PROVEN ")"
		  " AND (?2 OR member != '' AND path IN (SELECT path FROM input))",
		  store->run, linking == LINK_ALL)
		link_to_nearest_tree(&store->sql, sql_text(row, 0), sql_text(row, 1), sql_text(row, 2),
				     or_empty(sql_text(row, 3)),
				     linking == LINK_ALL ? 0 : strlen(or_empty(sql_text(row, 4))));
}

/*
 * Links an unproven module to every kernel of its release, unless both have versions. While a run goes on, a module
 * that it has just added may yet be proven, so it is left unlinked if its release has several kernels.
 */
static void link_by_release(struct store *store, enum linking linking)
{
	sql_run(&store->sql,
		"WITH free AS MATERIALIZED (SELECT id, m.release, arch, version,"
		" EXISTS (SELECT 1 FROM source WHERE object = id AND is_local) is_local" TOUCHED_MODULES
		" WHERE is_local OR NOT " IS_PROVEN " AND NOT (?2"
		" AND EXISTS (SELECT 1 FROM touched WHERE touched.id = m.id AND old_file IS NULL)"
		" AND EXISTS (SELECT 1 FROM source WHERE object = m.id AND run = ?1)"
		" AND (SELECT 1 FROM object WHERE kind = 'kernel' AND release = m.release LIMIT 1 OFFSET 1) NOTNULL))"
		" INSERT OR IGNORE INTO member SELECT k.id, m.id, 0 FROM free m"
		" CROSS JOIN object k ON (kind, k.release, k.arch) = ('kernel', m.release, m.arch)"
		" WHERE is_local OR m.version IS NULL OR k.version IS NULL",
		store->run, linking == LINK_SO_FAR);
	/* A list of names could be of any build. */
	sql_script(&store->sql, "INSERT OR IGNORE INTO member SELECT k.id, m.id, 0" TOUCHED_KERNELS
				" CROSS JOIN object m ON (m.kind, m.release, m.arch) = ('module', k.release, k.arch)"
				" WHERE names_only");
}

void link_kernels(struct store *store, enum linking linking)
{
	sql_script(&store->sql, "DELETE FROM member WHERE NOT proven AND kernel IN (SELECT id" TOUCHED_KERNELS ")");
	list_kernel_sources(&store->sql);
	link_by_package(&store->sql);
	link_by_version(store, linking);
	if (linking != LINK_WITHOUT_TREES)
		link_by_tree(store, linking);
	link_by_release(store, linking);
}
