#include "build-db/write/name_table.h"

#include "common/hash.h"

#define NAMES_PER_BUCKET 4

struct name_entry {
	uint64_t bucket;
	uint32_t symbol, tag;
};
typedef VECTOR(struct name_entry) name_entries;

static void bucket_row(const void *context, size_t row, uint64_t *cells)
{
	cells[NAME_BUCKET_END] = ((const uint32_t *)context)[row];
}

static void entry_row(const void *context, size_t row, uint64_t *cells)
{
	const struct name_entry *entry = (const struct name_entry *)context + row;

	cells[NAME_ENTRY_SYMBOL] = entry->symbol;
	cells[NAME_ENTRY_TAG] = entry->tag;
}

void encode_name_table(const struct object *object, struct table *buckets, struct table *entries)
{
	uint64_t bucket_count = object->symbols.count / NAMES_PER_BUCKET + 1;
	auto_free uint32_t *ends = must_allocate(bucket_count, sizeof(*ends));
	name_entries names = { 0 };

	for (uint32_t i = 0; i < object->symbols.count; i++) {
		uint64_t hash = hash_string(object->symbols.items[i].name);

		if (object->symbols.items[i].flags & SYMBOL_HIDDEN)
			continue;
		vector_push(&names, (struct name_entry){ NAME_BUCKET(hash, bucket_count), i + 1, NAME_TAG(hash) });
		ends[NAME_BUCKET(hash, bucket_count)]++;
	}
	for (uint64_t bucket = 1; bucket < bucket_count; bucket++)
		ends[bucket] += ends[bucket - 1];
	vector_sort_by_key(&names);
	buckets->column_count = NAME_BUCKET_COLUMN_COUNT;
	table_measure_rows(buckets, bucket_count, bucket_row, ends);
	table_put_rows(buckets, bucket_row, ends);
	entries->column_count = NAME_ENTRY_COLUMN_COUNT;
	table_measure_rows(entries, names.count, entry_row, names.items);
	table_put_rows(entries, entry_row, names.items);
	vector_free(&names);
}
