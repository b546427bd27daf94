#include "build-db/catalog/objects.h"

#include "build-db/catalog/index_files.h"
#include "build-db/catalog/kernels.h"
#include "common/debug_search.h"
#include "common/scan.h"
#include "common/version.h"
#include "query/lib/lookup.h"
#include "schema/catalog.h"

_Static_assert(OBJECT_HAS_BUILD_ID == 1 && OBJECT_HAS_LINES == 4 && OBJECT_NAMES_ONLY == 16,
	       "as in the view `objects`");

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

	sql_each (row, &store->sql, "SELECT file FROM object WHERE id = ?", "s", id) {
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
	/* The version and the time come from its sources. */
	sql_run(sql,
		"INSERT OR REPLACE INTO object SELECT ?1, ?2, ?3, ?4, ?5, ?6, max(version), ?7,"
		" iif(?8 <= ?9, ?8, NULL), iif(?8 <= ?9, ?9, NULL), ?10, ?11, ?12, ?13, ?14, max(last_seen)"
		" FROM object WHERE id = ?1",
		"ssssssiiiisiii", id, file, index->strings[OBJECT_NAME], object_kind_name(index->kind),
		index->strings[OBJECT_ARCH], symq_index_property(index, SYMQ_RELEASE), (int64_t)index->flags,
		FLIP_ADDRESS(summary->low), FLIP_ADDRESS(summary->high), (int64_t)summary->hex_name_length,
		symq_index_property(index, SYMQ_NOTE), (int64_t)index_row_count(index, CHUNK_SYMBOLS),
		(int64_t)index->map_size, file_stamp(index->path));
	sql_run(sql, "INSERT OR IGNORE INTO touched_release VALUES (?)", "s", symq_index_property(index, SYMQ_RELEASE));
	if (!equal(index->strings[OBJECT_NAME], id))
		record_name(store, id, index->strings[OBJECT_NAME], false);
}

static bool is_named_after_content(const struct symq_index *index, const char *file)
{
	const char *id = index->strings[OBJECT_ID];
	auto_free char *expected = index_file_name(id, index_content_hash(index));

	return (is_hex_word(id) && equal(file, expected)) || index_damaged(index, "its content does not fit its name");
}

bool record_object(struct store *store, const char *file)
{
	auto_free char *path = index_file_path(store, file);
	auto_index struct symq_index *index = symq_index_open(path);
	struct summary summary;

	if (!index || !is_named_after_content(index, file) || !summarize(index, &summary))
		return false;
	record_index(store, file, index, &summary);
	return true;
}

struct symq_index *open_verified_index(const struct store *store, const char *file)
{
	auto_free char *path = index_file_path(store, file);
	struct symq_index *index = symq_index_open(path);

	if (!index || (index_verify(index) && is_named_after_content(index, file)))
		return index;
	symq_index_close(index);
	return NULL;
}

bool verify_object(struct store *store, const char *id)
{
	auto_free char *file = object_file(store, id);
	auto_index struct symq_index *index = open_verified_index(store, or_empty(file));
	struct summary summary;

	if (!index || !summarize(index, &summary))
		return false;
	return sql_run(&store->sql,
		       "SELECT 1 FROM object WHERE id = ?1 AND id = ?2 AND name = ?3 AND kind = ?4 AND arch = ?5"
		       " AND release IS ?6 AND flags = ?7 AND hex_name_length = ?8"
		       " AND iif(?9 <= ?10, low = ?9 AND high = ?10, high IS NULL)",
		       "ssssssiiii", id, index->strings[OBJECT_ID], index->strings[OBJECT_NAME],
		       object_kind_name(index->kind), index->strings[OBJECT_ARCH],
		       symq_index_property(index, SYMQ_RELEASE), (int64_t)index->flags,
		       (int64_t)summary.hex_name_length, FLIP_ADDRESS(summary.low), FLIP_ADDRESS(summary.high)) ||
	       fail("%s: the catalog describes it wrongly; `symdb rebuild` puts that right", index->path);
}

