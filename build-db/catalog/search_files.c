#include "build-db/catalog/search_files.h"

#include <sys/stat.h>

#include "build-db/catalog/name_filter.h"
#include "build-db/catalog/word_writer.h"
#include "common/error.h"
#include "common/files.h"
#include "common/scan.h"
#include "query/lib/word_file.h"
#include "schema/catalog.h"

/* With fewer objects, a query opens them all about as quickly. */
#define MIN_SEARCHED_OBJECTS 16

static bool has_spans(struct store *store)
{
	bool is_there = false;

	sql_each (row, &store->sql, "SELECT file, objects FROM spans")
		is_there = has_search_file(store, sql_unsigned(row, 0), 2 * sql_unsigned(row, 1));
	return is_there;
}

static bool write_spans(struct store *store)
{
	struct sql *sql = &store->sql;
	size_t count = (size_t)sql_run(sql, "SELECT count(*) FROM object WHERE high NOT NULL");
	auto_free uint64_t *bounds = must_allocate(2 * count + 1, sizeof(*bounds));
	size_t filled = 0;

	sql_script(sql, "DELETE FROM spans");
	if (!count)
		return true;
	sql_each (row, sql, "SELECT low, high FROM object WHERE high NOT NULL LIMIT ?", count) {
		bounds[filled] = FLIP_ADDRESS(sql_unsigned(row, 0));
		bounds[count + filled++] = FLIP_ADDRESS(sql_unsigned(row, 1));
	}
	sort_by_key(bounds, count, sizeof(*bounds));
	sort_by_key(bounds + count, count, sizeof(*bounds));

	auto_word_writer struct word_writer writer;

	word_writer_init(&writer, store, hash_bytes(bounds, 2 * count * sizeof(*bounds), 0));
	for (size_t i = 0; i < 2 * count; i++)
		put_word(&writer, bounds[i]);
	if (!word_writer_finish(&writer))
		return false;
	sql_run(sql, "INSERT INTO spans VALUES (?, ?)", writer.number, count);
	return true;
}

bool update_search_files(struct store *store)
{
	if (sql_run(&store->sql, "SELECT count(*) FROM object") >= MIN_SEARCHED_OBJECTS)
		return update_name_filter(store) && (has_spans(store) || write_spans(store));
	drop_name_filter(store);
	return true;
}

/* Whatever has another form of name is not symdb's. */
static bool parse_file_name(const char *name, uint64_t *number)
{
	*number = strtoull(name, NULL, 16);

	auto_free char *expected = must_format(SEARCH_FILE_FORMAT, *number);

	return equal(name, expected);
}

void delete_old_search_files(struct store *store)
{
	CLEANUP(string_list_free) string_list names = { 0 };
	auto_free char *folder = must_format("%s/" SEARCH_FOLDER, store->folder);
	bool has_deleted = false;
	uint64_t number;

	list_folder(folder, &names);
	vector_each (name, &names) {
		if (!parse_file_name(*name, &number) ||
		    sql_run(&store->sql,
			    "SELECT 1 FROM filter WHERE file = ?1 UNION SELECT 1 FROM spans WHERE file = ?1", number))
			continue;

		auto_free char *path = search_file_path(store, number);

		has_deleted |= unlink(path) == 0;
	}
	if (has_deleted)
		rmdir(folder);
}

static bool verify_file(const struct store *store, uint64_t number, uint64_t word_count)
{
	CLEANUP(word_file_close) struct word_file file;
	bool is_sound = word_file_open(store->folder, number, &file);
	uint64_t word;

	for (uint64_t position = 0; is_sound && position < word_count; position += WORDS_PER_PAGE)
		is_sound = word_at(&file, position, &word);
	return is_sound;
}

bool verify_search_files(struct store *store)
{
	bool are_sound = true;

	if (!sql_run(&store->sql, "SELECT 1 FROM sqlite_schema WHERE name = 'filter'"))
		return true;
	sql_each (row, &store->sql,
		  "SELECT file, objects * id_words + entries + (1 << bucket_bits) FROM filter"
		  " UNION ALL SELECT file, 2 * objects FROM spans")
		are_sound = are_sound && verify_file(store, sql_unsigned(row, 0), sql_unsigned(row, 1));
	return are_sound;
}
