#include "build-db/catalog/objects.h"

#include <inttypes.h>

#include "common/debug_search.h"
#include "common/scan.h"
#include "common/version.h"
#include "query/lib/lookup.h"
#include "schema/catalog.h"

/* What the catalog keeps of an index so that searches need not open it. */
struct summary {
	uint64_t low, high;
	size_t hex_name_length;
};

static bool summarize(const struct symq_index *index, struct summary *summary)
{
	struct section_info section;
	struct symbol_info symbol;

	*summary = (struct summary){ .low = UINT64_MAX };
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_SECTIONS); number++) {
		if (!index_section(index, number, &section))
			return false;
		if (section.flags & SECTION_NO_ADDRESS || !section.size)
			continue;
		summary->low = min_u64(summary->low, section.address);
		summary->high = max_u64(summary->high, section.address + section.size - 1);
	}
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_SYMBOLS); number++) {
		if (!index_symbol(index, number, &symbol))
			return false;
		if (is_hex_word(symbol.name))
			summary->hex_name_length = max_u64(summary->hex_name_length, strlen(symbol.name));
	}
	return true;
}

char *object_file(struct store *store, const char *id)
{
	char *file = NULL;

	sql_each(row, &store->sql, "SELECT file FROM object WHERE id = ?", "s", id)
	{
		free(file);
		file = must_copy(or_empty(sql_text(row, 0)));
	}
	return file;
}

static void record_name(struct store *store, const char *id, const char *name, bool is_package)
{
	if (name && *name)
		sql_run(&store->sql, "INSERT OR IGNORE INTO name VALUES (?, ?, ?)", "sis", name, (int64_t)is_package,
			id);
}

static void record_index(struct store *store, const char *file, const struct symq_index *index,
			 const struct summary *summary)
{
	struct sql *sql = &store->sql;
	const char *id = index->strings[OBJECT_ID];

	sql_run(sql, "INSERT OR IGNORE INTO touched VALUES (?1, (SELECT file FROM object WHERE id = ?1), 0)", "s", id);
	sql_run(sql, "INSERT OR IGNORE INTO retired SELECT file FROM object WHERE id = ? AND file != ?", "ss", id,
		file);
	sql_run(sql, "INSERT OR IGNORE INTO unsynced VALUES (substr(?, 1, 2))", "s", file);
	sql_run(sql,
		"INSERT OR REPLACE INTO object VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT version FROM object WHERE id = "
		"?1), ?7,"
		" iif(?8 <= ?9, ?8, NULL), iif(?8 <= ?9, ?9, NULL), ?10, ?11, ?12, ?13, ?14, ?15)",
		"ssssssiiiisiiii", id, file, index->strings[OBJECT_NAME], object_kind_name(index->kind),
		index->strings[OBJECT_ARCH], symq_index_property(index, SYMQ_RELEASE), (int64_t)index->flags,
		FLIP_ADDRESS(summary->low), FLIP_ADDRESS(summary->high), (int64_t)summary->hex_name_length,
		symq_index_property(index, SYMQ_NOTE), (int64_t)index_row_count(index, CHUNK_SYMBOLS),
		(int64_t)index->map_size, file_stamp(index->path), store->now);
	sql_run(sql, "INSERT OR IGNORE INTO touched_release SELECT ?1 WHERE ?1 NOT NULL", "s",
		symq_index_property(index, SYMQ_RELEASE));
	if (!equal(index->strings[OBJECT_NAME], id))
		record_name(store, id, index->strings[OBJECT_NAME], false);
}

static bool is_named_after_content(const struct symq_index *index, const char *file)
{
	const char *id = index->strings[OBJECT_ID];
	auto_free char *expected = must_format("%.2s/%s-%016" PRIx64 ".symq", id, id, index_content_hash(index));

	return (is_hex_word(id) && equal(file, expected)) || index_damaged(index, "its content does not fit its name");
}