void note_lost_index(struct store *store, const char *id)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO touched SELECT id, file, 1 FROM object WHERE id = ?", "s", id);
	sql_run(&store->sql,
		"UPDATE input SET retry = 1 WHERE path IN (SELECT path FROM source WHERE object = ? AND current)", "s",
		id);
}

static void record_file_names(struct store *store, const char *id, const char *location)
{
	auto_free char *name = must_copy(base_name(location));
	char *module_suffix = strstr(name, ".ko");

	if (strstr(location, ".build-id/"))
		return;
	record_name(store, id, name, false);
	if (module_suffix && (!module_suffix[3] || module_suffix[3] == '.'))
		*module_suffix = 0;
	else if (ends_with(name, ".debug"))
		name[strlen(name) - strlen(".debug")] = 0;
	record_name(store, id, name, false);
}

static char *location_of(const char *path, const char *member)
{
	return must_format("%s%s%s", path, *member ? "/" : "", member);
}

void record_names_of_sources(struct store *store, const char *id)
{
	sql_each (row, &store->sql, "SELECT path, member, package FROM source WHERE object = ?", "s", id) {
		auto_free char *location = location_of(sql_text(row, 0), sql_text(row, 1));

		record_file_names(store, id, location);
		record_name(store, id, sql_text(row, 2), true);
	}
}

void record_source(struct store *store, const char *id, const struct source_record *source)
{
	auto_free char *location = location_of(source->path, source->member);
	auto_free char *tree = kernel_tree_of(location);

	sql_run(&store->sql,
		"INSERT OR REPLACE INTO source VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,"
		" (SELECT ?11 FROM object WHERE id = ?3 AND kind = 'kernel'), ?12, 1, ?13, ?14)",
		"sssssssiiisiii", source->path, source->member, id, source->package, source->version,
		source->package_arch, source->debug_file, source->size, source->mtime, (int64_t)INDEXER_REVISION, tree,
		(int64_t)is_built_locally(location), store->run, store->now);
	sql_run(&store->sql,
		"UPDATE object SET version = iif(?2 > ifnull(version, ''), ?2, version), last_seen = ?3 WHERE id = ?1",
		"ssi", id, source->version, store->now);
	record_file_names(store, id, location);
	record_name(store, id, source->package, true);
}

void record_hard_link(struct store *store, const char *path, const char *from, const char *to)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	sql_collect(sql_query(&store->sql,
			      "INSERT OR REPLACE INTO source SELECT path, ?3, object, package, version, package_arch,"
			      " debug_file, size, mtime, revision, tree, is_local, current, run, last_seen FROM source"
			      " WHERE path = ?1 AND member = ?2 AND current RETURNING object",
			      "sss", path, from, to),
		    &ids);
	vector_each (id, &ids)
		record_file_names(store, *id, to);
}

void find_earlier_names(struct store *store, const char *path, string_list *pairs)
{
	/* rtrim() with every character but the slash leaves the folder. min() chooses the row. */
	sql_each (row, &store->sql,
		  "SELECT id, member, min(substr(member, 1 + length(rtrim(member, replace(member, '/', ''))))) base"
		  " FROM source CROSS JOIN object ON id = object WHERE path = ? AND current AND kind = 'binary'"
		  " AND NOT instr(member, '.build-id/') GROUP BY id HAVING base < name",
		  "s", path) {
		vector_push(pairs, must_copy(sql_text(row, 0)));
		vector_push(pairs, must_copy(sql_text(row, 1)));
	}
}

void remove_doomed_objects(struct store *store)
{
	sql_script(&store->sql,
		   "INSERT OR IGNORE INTO retired SELECT file FROM object WHERE id IN doomed;"
		   "INSERT OR IGNORE INTO touched_release SELECT release FROM object WHERE id IN doomed;"
		   "DELETE FROM input WHERE path IN (SELECT path FROM source WHERE object IN doomed AND current);"
		   "DELETE FROM source WHERE object IN doomed;"
		   "DELETE FROM name WHERE object IN doomed;"
		   "DELETE FROM member WHERE kernel IN doomed OR module IN doomed;"
		   "DELETE FROM object WHERE id IN doomed;");
	link_kernels(store, false);
}
