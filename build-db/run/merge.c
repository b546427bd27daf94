/* symdb merge and symdb rebuild: both take in index files that are already made. */
#include "build-db/catalog/objects.h"
#include "build-db/run/assemble.h"
#include "build-db/run/commands.h"
#include "common/scan.h"
#include "query/lib/index.h"

static char *write_combined(struct store *store, const struct symq_index *first, const struct symq_index *second)
{
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	if (!assemble_index(&assembly, first) || !assemble_index(&assembly, second) ||
	    !finish_assembly(&assembly, &bytes))
		return NULL;
	return store_write_index(store, first->strings[OBJECT_ID], bytes.items, bytes.count);
}

/* `in_place` is the index's name if it already lies in this database, else NULL. */
static bool take_in(struct store *store, const char *path, const char *in_place)
{
	auto_index struct symq_index *index = symq_index_open(path);

	if (!index || !index_verify(index))
		return false;

	const char *id = index->strings[OBJECT_ID];
	auto_free char *own_file = object_file(store, id);
	auto_free char *own_path = store_index_path(store, or_empty(own_file));
	auto_index struct symq_index *own = own_file && verify_object(store, id) ? symq_index_open(own_path) : NULL;
	auto_free char *file = NULL;

	if (!is_hex_word(id) || strlen(id) < 2 || strlen(id) > MAX_ID_LENGTH)
		return index_damaged(index, "its ID is not hex");
	if (own && index_content_hash(own) == index_content_hash(index))
		file = must_copy(own_file);
	else if (own)
		file = write_combined(store, own, index);
	else
		file = in_place ? must_copy(in_place) : store_write_index(store, id, index->map, index->map_size);
	if (file && in_place)
		sql_run(&store->sql, "INSERT OR IGNORE INTO retired VALUES (?)", "s", in_place);
	return file && record_object(store, file);
}

/* Copies the rows that `query` gives, from the other catalog, with `insert`. */
static void copy_rows(struct store *store, struct store *other, const char *query, const char *insert)
{
	sql_each(row, &other->sql, query, "")
	{
		sqlite3_stmt *statement = sql_query(&store->sql, insert, "");

		for (int column = 0; column < sqlite3_column_count(row); column++)
			sqlite3_bind_value(statement, column + 1, sqlite3_column_value(row, column));
		sql_finish(statement);
	}
}

static void copy_catalog(struct store *store, struct store *other)
{
	copy_rows(store, other, "SELECT * FROM name", "INSERT OR IGNORE INTO name VALUES (?, ?, ?)");
	copy_rows(store, other, "SELECT * FROM member WHERE proven", "INSERT OR REPLACE INTO member VALUES (?, ?, ?)");
	copy_rows(store, other, "SELECT * FROM dwz", "INSERT OR IGNORE INTO dwz VALUES (?, ?)");
	copy_rows(store, other, "SELECT * FROM failure",
		  "INSERT OR IGNORE INTO failure SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS (SELECT 1 FROM input WHERE "
		  "path = ?1)");
	copy_rows(store, other, "SELECT * FROM source",
		  "INSERT INTO source VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,"
		  " ?13 AND NOT EXISTS (SELECT 1 FROM input WHERE path = ?1), ?14 * 0, ?15)"
		  " ON CONFLICT DO UPDATE SET last_seen = max(last_seen, ?15)");
	copy_rows(store, other, "SELECT * FROM input",
		  "INSERT OR IGNORE INTO input VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
}

static void merge_database(struct store *store, struct store *other, struct tally *tally)
{
	sql_each(row, &other->sql, "SELECT id, file, version, last_seen FROM object", "")
	{
		const char *id = or_empty(sql_text(row, 0));
		auto_free char *path = store_index_path(other, or_empty(sql_text(row, 1)));
		int64_t last_seen = sql_run(&store->sql, "SELECT last_seen FROM object WHERE id = ?", "s", id);

		if (verify_object(other, id) && take_in(store, path, NULL)) {
			sql_run(&store->sql,
				"UPDATE object SET version = nullif(max(ifnull(version, ''), ?), ''), last_seen = "
				"max(?, ?) WHERE id = ?",
				"siis", or_empty(sql_text(row, 2)), last_seen, (int64_t)sqlite3_column_int64(row, 3),
				id);
			continue;
		}
		say("%s", error_message());
		sql_run(&other->sql, "INSERT INTO doomed VALUES (?)", "s", id);
		store->has_litter = true;
		tally->failed++;
	}
	/* Only from our copy of its catalog, so that no row of theirs comes without its object. */
	remove_doomed_objects(other);
	copy_catalog(store, other);
}

static int finish(const struct invocation *invocation, struct store *store, struct tally *tally)
{
	link_kernels(store, true);
	count_objects(store, tally);
	return store_publish(store) ? print_tally(tally, invocation->add.json) : cannot_run();
}

int merge_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	struct tally tally = { 0 };

	if (!store_open(invocation->folder, STORE_CREATE, &store))
		return cannot_run();
	for (size_t i = 0; i < invocation->argument_count; i++) {
		auto_store struct store other = { 0 };

		if (store_open(invocation->arguments[i], STORE_READ, &other)) {
			merge_database(&store, &other, &tally);
		} else {
			say("%s", error_message());
			tally.failed++;
		}
	}
	return finish(invocation, &store, &tally);
}

/* What a catalog that can still be read knows of sources is worth keeping: no index file has it. */
static void salvage_catalog(struct store *store, struct store *old)
{
	sql_each(row, &old->sql,
		 "SELECT object FROM name UNION SELECT object FROM source UNION SELECT kernel FROM member UNION SELECT "
		 "module FROM member",
		 "") if (!sql_run(&store->sql, "SELECT 1 FROM object WHERE id = ?", "s", sql_text(row, 0)))
		sql_run(&old->sql, "INSERT OR IGNORE INTO doomed VALUES (?)", "s", sql_text(row, 0));
	remove_doomed_objects(old);
	copy_catalog(store, old);
	copy_rows(store, old, "SELECT version, last_seen, id FROM object",
		  "UPDATE object SET version = ?, last_seen = ? WHERE id = ?");
	copy_rows(store, old, "SELECT * FROM run", "INSERT INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
}

int rebuild_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	auto_store struct store old = { 0 };
	CLEANUP(string_list_free) string_list files = { 0 };
	struct tally tally = { 0 };

	if (!store_open(invocation->folder, STORE_REBUILD, &store))
		return cannot_run();

	bool is_readable = store_open(invocation->folder, STORE_READ, &old);

	if (!is_readable && !strstr(error_message(), "symdb rebuild"))
		return cannot_run();
	store_list_index_files(&store, &files);
	vector_each (file, &files) {
		auto_free char *path = store_index_path(&store, *file);

		if (!take_in(&store, path, *file)) {
			say("%s", error_message());
			tally.failed++;
		}
	}
	if (is_readable)
		salvage_catalog(&store, &old);
	return finish(invocation, &store, &tally);
}
