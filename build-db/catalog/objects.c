#include "build-db/catalog/objects.h"

#include "build-db/catalog/kernels.h"
#include "common/files.h"
#include "common/scan.h"
#include "common/version.h"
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
	for (uint32_t number = 1; number <= index_section_count(index); number++) {
		if (!index_section(index, number, &section))
			return false;
		if (section.flags & SECTION_NO_ADDRESS || !section.size)
			continue;
		summary->low = min_u64(summary->low, section.address);
		summary->high = max_u64(summary->high, section.address + section.size - 1);
	}
	for (uint32_t number = 1; number <= index_symbol_count(index); number++) {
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

	sql_each (row, &store->sql, "SELECT file FROM object WHERE id = ?", id) {
		free(file);
		file = must_copy(or_empty(sql_text(row, 0)));
	}
	return file;
}

void list_object_ids(struct store *store, bool only_selected, string_list *ids)
{
	sql_collect(sql_query(&store->sql, "SELECT id FROM object WHERE NOT ? OR id IN selected", only_selected), ids);
}

static void record_name(struct store *store, const char *id, const char *name, bool is_package)
{
	if (name && *name)
		sql_run(&store->sql, "INSERT OR IGNORE INTO name VALUES (?, ?, ?)", name, is_package, id);
}

static void record_summary(struct store *store, const char *file, const struct symq_index *index,
			   const struct summary *summary)
{
	struct sql *sql = &store->sql;
	const char *id = index_text(index, OBJECT_ID);
	auto_free char *path = index_file_path(store, file);

	sql_run(sql, "INSERT OR IGNORE INTO touched VALUES (?1, (SELECT file FROM object WHERE id = ?1), 0)", id);
	sql_run(sql, "INSERT OR IGNORE INTO retired SELECT file FROM object WHERE id = ? AND file != ?", id, file);
	sql_run(sql, "INSERT OR IGNORE INTO unsynced VALUES (substr(?, 1, 2))", file);
	/* The version and the time come from its sources. */
	sql_run(sql,
		"INSERT OR REPLACE INTO object SELECT ?1, ?2, ?3, ?4, ?5, ?6, max(version), ?7,"
		" iif(?8 <= ?9, ?8, NULL), iif(?8 <= ?9, ?9, NULL), ?10, ?11, ?12, ?13, ?14, max(last_seen)"
		" FROM object WHERE id = ?1",
		id, file, index_text(index, OBJECT_NAME), object_kind_name(index_kind(index)),
		index_text(index, OBJECT_ARCH), symq_index_property(index, SYMQ_RELEASE), index_flags(index),
		FLIP_ADDRESS(summary->low), FLIP_ADDRESS(summary->high), summary->hex_name_length,
		symq_index_property(index, SYMQ_NOTE), index_symbol_count(index), index_file_size(index),
		file_stamp(path));
	sql_run(sql, "INSERT OR IGNORE INTO touched_release VALUES (?)", symq_index_property(index, SYMQ_RELEASE));
	if (!equal(index_text(index, OBJECT_NAME), id))
		record_name(store, id, index_text(index, OBJECT_NAME), false);
}

bool record_index(struct store *store, const char *file, const struct symq_index *index)
{
	struct summary summary;

	if (!summarize(index, &summary))
		return false;
	record_summary(store, file, index, &summary);
	return true;
}

bool record_draft_index(struct store *store, const char *file)
{
	auto_free char *path = draft_index_path(store, file);
	auto_index struct symq_index *index = symq_index_open(path);
	struct summary summary;

	if (!index || !summarize(index, &summary) || !install_draft_index(store, file))
		return false;
	record_summary(store, file, index, &summary);
	return true;
}

void date_undated_objects(struct store *store)
{
	sql_run(&store->sql,
		"UPDATE object SET last_seen = ? WHERE id IN (SELECT id FROM touched) AND last_seen IS NULL",
		store->seen);
}

void note_object_seen(struct store *store, const char *id)
{
	sql_run(&store->sql, "UPDATE object SET last_seen = max(ifnull(last_seen, ?1), ?1) WHERE id = ?2", store->seen,
		id);
}

static bool is_described_rightly(struct store *store, const char *id, const struct symq_index *index,
				 const struct summary *summary)
{
	return sql_run(&store->sql,
		       "SELECT 1 FROM object WHERE id = ?1 AND id = ?2 AND name = ?3 AND kind = ?4 AND arch = ?5"
		       " AND release IS ?6 AND flags = ?7 AND hex_name_length = ?8"
		       " AND iif(?9 <= ?10, low = ?9 AND high = ?10, high IS NULL)",
		       id, index_text(index, OBJECT_ID), index_text(index, OBJECT_NAME),
		       object_kind_name(index_kind(index)), index_text(index, OBJECT_ARCH),
		       symq_index_property(index, SYMQ_RELEASE), index_flags(index), summary->hex_name_length,
		       FLIP_ADDRESS(summary->low), FLIP_ADDRESS(summary->high)) ||
	       fail("%s: the catalog describes it wrongly; `symdb rebuild` puts that right", index_path(index));
}

