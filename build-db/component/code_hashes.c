/* Code hashes: a byte for each aligned block of a program's or library's code. */
#include "build-db/elf/code.h"
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/write/encoder.h"
#include "query/lib/witness.h"

static void hash_section(const struct code_section *section, struct code_hashes *hashes)
{
	uint64_t skipped = -section->key % CODE_BLOCK_SIZE;
	struct cursor bytes = cursor_at(section->bytes, skipped);
	struct code_run run = { section->key + skipped, hashes->hashes.count, cursor_left(&bytes) / CODE_BLOCK_SIZE };

	for (uint64_t block = 0; block < run.block_count; block++)
		vector_push(&hashes->hashes, hash_code_block(cursor_bytes(&bytes, CODE_BLOCK_SIZE)));
	if (run.block_count)
		vector_push(&hashes->runs, run);
}

/* Code that is changed after it is loaded gets no hashes. */
static void read_code_hashes(struct source *source)
{
	struct code_hashes *hashes = &source->object->code_hashes;
	code_sections code = { 0 };

	hashes->is_read = !is_relocatable(source) && !is_patched_by_kernel(source) && list_code(source, &code);
	if (hashes->is_read && !has_text_relocations(source))
		vector_each (section, &code)
			if (!section->may_change)
				hash_section(section, hashes);
	vector_free(&code);
}

static void free_code_hashes(struct object *object)
{
	vector_free(&object->code_hashes.runs);
	vector_free(&object->code_hashes.hashes);
}

/* Positive if `a` is to be kept. A file with section headers has more runs than one without. */
static int compare_runs(const struct code_hashes *a, const struct code_hashes *b)
{
	ORDER_BY(a->runs.count, b->runs.count);
	ORDER_BY(a->hashes.count, b->hashes.count);
	return a->runs.count ? memcmp(a->runs.items, b->runs.items, a->runs.count * sizeof(*a->runs.items)) : 0;
}

static void translate_runs(const struct join *join, struct code_hashes *hashes)
{
	size_t kept = 0;

	vector_each (run, &hashes->runs)
		if (translate_key(join, &run->key) && run->key % CODE_BLOCK_SIZE == 0)
			hashes->runs.items[kept++] = *run;
	hashes->runs.count = kept;
	vector_sort_by_key(&hashes->runs);
}

/* Two files of one build ID whose code differs were patched after linking. Either may be the one that ran. */
static void join_code_hashes(struct object *base, struct object *other, const struct join *join)
{
	struct code_hashes *kept = &base->code_hashes;
	struct code_hashes *offered = &other->code_hashes;

	if (!offered->is_read)
		return;
	translate_runs(join, offered);

	int preference = !kept->is_read ? 1 : join->other_is_newer ?: compare_runs(offered, kept);

	if (preference > 0) {
		free_code_hashes(base);
		*kept = *offered;
		*offered = (struct code_hashes){ 0 };
	} else if (preference == 0) {
		for (size_t i = 0; i < kept->hashes.count; i++)
			if (kept->hashes.items[i] != offered->hashes.items[i])
				kept->hashes.items[i] = CODE_HASH_UNKNOWN;
	}
}

static void encode_code_hashes(const struct object *object, struct encoder *encoder)
{
	const struct code_hashes *hashes = &object->code_hashes;
	map_rows rows = { 0 };

	if (!hashes->is_read)
		return;

	text *bytes = encode_chunk(encoder, CHUNK_CODE_HASHES);

	vector_each (run, &hashes->runs) {
		if (rows.count && run->key < vector_last(&rows)->key)
			continue;
		map_append(&rows, (struct map_row){ run->key,
						    { [MAP_FIRST_HASH] = (uint32_t)bytes->count + 1,
						      [MAP_FIRST_BLOCK] = (uint32_t)(run->key / CODE_BLOCK_SIZE) } });
		map_append(&rows, (struct map_row){ .key = run->key + run->block_count * CODE_BLOCK_SIZE });
		put_bytes(bytes, hashes->hashes.items + run->first_hash, run->block_count);
	}
	if (rows.count)
		encode_map(encoder, CHUNK_CODE_MAP, &rows);
	vector_free(&rows);
}

static bool read_back_runs(const struct symq_index *index, const map_rows *rows, struct code_hashes *hashes)
{
	for (size_t i = 0; i + 1 < rows->count; i++) {
		const struct map_row *row = &rows->items[i];
		struct code_run run = { row->key, hashes->hashes.count, (row[1].key - row->key) / CODE_BLOCK_SIZE };

		if (!row->values[MAP_FIRST_HASH])
			continue;
		if (!run.block_count || row->values[MAP_FIRST_HASH] - 1 != run.first_hash)
			return index_damaged(index, "its code hashes are out of order");

		const uint8_t *stored = index_code_hashes(index, run.first_hash, run.block_count);

		if (!stored)
			return false;
		for (uint64_t block = 0; block < run.block_count; block++)
			vector_push(&hashes->hashes, stored[block]);
		vector_push(&hashes->runs, run);
	}
	return true;
}

static bool read_back_code_hashes(const struct symq_index *index, struct object *object)
{
	map_rows rows = { 0 };
	bool intact =
		read_index_map(index, CHUNK_CODE_MAP, &rows) && read_back_runs(index, &rows, &object->code_hashes);

	object->code_hashes.is_read = index_component_state(index, CHUNK_CODE_HASHES) == COMPONENT_STORED;
	vector_free(&rows);
	return intact;
}

const struct component code_hashes_component = {
	.chunks = { { CHUNK_CODE_HASHES }, { CHUNK_CODE_MAP, LEAF_COLUMN_COUNT } },
	.read = read_code_hashes,
	.join = join_code_hashes,
	.encode = encode_code_hashes,
	.read_back = read_back_code_hashes,
	.deinit = free_code_hashes,
};
