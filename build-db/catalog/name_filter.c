#include "build-db/catalog/name_filter.h"

#include "build-db/catalog/index_files.h"
#include "build-db/catalog/name_keys.h"
#include "build-db/catalog/word_writer.h"
#include "common/bytes.h"
#include "query/lib/word_file.h"

/* A new part is sorted in memory, and is closed once it has this many entries. */
#define NEW_PART_ENTRIES (4U << 20)
#define ENTRIES_PER_BUCKET 128
/* Two parts are merged unless one is this many times as large. Any that is smaller than the floor counts as that. */
#define PART_SIZE_RATIO 4
#define PART_SIZE_FLOOR (32U << 10)

typedef VECTOR(struct filter_part) part_list;

struct part_writer {
	struct filter_part shape;
	struct word_writer words;
	uint64_t *bucket_sizes;
};

static void part_writer_init(struct part_writer *part, const struct store *store, struct filter_part shape)
{
	shape.bucket_bits = bit_width(shape.entry_count / ENTRIES_PER_BUCKET);
	part->shape = shape;
	part->bucket_sizes = must_allocate(1ULL << shape.bucket_bits, sizeof(uint64_t));
	word_writer_init(&part->words, store, shape.file);
}

static void part_writer_deinit(struct part_writer *part)
{
	word_writer_deinit(&part->words);
	free(part->bucket_sizes);
}

static void put_entry(struct part_writer *part, uint64_t entry)
{
	put_word(&part->words, entry);
	part->bucket_sizes[filter_bucket(&part->shape, entry)]++;
}

static bool finish_part(struct store *store, struct part_writer *part)
{
	const struct filter_part *shape = &part->shape;

	for (uint64_t bucket = 0, end = 0; bucket < 1ULL << shape->bucket_bits; bucket++)
		put_word(&part->words, end += part->bucket_sizes[bucket]);
	if (!word_writer_finish(&part->words))
		return false;
	sql_run(&store->sql, "REPLACE INTO filter VALUES (?, ?, ?, ?, ?, ?)", shape->file, shape->object_count,
		shape->id_words, shape->entry_count, shape->bucket_bits, FILTER_REVISION);
	return true;
}

struct new_part {
	struct filter_part shape;
	string_list ids;
	word_list entries;
};

static void new_part_deinit(struct new_part *part)
{
	string_list_free(&part->ids);
	vector_free(&part->entries);
	part->shape = (struct filter_part){ 0 };
}

/* An index that cannot be read stays outside the filter, so that each query meets it and reports it. */
static void add_object(const struct store *store, const char *file, struct new_part *part)
{
	auto_index struct symq_index *index = NULL;
	size_t before = part->entries.count;

	if (open_stored_index(store, file, &index) != INDEX_SOUND ||
	    !add_name_keys(index, part->ids.count, &part->entries)) {
		part->entries.count = before;
		return;
	}

	const char *id = index_text(index, OBJECT_ID);

	vector_push(&part->ids, must_copy(id));
	part->shape.file = hash_bytes(file, strlen(file), part->shape.file + FILTER_REVISION);
	part->shape.id_words = max_u64(part->shape.id_words, align_up(strlen(id), WORD_SIZE) / WORD_SIZE);
}

static void sort_without_repeats(word_list *words)
{
	size_t kept = 0;

	vector_sort_by_key(words);
	vector_each (word, words)
		if (!kept || *word != words->items[kept - 1])
			words->items[kept++] = *word;
	words->count = kept;
}

static bool write_new_part(struct store *store, struct new_part *part)
{
	CLEANUP(part_writer_deinit) struct part_writer writer;

	sort_without_repeats(&part->entries);
	part->shape.object_count = part->ids.count;
	part->shape.entry_count = part->entries.count;
	part_writer_init(&writer, store, part->shape);
	vector_each (id, &part->ids) {
		auto_free uint8_t *padded = must_allocate(part->shape.id_words * WORD_SIZE + 1, 1);

		memcpy(padded, *id, strlen(*id) + 1);
		for (uint64_t i = 0; i < part->shape.id_words; i++)
			put_word(&writer.words, load_le64(padded + i * WORD_SIZE));
	}
	vector_each (entry, &part->entries)
		put_entry(&writer, *entry);
	if (!finish_part(store, &writer))
		return false;
	vector_each (id, &part->ids)
		sql_run(&store->sql, "DELETE FROM unfiltered WHERE id = ?", *id);
	new_part_deinit(part);
	return true;
}

static bool cover_new_objects(struct store *store)
{
	CLEANUP(string_list_free) string_list files = { 0 };
	CLEANUP(new_part_deinit) struct new_part part = { 0 };

	sql_collect(sql_query(&store->sql, "SELECT file FROM unfiltered CROSS JOIN object USING (id)"), &files);
	vector_each (file, &files) {
		add_object(store, *file, &part);
		if (max_u64(part.entries.count, part.ids.count) >= NEW_PART_ENTRIES && !write_new_part(store, &part))
			return false;
	}
	return !part.ids.count || write_new_part(store, &part);
}