enum index_state verify_object(struct store *store, const char *id)
{
	auto_free char *file = object_file(store, id);
	auto_index struct symq_index *index = NULL;
	enum index_state state = open_stored_index(store, or_empty(file), &index);
	struct summary summary;

	if (state != INDEX_SOUND)
		return state;
	return summarize(index, &summary) && is_described_rightly(store, id, index, &summary) ? INDEX_SOUND
											      : INDEX_DAMAGED;
}

void find_contradictions(struct store *store, string_list *ids)
{
	sql_collect(
		sql_query(&store->sql,
			  "SELECT object FROM name UNION SELECT object FROM source UNION SELECT kernel FROM member"
			  " UNION SELECT module FROM member EXCEPT SELECT id FROM object UNION SELECT id FROM object o"
			  " WHERE name != id AND NOT EXISTS (SELECT 1 FROM name WHERE name = o.name AND object = id)"),
		ids);
}

void note_lost_index(struct store *store, const char *id)
{
	sql_run(&store->sql, "INSERT OR REPLACE INTO touched SELECT id, file, 1 FROM object WHERE id = ?", id);
	sql_run(&store->sql,
		"UPDATE input SET retry = 1 WHERE path IN (SELECT path FROM source WHERE object = ? AND current)", id);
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
	sql_each (row, &store->sql, "SELECT path, member, package FROM source WHERE object = ?", id) {
		auto_free char *location = location_of(sql_text(row, 0), sql_text(row, 1));

		record_file_names(store, id, location);
		record_name(store, id, sql_text(row, 2), true);
	}
}

enum earlier_reading find_earlier_reading(struct store *store, const char *id, const struct source_record *source)
{
	return (enum earlier_reading)sql_run(
		&store->sql,
		"SELECT iif(size = ? AND mtime = ?, ?, ?) FROM source WHERE path = ? AND member = ? AND object = ?",
		source->size, source->mtime, READ_AS_IT_IS, READ_BEFORE_CHANGE, source->path, source->member, id);
}

void keep_earlier_reading(struct store *store, const char *id, const struct source_record *source)
{
	sql_run(&store->sql,
		"UPDATE source SET current = 1, run = ?1, last_seen = max(ifnull(last_seen, ?2), ?2)"
		" WHERE path = ?3 AND member = ?4 AND object = ?5",
		store->run, store->seen, source->path, source->member, id);
	note_object_seen(store, id);
}

bool has_later_reading(struct store *store, struct store *other, const char *id)
{
	uint64_t sources = 0;
	uint64_t later = 0;

	if (store == other)
		return false;
	sql_each (row, &other->sql, "SELECT path, member, revision, last_seen FROM source WHERE object = ?", id) {
		sources++;
		later += (uint64_t)sql_run(&store->sql,
					   "SELECT 1 FROM source WHERE path = ? AND member = ? AND object = ?"
					   " AND (revision, last_seen) > (?, ?)",
					   sql_text(row, 0), sql_text(row, 1), id, sql_unsigned(row, 2),
					   sql_unsigned(row, 3));
	}
	return sources && later == sources;
}

void record_source(struct store *store, const char *id, const struct source_record *source)
{
	auto_free char *location = location_of(source->path, source->member);
	auto_free char *tree = kernel_tree_of(location);

	sql_run(&store->sql,
		"INSERT OR REPLACE INTO source VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,"
		" (SELECT ?11 FROM object WHERE id = ?3 AND kind = 'kernel'), ?12, 1, ?13,"
		" max(?14, ifnull((SELECT last_seen FROM source WHERE (path, member, object) = (?1, ?2, ?3)), ?14)))",
		source->path, source->member, id, source->package, source->version, source->package_arch,
		source->debug_file, source->size, source->mtime, INDEXER_REVISION, tree, is_built_locally(location),
		store->run, store->seen);
	sql_run(&store->sql, RAISE_VERSION, id, source->version);
	note_object_seen(store, id);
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
			      path, from, to),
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
		  path) {
		vector_push(pairs, must_copy(sql_text(row, 0)));
		vector_push(pairs, must_copy(sql_text(row, 1)));
	}
}
