#include "build-db/assemble/extent.h"

#include "build-db/normalize/normalize.h"
#include "query/lib/witness.h"

#define REVISIONS_DIFFER_BY 16 /* one part in so many */

static uint64_t count_symbols(const struct object *object)
{
	uint64_t count = 0;

	vector_each (symbol, &object->symbols)
		count += symbol->origin == ORIGIN_SYMTAB;
	return count;
}

static uint64_t weigh_names_from(const struct object *object, enum symbol_origin first, enum symbol_origin last)
{
	uint64_t bytes = 0;

	vector_each (symbol, &object->symbols)
		bytes += first <= symbol->origin && symbol->origin <= last ? strlen(symbol->name) : 0;
	return bytes;
}

/* Those of the other origins only stand in for a symbol table. */
static uint64_t weigh_symbol_names(const struct object *object)
{
	return weigh_names_from(object, ORIGIN_SYMTAB, ORIGIN_PLT);
}

static uint64_t weigh_variables(const struct object *object)
{
	uint64_t bytes = 0;

	vector_each (block, &object->cold.chunks[CHUNK_VARIABLES - FIRST_COLD_CHUNK].list)
		bytes += block->size;
	return bytes;
}

static uint64_t count_bytes_with_lines(const struct object *object)
{
	const map_rows *rows = &object->lines.rows;
	uint64_t bytes = 0;

	for (size_t i = 0; i + 1 < rows->count; i++)
		if (rows->items[i].values[MAP_SCOPE] && rows->items[i].values[MAP_LINE])
			bytes += rows->items[i + 1].key - rows->items[i].key;
	return bytes;
}

static uint64_t weigh_names(const struct object *object)
{
	return weigh_frames(&object->lines);
}

static uint64_t count_call_sites(const struct object *object)
{
	const uint64_t *keys = object->call_sites.keys.items;
	uint64_t count = 0;

	for (size_t i = 0; i < object->call_sites.keys.count; i++)
		count += !i || keys[i] != keys[i - 1];
	return count;
}

/* One block in 255 has the hash of zeros by chance, so only runs of them are left out. */
static uint64_t count_code_blocks(const struct object *object)
{
	const uint8_t *hashes = object->code_hashes.hashes.items;
	uint8_t zeros = hash_code_block((const uint8_t[CODE_BLOCK_SIZE]){ 0 });
	uint64_t count = 0;

	for (size_t i = 0; i < object->code_hashes.hashes.count; i++)
		count += i < 2 || hashes[i] != zeros || hashes[i - 1] != zeros || hashes[i - 2] != zeros;
	return count;
}

static uint64_t count_bytes_with_rules(const struct object *object)
{
	interval_list ranges = { 0 };
	uint64_t bytes = 0;

	vector_each (range, &object->unwind.ranges)
		vector_push(&ranges, *range);
	flatten_intervals(&ranges);
	vector_each (range, &ranges)
		bytes += range->end - range->start;
	vector_free(&ranges);
	return bytes;
}

static const struct measure {
	const char *name;
	uint64_t (*of)(const struct object *object);
	bool is_all_or_nothing;
	bool is_optional; /* `--lean` reads none */
} measures[] = {
	{ "lines", count_bytes_with_lines, true },  { "names of functions and files", weigh_names, true },
	{ "code", count_code_blocks, true },        { "symbols", count_symbols },
	{ "call sites", count_call_sites },         { "unwind rules", count_bytes_with_rules },
	{ "names of symbols", weigh_symbol_names }, { "variables", weigh_variables, .is_optional = true },
};
_Static_assert(ARRAY_COUNT(measures) <= MAX_MEASURES, "each has an amount");

struct extent measure_extent(const struct object *object)
{
	struct extent extent = { 0 };

	array_each (measure, measures)
		extent.amounts[measure - measures] = measure->of(object);
	return extent;
}

void relax_extent(struct extent *extent)
{
	array_each (amount, extent->amounts)
		*amount -= *amount / REVISIONS_DIFFER_BY;
}

const char *find_loss(const struct object *object, const struct extent *least)
{
	array_each (measure, measures) {
		uint64_t had = least->amounts[measure - measures];
		uint64_t has = had ? measure->of(object) : 0;

		if (has < had && (has || !measure->is_optional))
			return measure->name;
	}
	return NULL;
}

const char *find_poorer_copy(const struct object *file, const struct object *old, const struct extent *least)
{
	/* Stripping leaves them, so the file that runs has all. */
	if (file->is_read_again && file->call_sites.is_read &&
	    weigh_names_from(file, ORIGIN_DYNSYM, ORIGIN_DYNSYM) < weigh_names_from(old, ORIGIN_DYNSYM, ORIGIN_DYNSYM))
		return "exported names";
	/* Go's own table and DWARF are not copies of each other, and a note says that lines are partial. */
	if ((file->flags ^ old->flags) & OBJECT_LINES_FROM_GO || (file->lines.rows.count && file->strings[OBJECT_NOTE]))
		return NULL;
	/* A file with both lines and code has had nothing stripped from it. */
	if (file->is_read_again && file->lines.rows.count && file->call_sites.is_read)
		return find_loss(file, least);
	array_each (measure, measures) {
		uint64_t amount = measure->is_all_or_nothing ? measure->of(file) : 0;

		if (amount && amount < least->amounts[measure - measures])
			return measure->name;
	}
	return NULL;
}