bool record_object(struct store *store, const char *file)
{
	auto_free char *path = store_index_path(store, file);
	auto_index struct symq_index *index = symq_index_open(path);
	struct summary summary;

	if (!index || !is_named_after_content(index, file) || !summarize(index, &summary))
		return false;
	record_index(store, file, index, &summary);
	return true;
}

bool verify_object(struct store *store, const char *id)
{
	auto_free char *file = object_file(store, id);
	auto_free char *path = store_index_path(store, or_empty(file));
	auto_index struct symq_index *index = symq_index_open(path);
	struct summary summary;

	if (!index || !index_verify(index) || !is_named_after_content(index, or_empty(file)) ||
	    !summarize(index, &summary))
		return false;
	return sql_run(&store->sql,
		       "SELECT 1 FROM object WHERE id = ?1 AND id = ?2 AND name = ?3 AND kind = ?4 AND arch = ?5 AND "
		       "release IS ?6"
		       " AND flags = ?7 AND hex_name_length = ?8 AND iif(?9 <= ?10, low = ?9 AND high = ?10, high IS "
		       "NULL)",
		       "ssssssiiii", id, index->strings[OBJECT_ID], index->strings[OBJECT_NAME],
		       object_kind_name(index->kind), index->strings[OBJECT_ARCH],
		       symq_index_property(index, SYMQ_RELEASE), (int64_t)index->flags,
		       (int64_t)summary.hex_name_length, FLIP_ADDRESS(summary.low), FLIP_ADDRESS(summary.high)) ||
	       fail("%s: the catalog describes it wrongly; `symdb add` of its source, or `symdb rebuild`, puts that "
		    "right",
		    path);
}

/* The root of the file system that a kernel was installed into, else its own folder, as in a build tree. */
static char *tree_of(const char *location)
{
	static const char *const markers[] = { "/usr/lib/debug/", "/usr/lib/modules/", "/lib/modules/", "/boot/" };

	array_each (marker, markers) {
		const char *found = strstr(location, *marker);

		if (found)
			return must_copy_part(location, (size_t)(found + 1 - location));
	}
	return must_copy_part(location, (size_t)(base_name(location) - location));
}

/* Modules that were not built with the kernel are installed beside its own, and have versions of their own. */
static bool is_built_locally(const char *location)
{
	static const char *const folders[] = { "/extra/", "/updates/", "/weak-updates/", "/misc/", "/extramodules/" };
	const char *modules = strstr(location, "lib/modules/");
	const char *below = modules ? strchr(modules + strlen("lib/modules/"), '/') : NULL;

	array_each (folder, folders)
		if (below && starts_with(below, *folder))
			return true;
	return false;
}

static void record_file_names(struct store *store, const char *id, const char *location)
{
	auto_free char *name = must_copy(base_name(location));
	char *module_suffix = strstr(name, ".ko");

	if (strstr(location, "/.build-id/"))
		return;
	record_name(store, id, name, false);
	if (module_suffix && (!module_suffix[3] || module_suffix[3] == '.'))
		*module_suffix = 0;
	else if (ends_with(name, ".debug"))
		name[strlen(name) - strlen(".debug")] = 0;
	record_name(store, id, name, false);
}

void record_source(struct store *store, const char *id, const struct source_record *source)
{
	auto_free char *location = must_format("%s%s%s", source->path, *source->member ? "/" : "", source->member);
	auto_free char *tree = tree_of(location);

	sql_run(&store->sql,
		"INSERT OR REPLACE INTO source VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,"
		" (SELECT ?11 FROM object WHERE id = ?3 AND kind = 'kernel'), ?12, 1, ?13, ?14)",
		"sssssssiiisiii", source->path, source->member, id, source->package, source->version,
		source->package_arch, source->debug_file, source->size, source->mtime, (int64_t)INDEXER_REVISION, tree,
		(int64_t)is_built_locally(location), store->run, store->now);
	sql_run(&store->sql, "UPDATE object SET version = ?2 WHERE id = ?1 AND ?2 > ifnull(version, '')", "ss", id,
		source->version);
	record_file_names(store, id, location);
	record_name(store, id, source->package, true);
}

