#include "build-db/write/write.h"

#include <pthread.h>

#include "build-db/write/chunks.h"
#include "build-db/write/guide.h"
#include "build-db/write/line_order.h"
#include "build-db/write/name_table.h"
#include "build-db/write/range_map.h"
#include "common/version.h"
#include "query/lib/index.h"

/* The lines take about as long to encode as everything else. */
#define ROWS_WORTH_A_THREAD 100000

static void encode_object(const struct object *object, struct encoder *encoder)
{
	uint64_t cells[OBJECT_COLUMN_COUNT] = {
		[OBJECT_KIND] = object->kind,
		[OBJECT_FLAGS] = (object->flags & ~(uint32_t)OBJECT_HAS_LINES) |
				 (object->lines.rows.count ? OBJECT_HAS_LINES : 0),
		[OBJECT_NAME_RANK] = object->name_rank,
		[OBJECT_REVISION] = object->revision,
	};

	for (unsigned column = 0; column < OBJECT_STRING_COUNT; column++)
		cells[column] = encode_string(encoder, object->strings[column]);
	encode_row(encoder, CHUNK_OBJECT, cells);
}

static void encode_sections(const struct object *object, struct encoder *encoder)
{
	for (uint64_t number = 1; number <= object->sections.count; number++) {
		const struct section *section = &object->sections.items[number - 1];
		uint64_t cells[SECTION_COLUMN_COUNT] = {
			[SECTION_NAME] = encode_string(encoder, section->name),
			[SECTION_KEY] = section->key,
			[SECTION_ADDRESS] = section->address,
			[SECTION_BYTES] = section->size,
			[SECTION_FLAGS] = section->flags,
			[SECTION_ALIGNMENT] = section->alignment,
			[SECTION_LOAD_OFFSET] = section->load_offset,
		};

		encode_row(encoder, CHUNK_SECTIONS, cells);
		if (section->flags & SECTION_OVERLAY)
			encode_row(encoder, CHUNK_OVERLAYS, &number);
	}
	vector_each (segment, &object->segments) {
		uint64_t cells[SEGMENT_COLUMN_COUNT] = {
			[SEGMENT_ADDRESS] = segment->address,         [SEGMENT_MEMORY_SIZE] = segment->memory_size,
			[SEGMENT_FILE_OFFSET] = segment->file_offset, [SEGMENT_FILE_SIZE] = segment->file_size,
			[SEGMENT_EXECUTABLE] = segment->executable,
		};

		encode_row(encoder, CHUNK_SEGMENTS, cells);
	}
}

static void encode_functions(const struct lines *lines, const uint32_t *base_lines, struct encoder *encoder)
{
	vector_each (function, &lines->functions) {
		uint64_t cells[FUNCTION_COLUMN_COUNT] = {
			[FUNCTION_BASE_LINE] = *base_lines++,
			[FUNCTION_UNMANGLED] = function->unmangled,
			[FUNCTION_DECLARED_LINE] = function->declared_line,
			[FUNCTION_NEVER_RETURNS] = function->never_returns,
		};

		cells[FUNCTION_NAME] = encode_string(encoder, function->name);
		cells[FUNCTION_FILE] = encode_string(encoder, function->file);
		encode_row(encoder, CHUNK_FUNCTIONS, cells);
	}
}

static void encode_symbols(const struct object *object, struct encoder *encoder)
{
	vector_each (symbol, &object->symbols) {
		uint64_t cells[SYMBOL_COLUMN_COUNT] = {
			[SYMBOL_KEY] = symbol->key,         [SYMBOL_BYTES] = symbol->size,
			[SYMBOL_SECTION] = symbol->section, [SYMBOL_FLAGS] = symbol->flags,
			[SYMBOL_ORIGIN] = symbol->origin,   [SYMBOL_KERNEL_SIZE] = symbol->kernel_size,
			[SYMBOL_RANK] = symbol->rank,
		};

		cells[SYMBOL_NAME] = encode_string(encoder, symbol->name);
		cells[SYMBOL_VERSION] = encode_string(encoder, symbol->version);
		encode_row(encoder, CHUNK_SYMBOLS, cells);
	}
}

