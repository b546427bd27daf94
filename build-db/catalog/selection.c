#include "build-db/catalog/selection.h"

#include "build-db/catalog/kernels.h"
#include "common/scan.h"
#include "query/lib/catalog.h"

#define MAX_LISTED 10
#define DESCRIPTION "id || '  ' || name || ifnull(' ' || release, '')"

static void select_ids(struct store *store, const string_list *ids)
{
	vector_each (id, ids)
		sql_run(&store->sql, "INSERT OR IGNORE INTO selected VALUES (?)", *id);
}

static bool select_only(struct store *store, const char *word, const string_list *ids)
{
	auto_text text meanings = { 0 };

	if (!ids->count)
		return fail("%s: no such object or kernel; `symdb list` shows them", word);
	if (ids->count == 1) {
		select_ids(store, ids);
		return true;
	}
	for (size_t i = 0; i < min_u64(ids->count, MAX_LISTED); i++)
		sql_each (row, &store->sql,
			  "SELECT " DESCRIPTION
			  " || ifnull(' ' || version, '') || ' ' || arch FROM object WHERE id = ?",
			  ids->items[i])
			put_format(&meanings, "%s %s", i ? "," : "", or_empty(sql_text(row, 0)));
	return fail("%s: %zu objects fit; name each by its whole ID, or as NAME:ARCH=VERSION:%s", word, ids->count,
		    text_string(&meanings));
}

/* NULL if the word cannot be the start of an ID. */
static const char *as_id_prefix(const char *word)
{
	return strlen(word) >= MIN_ID_PREFIX && is_hex_word(word) ? word : NULL;
}

/* A whole ID means only its object, or some objects could not be named at all. */
static bool select_whole_id(struct store *store, const char *word)
{
	return sql_run(&store->sql, "REPLACE INTO selected SELECT id FROM object WHERE id = lower(?) RETURNING 1",
		       word);
}

/* A condition on a source, whose version may be given without its epoch. */
#define HAS_VERSION "?2 IN (version, substr(version, instr(version, ':') + 1))"

/* The modules of a release stand for it where its vmlinux is not indexed. `arch` is the object's, or its package's. */
static void find_named(struct store *store, const char *name, const char *version, const char *arch, string_list *ids)
{
	sql_collect(sql_query(&store->sql,
			      "SELECT id FROM object WHERE id IN (SELECT object FROM name WHERE name = ?1"
			      " UNION SELECT id FROM object WHERE release = ?1 AND kind = ifnull("
			      " (SELECT kind FROM object WHERE kind = 'kernel' AND release = ?1), 'module'))"
			      " AND (?2 IS NULL OR EXISTS (SELECT 1 FROM source WHERE object = id AND " HAS_VERSION "))"
			      " AND (?3 IS NULL OR arch = ?3"
			      " OR EXISTS (SELECT 1 FROM source WHERE object = id AND package_arch = ?3))",
			      name, version, arch),
		    ids);
}

/* NAME[:ARCH][=VERSION], as apt has it. */
static void find_qualified(struct store *store, const char *word, string_list *ids)
{
	auto_free char *name = must_copy(word);
	char *version = name;
	char *arch = strsep(&version, "=");

	strsep(&arch, ":");
	find_named(store, name, version, arch, ids);
}

/* One version of a package is one thing, however many objects it has. A build that another version has too stays. */
static bool select_version(struct store *store, const char *word, const char *version, const string_list *ids)
{
	auto_free char *name = must_copy_part(word, strcspn(word, ":="));
	bool is_one_package = sql_run(&store->sql, "SELECT min(is_package) FROM name WHERE name = ?", name);
	const char *shared = NULL;

	vector_each (id, ids)
		is_one_package = is_one_package &&
				 sql_run(&store->sql, "SELECT count(DISTINCT arch) = 1 FROM object WHERE id IN (?, ?)",
					 *id, ids->items[0]);
	if (!ids->count || (ids->count > 1 && !is_one_package))
		return select_only(store, word, ids);
	vector_each (id, ids)
		if (sql_run(&store->sql, "SELECT 1 FROM source WHERE object = ?1 AND NOT " HAS_VERSION, *id, version))
			shared = *id;
		else
			sql_run(&store->sql, "INSERT OR IGNORE INTO selected VALUES (?)", *id);
	return !shared ||
	       fail("%s: builds that another version has too are kept, such as %s; name each by its ID to remove it",
		    word, shared);
}

bool select_only_meaning(struct store *store, const char *word)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	if (select_whole_id(store, word))
		return true;
	/* A package's name stands for its objects, unless an object has that name itself. */
	sql_collect(sql_query(&store->sql,
			      "SELECT id FROM object WHERE kind = 'kernel' AND release = ?1"
			      " UNION SELECT object FROM name WHERE name = ?1"
			      " AND is_package = (SELECT min(is_package) FROM name WHERE name = ?1)"
			      " UNION SELECT id FROM object WHERE id >= lower(?2) AND id < lower(?2) || 'g'",
			      word, as_id_prefix(word)),
		    &ids);
	if (ids.count)
		return select_only(store, word, &ids);
	find_qualified(store, word, &ids);

	const char *equals = strchr(word, '=');

	return equals ? select_version(store, word, equals + 1, &ids) : select_only(store, word, &ids);
}

bool select_all_named(struct store *store, const char *word)
{
	CLEANUP(string_list_free) string_list ids = { 0 };

	if (select_whole_id(store, word))
		return true;
	find_named(store, word, NULL, NULL, &ids);
	if (!ids.count)
		find_qualified(store, word, &ids);
	select_ids(store, &ids);
	return ids.count || select_only_meaning(store, word);
}

void select_last_seen_by(struct store *store, int64_t time)
{
	sql_run(&store->sql, "INSERT OR IGNORE INTO selected SELECT id FROM object WHERE last_seen <= ?", time);
}

void select_all_modules(struct store *store)
{
	sql_script(&store->sql, "INSERT OR IGNORE INTO selected SELECT module FROM member WHERE kernel IN selected");
}

/* A list of names owns no modules. */
void select_unshared_modules(struct store *store)
{
	sql_script(&store->sql,
		   "INSERT OR IGNORE INTO selected SELECT module FROM member m JOIN objects ON id = kernel"
		   " WHERE kernel IN selected AND NOT names_only AND NOT EXISTS (SELECT 1 FROM member JOIN objects"
		   " ON id = kernel WHERE module = m.module AND kernel NOT IN selected AND NOT names_only)");
}

void describe_selection(struct store *store, string_list *lines)
{
	sql_collect(sql_query(&store->sql, "SELECT " DESCRIPTION " FROM object WHERE id IN selected ORDER BY name"),
		    lines);
}

void remove_selection(struct store *store)
{
	sql_script(&store->sql,
		   "INSERT OR IGNORE INTO retired SELECT file FROM object WHERE id IN selected;"
		   "INSERT OR IGNORE INTO touched_release SELECT release FROM object WHERE id IN selected;"
		   "DELETE FROM input WHERE path IN (SELECT path FROM source WHERE object IN selected AND current);"
		   "DELETE FROM source WHERE object IN selected;"
		   "DELETE FROM name WHERE object IN selected;"
		   "DELETE FROM member WHERE kernel IN selected OR module IN selected;"
		   "DELETE FROM unfiltered WHERE id IN selected;"
		   "DELETE FROM object WHERE id IN selected;");
	link_kernels(store, LINK_WITHOUT_TREES);
}
