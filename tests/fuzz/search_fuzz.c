/* A search file with sound checksums and any content, under any shape that a catalog may claim for it. */
#include "build-db/catalog/word_writer.h"
#include "query/lib/search_files.h"
#include "tests/fuzz/harness.h"

#define SHAPE_SIZE 4
#define NAME "outer"

/* A byte stands for a small number, a huge one, or an entry with the key that is sought. */
static uint64_t word_of(uint8_t byte)
{
	if (byte < 128)
		return byte;
	return byte < 192 ? 0 - (uint64_t)(byte - 127) : filter_key(NAME) | (byte - 192U);
}

static void write_words(struct store *store, const uint8_t *data, size_t size)
{
	auto_word_writer struct word_writer writer;

	word_writer_init(&writer, store, 1);
	for (size_t i = 0; i < size; i++)
		put_word(&writer, word_of(data[i]));
	must_hold(word_writer_finish(&writer));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct store store;

	if (size < SHAPE_SIZE)
		return 0;
	if (!store.folder) {
		auto_free char *folder = must_format("%s/search-db", getenv("TMPDIR") ?: P_tmpdir);

		must_hold(store_open(folder, STORE_CREATE, &store));
	}
	write_words(&store, data + SHAPE_SIZE, size - SHAPE_SIZE);
	sql_run(&store.sql, "REPLACE INTO filter VALUES (1, ?, ?, ?, ?, ?)", word_of(data[0]), word_of(data[1]),
		word_of(data[2]), word_of(data[3]), FILTER_REVISION);
	sql_run(&store.sql, "REPLACE INTO spans(rowid, file, objects) VALUES (1, 1, ?)", word_of(data[0]));

	struct symq_database database = { store.sql.handle, store.folder };
	struct name_filter *filter = name_filter_open(&database);
	auto_entries struct catalog_entries entries = { 0 };
	uint64_t count;
	uint64_t total;

	if (filter)
		name_filter_search(filter, NAME, SIZE_MAX, &entries);
	/* The catalog has no objects, so the filter can name none. */
	must_hold(!entries.count);
	name_filter_close(filter);
	count_objects_spanning(&database, data[1], &count, &total);
	return 0;
}