static void encode_regions_and_facts(const struct object *object, struct encoder *encoder)
{
	vector_each (region, &object->regions) {
		uint64_t cells[REGION_COLUMN_COUNT] = {
			[REGION_KEY] = region->key,
			[REGION_KIND] = region->kind,
			[REGION_SECTION] = region->section,
			[REGION_AFTER] = region->after,
			[REGION_OWNER] = region->owner,
			[REGION_BRANCH_KEY] = region->owner ? region->branch_key : region->key,
		};

		encode_row(encoder, CHUNK_REGIONS, cells);
	}
	vector_each (fact, &object->facts) {
		uint64_t cells[FACT_COLUMN_COUNT] = {
			[FACT_KIND] = fact->kind,
			[FACT_KEY] = fact->key,
			[FACT_BYTES] = fact->size,
			[FACT_TARGET] = fact->target,
			[FACT_TEXT] = encode_string(encoder, fact->text),
		};

		encode_row(encoder, CHUNK_FACTS, cells);
	}
}

/* Scopes have no strings, and are too many to copy, so they are packed straight from the model. */
static void scope_row(const void *context, size_t row, uint64_t *cells)
{
	const struct call_scope *scope = (const struct call_scope *)context + row;

	cells[SCOPE_FUNCTION] = scope->function;
	cells[SCOPE_CALLER] = scope->caller;
	cells[SCOPE_CALL_LINE] = scope->call_line;
	cells[SCOPE_CALL_COLUMN] = scope->call_column;
}

static void encode_tables(const struct object *object, const uint32_t *base_lines, struct encoder *encoder)
{
	const struct lines *lines = &object->lines;

	encode_object(object, encoder);
	encode_sections(object, encoder);
	encode_functions(lines, base_lines, encoder);
	encode_symbols(object, encoder);
	encode_regions_and_facts(object, encoder);
	each_component (component)
		component->encode(object, encoder);
	encoder_pack_rows(encoder);
	table_measure_rows(&encoder->chunks[CHUNK_SCOPES], lines->scopes.count, scope_row, lines->scopes.items);
	table_put_rows(&encoder->chunks[CHUNK_SCOPES], scope_row, lines->scopes.items);
}

/* The lines' share of the work, which another thread may do. */
struct line_job {
	struct lines *lines;
	struct table *map;
	uint32_t *base_lines;
	bool fits;
	pthread_t thread;
	bool is_running;
};

static void *order_lines(void *context)
{
	struct line_job *job = context;

	renumber_lines(job->lines);
	job->base_lines = make_lines_relative(job->lines);
	return NULL;
}

static void *encode_line_map(void *context)
{
	struct line_job *job = context;

	job->fits = encode_range_map(&job->lines->rows, job->map);
	return NULL;
}

static void start(struct line_job *job, void *(*step)(void *context))
{
	job->is_running =
		job->lines->rows.count > ROWS_WORTH_A_THREAD && pthread_create(&job->thread, NULL, step, job) == 0;
	if (!job->is_running)
		step(job);
}

static void finish(struct line_job *job)
{
	if (job->is_running)
		pthread_join(job->thread, NULL);
}

bool encode_index(struct object *object, text *bytes)
{
	struct encoder encoder;
	struct table *chunks = encoder.chunks;
	struct line_job lines = { .lines = &object->lines, .map = &chunks[CHUNK_LINE_MAP] };

	encoder_init(&encoder);
	start(&lines, order_lines);
	encode_name_table(object, &chunks[CHUNK_NAME_BUCKETS], &chunks[CHUNK_NAME_ENTRIES]);
	finish(&lines);
	start(&lines, encode_line_map);
	add_function_hints(&object->lines, &object->places);
	encode_map(&encoder, CHUNK_SYMBOL_MAP, &object->places);
	encode_tables(object, lines.base_lines, &encoder);
	finish(&lines);
	free(lines.base_lines);

	bool fits = lines.fits && !encoder.has_oversized_map;

	if (fits)
		encode_guide(object, chunks);
	lines_deinit(&object->lines);
	assemble_container(chunks, bytes);
	return fits || fail("too many lines or symbols: a map is limited to 2 GiB");
}

bool can_rewrite_index(const struct symq_index *index)
{
	const struct chunk_shape *shapes[CHUNK_TYPE_COUNT];
	int column_counts[CHUNK_TYPE_COUNT];

	list_chunk_shapes(shapes);
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		column_counts[type] = shapes[type] ? (int)shapes[type]->column_count : -1;
	return (index_revision(index) <= INDEXER_REVISION && index_has_only(index, column_counts)) ||
	       fail("%s was written by a newer symdb, and may hold facts that this one would lose; it is left as it "
		    "is. Upgrade symdb to add to it",
		    index_path(index));
}