/* One of two parts that are being merged. */
struct part_reader {
	const struct filter_part *shape;
	struct word_file words;
	uint64_t first_object; /* the number that its first object has in the merged part */
	uint64_t used;         /* how many of its entries have been written */
	uint64_t next;         /* the entry after those, renumbered */
};

static void part_reader_deinit(struct part_reader *reader)
{
	word_file_close(&reader->words);
}

static bool has_entries_left(const struct part_reader *reader)
{
	return reader->used < reader->shape->entry_count;
}

static bool load_next_entry(struct part_reader *reader)
{
	if (has_entries_left(reader) &&
	    !word_at(&reader->words, filter_entries_start(reader->shape) + reader->used, &reader->next))
		return false;
	reader->next += reader->first_object;
	return true;
}

static bool start_reading(const struct store *store, struct part_reader *reader, struct part_writer *writer)
{
	const struct filter_part *shape = reader->shape;

	if (!word_file_open(store->folder, shape->file, &reader->words))
		return false;
	for (uint64_t object = 0; object < shape->object_count; object++)
		for (uint64_t i = 0; i < writer->shape.id_words; i++) {
			uint64_t word = 0;

			if (i < shape->id_words && !word_at(&reader->words, object * shape->id_words + i, &word))
				return false;
			put_word(&writer->words, word);
		}
	return load_next_entry(reader);
}

static bool merge_parts(struct store *store, const struct filter_part *a, const struct filter_part *b)
{
	CLEANUP(part_reader_deinit) struct part_reader first = { a, { .descriptor = -1 }, 0 };
	CLEANUP(part_reader_deinit) struct part_reader second = { b, { .descriptor = -1 }, a->object_count };
	CLEANUP(part_writer_deinit) struct part_writer writer;

	part_writer_init(&writer, store,
			 (struct filter_part){ .file = hash_bytes(&a->file, sizeof(a->file), b->file),
					       .object_count = a->object_count + b->object_count,
					       .id_words = max_u64(a->id_words, b->id_words),
					       .entry_count = a->entry_count + b->entry_count });
	if (!start_reading(store, &first, &writer) || !start_reading(store, &second, &writer))
		return false;
	while (has_entries_left(&first) || has_entries_left(&second)) {
		bool is_first = has_entries_left(&first) && (!has_entries_left(&second) || first.next < second.next);
		struct part_reader *reader = is_first ? &first : &second;

		put_entry(&writer, reader->next);
		reader->used++;
		if (!load_next_entry(reader))
			return false;
	}
	if (!finish_part(store, &writer))
		return false;
	sql_run(&store->sql, "DELETE FROM filter WHERE file IN (?, ?)", a->file, b->file);
	return true;
}

static void part_list_free(part_list *parts)
{
	vector_free(parts);
}

/* The smallest comes first. */
static void list_parts(struct store *store, part_list *parts)
{
	sql_each (row, &store->sql, "SELECT * FROM filter ORDER BY entries, file")
		vector_push(parts,
			    (struct filter_part){ sql_unsigned(row, 0), sql_unsigned(row, 1), sql_unsigned(row, 2),
						  sql_unsigned(row, 3), sql_unsigned(row, 4) });
}

static bool are_worth_merging(const struct filter_part *smaller, const struct filter_part *larger)
{
	return max_u64(smaller->entry_count, PART_SIZE_FLOOR) * PART_SIZE_RATIO > larger->entry_count &&
	       smaller->object_count + larger->object_count <= FILTER_OBJECT_MASK;
}

static bool merge_like_parts(struct store *store)
{
	for (;;) {
		CLEANUP(part_list_free) part_list parts = { 0 };
		size_t i = 1;

		list_parts(store, &parts);
		while (i < parts.count && !are_worth_merging(&parts.items[i - 1], &parts.items[i]))
			i++;
		if (i >= parts.count)
			return true;
		if (!merge_parts(store, &parts.items[i - 1], &parts.items[i]))
			return false;
	}
}

/* Removed and replaced indexes stay in the filter, until they are half of it. */
static bool is_worth_keeping(struct store *store)
{
	CLEANUP(part_list_free) part_list parts = { 0 };

	list_parts(store, &parts);
	vector_each (part, &parts)
		if (part->bucket_bits > MAX_FILTER_BUCKET_BITS || part->id_words > MAX_ID_WORDS ||
		    !has_search_file(store, part->file, filter_buckets_start(part) + (1ULL << part->bucket_bits)))
			return false;
	return !sql_run(&store->sql,
			"SELECT max(revision != ?) OR sum(objects) >= 2 * (SELECT count(*) FROM object) FROM filter",
			FILTER_REVISION);
}

void drop_name_filter(struct store *store)
{
	sql_script(&store->sql, "DELETE FROM filter; INSERT OR IGNORE INTO unfiltered SELECT id FROM object");
}

bool update_name_filter(struct store *store)
{
	if (!is_worth_keeping(store))
		drop_name_filter(store);
	if (cover_new_objects(store) && merge_like_parts(store))
		return true;
	if (error_number())
		return false;
	/* A merge has met a damaged part. */
	drop_name_filter(store);
	return cover_new_objects(store) && merge_like_parts(store);
}
