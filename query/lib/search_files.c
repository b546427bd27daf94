#include "query/lib/search_files.h"

#include "common/bytes.h"
#include "query/lib/word_file.h"

/* Each part is several times as large as the next, so no filter comes near this. */
#define MAX_FILTER_PARTS 64

struct open_part {
	struct filter_part shape;
	struct word_file words;
};

struct name_filter {
	const struct symq_database *database;
	sqlite3_stmt *by_id, *unfiltered;
	bool lacks_files;
	size_t part_count;
	struct open_part *parts[MAX_FILTER_PARTS];
};

static uint64_t number_at(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
}

static bool open_part(struct name_filter *filter, sqlite3_stmt *row)
{
	struct open_part *part = filter->part_count < MAX_FILTER_PARTS ? malloc(sizeof(*part)) : NULL;

	if (!part)
		return false;
	filter->parts[filter->part_count++] = part;
	part->shape = (struct filter_part){ number_at(row, 0), number_at(row, 1), number_at(row, 2), number_at(row, 3),
					    number_at(row, 4) };

	bool lacks_files = number_at(row, 5) == FILTER_REVISION_WITHOUT_FILES;

	filter->lacks_files |= lacks_files;
	return word_file_open(filter->database->folder, part->shape.file, &part->words) &&
	       (lacks_files || number_at(row, 5) == FILTER_REVISION) && part->shape.id_words <= MAX_ID_WORDS &&
	       part->shape.bucket_bits <= MAX_FILTER_BUCKET_BITS;
}

static bool open_parts(struct name_filter *filter)
{
	static const char query[] = "SELECT file, objects, id_words, entries, bucket_bits, revision FROM filter";
	auto_statement sqlite3_stmt *row = NULL;
	int status = sqlite3_prepare_v2(filter->database->catalog, query, -1, &row, NULL);

	while (row && (status = sqlite3_step(row)) == SQLITE_ROW && open_part(filter, row))
		continue;
	return status == SQLITE_DONE && filter->part_count;
}

struct name_filter *name_filter_open(const struct symq_database *database)
{
	struct name_filter *filter = calloc(1, sizeof(*filter));

	if (!filter)
		return NULL;
	filter->database = database;
	if (open_parts(filter) && catalog_prepare(database, WITH_ID, &filter->by_id) &&
	    catalog_prepare(database, NOT_IN_FILTER, &filter->unfiltered))
		return filter;
	name_filter_close(filter);
	return NULL;
}

void name_filter_close(struct name_filter *filter)
{
	if (!filter)
		return;
	for (size_t i = 0; i < filter->part_count; i++) {
		word_file_close(&filter->parts[i]->words);
		free(filter->parts[i]);
	}
	sqlite3_finalize(filter->by_id);
	sqlite3_finalize(filter->unfiltered);
	free(filter);
}

/* An object that has been removed is still in the filter, and is then not found in the catalog. */
static bool append_object(struct name_filter *filter, const struct filter_part *shape, struct word_file *ids,
			  uint64_t number, struct catalog_entries *entries)
{
	char id[MAX_ID_LENGTH + 1] = "";
	uint64_t word;

	for (uint64_t i = 0; i < shape->id_words; i++) {
		if (!word_at(ids, number * shape->id_words + i, &word))
			return false;
		store_integer((uint8_t *)id + i * WORD_SIZE, WORD_SIZE, false, word);
	}
	sqlite3_bind_text(filter->by_id, 1, id, -1, SQLITE_TRANSIENT);
	return catalog_append_rows(filter->database, filter->by_id, entries);
}

static bool search_part(struct name_filter *filter, struct open_part *part, uint64_t key, size_t limit,
			struct catalog_entries *entries)
{
	const struct filter_part *shape = &part->shape;
	uint64_t bucket = filter_bucket(shape, key);
	uint64_t first = filter_entries_start(shape);
	uint64_t start = 0;
	uint64_t position;
	uint64_t entry;
	uint64_t end;

	if ((bucket && !word_at(&part->words, filter_buckets_start(shape) + bucket - 1, &start)) ||
	    !word_at(&part->words, filter_buckets_start(shape) + bucket, &end) ||
	    !find_word(&part->words, first + start, first + end, key, &position))
		return false;

	/* A second view of the file, so that the IDs and the entries do not evict each other's page. */
	struct word_file ids = part->words;

	for (; position < first + end; position++) {
		if (!word_at(&part->words, position, &entry))
			return false;
		if ((entry & ~FILTER_OBJECT_MASK) != key)
			break;
		if (entries->count > limit || !append_object(filter, shape, &ids, entry & FILTER_OBJECT_MASK, entries))
			return false;
	}
	return true;
}

bool name_filter_search(struct name_filter *filter, const char *name, size_t limit, struct catalog_entries *entries)
{
	bool done = !(filter->lacks_files && *name == '/') &&
		    catalog_append_rows(filter->database, filter->unfiltered, entries);

	for (size_t i = 0; done && i < filter->part_count; i++)
		done = search_part(filter, filter->parts[i], filter_key(name), limit, entries);
	catalog_order_entries(entries);
	return done;
}

/* The file has all lowest addresses, sorted, and then all highest ones, sorted. */
bool count_objects_spanning(const struct symq_database *database, uint64_t address, uint64_t *count, uint64_t *total)
{
	auto_statement sqlite3_stmt *row = NULL;
	CLEANUP(word_file_close) struct word_file words = { .descriptor = -1 };
	uint64_t started;
	uint64_t ended;

	if (address == UINT64_MAX ||
	    sqlite3_prepare_v2(database->catalog, "SELECT file, objects FROM spans", -1, &row, NULL) != SQLITE_OK ||
	    sqlite3_step(row) != SQLITE_ROW)
		return false;

	uint64_t objects = number_at(row, 1);

	if (!word_file_open(database->folder, number_at(row, 0), &words) ||
	    !find_word(&words, 0, objects, address + 1, &started) ||
	    !find_word(&words, objects, 2 * objects, address, &ended))
		return false;
	*total = objects;
	*count = started - (ended - objects);
	return true;
}