void record_hard_link(struct store *store, const char *path, const char *from, const char *to)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	sql_collect(sql_query(&store->sql,
			      "INSERT OR REPLACE INTO source SELECT path, ?3, object, package, version, package_arch, "
			      "debug_file, size,"
			      " mtime, revision, tree, is_local, current, run, last_seen FROM source"
			      " WHERE path = ?1 AND member = ?2 AND current RETURNING object",
			      "sss", path, from, to),
		    &ids);
	vector_each (id, &ids)
		record_file_names(store, *id, to);
}

#define SAME_RELEASE                                                                                                   \
	" FROM touched_release t CROSS JOIN object k ON k.kind = 'kernel' AND k.release = t.release"                   \
	" CROSS JOIN object m ON m.kind = 'module' AND m.release = k.release AND m.arch = k.arch"
#define SOURCES_OF_BOTH                                                                                                \
	" CROSS JOIN source ks ON ks.object = k.id CROSS JOIN source ms ON ms.object = m.id AND NOT ms.is_local"
#define IS_PROVEN "EXISTS (SELECT 1 FROM member WHERE module = m.id AND proven)"

void link_kernels(struct store *store, bool trees_are_read)
{
	struct sql *sql = &store->sql;

	sql_run(sql,
		"DELETE FROM member WHERE NOT proven AND"
		" kernel IN (SELECT id FROM object WHERE kind = 'kernel' AND release IN touched_release)",
		"");
	sql_run(sql,
		"INSERT OR IGNORE INTO member SELECT k.id, m.id, 1" SAME_RELEASE SOURCES_OF_BOTH
		" WHERE ks.version = ms.version",
		"");
	/* Without packages, a module is of the kernel whose tree is the nearest around it. */
	if (trees_are_read)
		sql_run(sql,
			"INSERT OR IGNORE INTO member SELECT k.id, m.id, 1" SAME_RELEASE SOURCES_OF_BOTH
			" WHERE ks.current AND ms.current AND ks.version IS NULL AND ms.version IS NULL AND k.flags & "
			"16 = 0"
			" AND (ms.run = ? OR NOT " IS_PROVEN
			") AND ks.tree = (SELECT max(tree) FROM object o CROSS JOIN source"
			" ON object = o.id WHERE o.kind = 'kernel' AND o.release = k.release AND o.flags & 16 = 0 AND "
			"current"
			" AND tree = substr(ms.path || '/' || ms.member, 1, length(tree)))",
			"i", store->run);
	/* Where nothing says whose a module is, and no version says that it is another's, the release decides. */
	sql_run(sql,
		"INSERT OR IGNORE INTO member SELECT k.id, m.id, 0" SAME_RELEASE
		" WHERE EXISTS (SELECT 1 FROM source WHERE object = m.id AND is_local) OR k.flags & 16 AND k.version "
		"IS NULL"
		" OR NOT " IS_PROVEN " AND (m.version IS NULL OR k.version IS NULL)",
		"");
}

void remove_doomed_objects(struct store *store)
{
	sql_script(&store->sql,
		   "INSERT OR IGNORE INTO retired SELECT file FROM object WHERE id IN doomed;"
		   "INSERT OR IGNORE INTO touched_release SELECT release FROM object WHERE id IN doomed AND release "
		   "NOT NULL;"
		   "DELETE FROM input WHERE path IN (SELECT path FROM source WHERE object IN doomed AND current);"
		   "DELETE FROM source WHERE object IN doomed;"
		   "DELETE FROM name WHERE object IN doomed;"
		   "DELETE FROM member WHERE kernel IN doomed OR module IN doomed;"
		   "DELETE FROM object WHERE id IN doomed;");
	link_kernels(store, false);
}
