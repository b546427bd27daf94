#include "build-db/write/write.h"

#include <pthread.h>

#include "build-db/write/line_order.h"
#include "build-db/write/name_table.h"
#include "build-db/write/range_map.h"
#include "build-db/write/strings.h"
#include "common/error.h"

/* The lines take about as long to encode as everything else. */
#define ROWS_WORTH_A_THREAD 100000

struct writer {
	const struct object *object;
	struct string_table *strings;
	const uint32_t *base_lines;
	const uint32_t *overlays;
};

static void object_row(const void *context, size_t row, uint64_t *cells)
{
	const struct writer *writer = context;
	const struct object *object = writer->object;

	(void)row;
	for (unsigned column = 0; column < OBJECT_STRING_COUNT; column++)
		cells[column] = string_table_cell(writer->strings, object->strings[column]);
	cells[OBJECT_KIND] = object->kind;
	cells[OBJECT_FLAGS] =
		(object->flags & ~(uint32_t)OBJECT_HAS_LINES) | (object->lines.rows.count ? OBJECT_HAS_LINES : 0);
	cells[OBJECT_NAME_RANK] = object->name_rank;
	cells[OBJECT_REVISION] = object->revision;
}

static void section_row(const void *context, size_t row, uint64_t *cells)
{
	const struct writer *writer = context;
	const struct section *section = &writer->object->sections.items[row];

	cells[SECTION_NAME] = string_table_cell(writer->strings, section->name);
	cells[SECTION_KEY] = section->key;
	cells[SECTION_ADDRESS] = section->address;
	cells[SECTION_BYTES] = section->size;
	cells[SECTION_FLAGS] = section->flags;
	cells[SECTION_ALIGNMENT] = section->alignment;
	cells[SECTION_LOAD_OFFSET] = section->load_offset;
}

static void overlay_row(const void *context, size_t row, uint64_t *cells)
{
	cells[OVERLAY_SECTION] = ((const struct writer *)context)->overlays[row];
}

static void segment_row(const void *context, size_t row, uint64_t *cells)
{
	const struct segment *segment = &((const struct writer *)context)->object->segments.items[row];

	cells[SEGMENT_ADDRESS] = segment->address;
	cells[SEGMENT_MEMORY_SIZE] = segment->memory_size;
	cells[SEGMENT_FILE_OFFSET] = segment->file_offset;
	cells[SEGMENT_FILE_SIZE] = segment->file_size;
	cells[SEGMENT_EXECUTABLE] = segment->executable;
}

static void symbol_row(const void *context, size_t row, uint64_t *cells)
{
	const struct writer *writer = context;
	const struct symbol *symbol = &writer->object->symbols.items[row];

	cells[SYMBOL_KEY] = symbol->key;
	cells[SYMBOL_BYTES] = symbol->size;
	cells[SYMBOL_NAME] = string_table_cell(writer->strings, symbol->name);
	cells[SYMBOL_SECTION] = symbol->section;
	cells[SYMBOL_FLAGS] = symbol->flags;
	cells[SYMBOL_ORIGIN] = symbol->origin;
	cells[SYMBOL_KERNEL_SIZE] = symbol->kernel_size;
	cells[SYMBOL_VERSION] = string_table_cell(writer->strings, symbol->version);
	cells[SYMBOL_RANK] = symbol->rank;
}

static void region_row(const void *context, size_t row, uint64_t *cells)
{
	const struct region *region = &((const struct writer *)context)->object->regions.items[row];

	cells[REGION_KEY] = region->key;
	cells[REGION_KIND] = region->kind;
	cells[REGION_SECTION] = region->section;
	cells[REGION_AFTER] = region->after;
	cells[REGION_OWNER] = region->owner;
	cells[REGION_BRANCH_KEY] = region->owner ? region->branch_key : region->key;
}

static void function_row(const void *context, size_t row, uint64_t *cells)
{
	const struct writer *writer = context;
	const struct function *function = &writer->object->lines.functions.items[row];

	cells[FUNCTION_NAME] = string_table_cell(writer->strings, function->name);
	cells[FUNCTION_FILE] = string_table_cell(writer->strings, function->file);
	cells[FUNCTION_BASE_LINE] = writer->base_lines[row];
	cells[FUNCTION_UNMANGLED] = function->unmangled;
	cells[FUNCTION_DECLARED_LINE] = function->declared_line;
}

static void scope_row(const void *context, size_t row, uint64_t *cells)
{
	const struct call_scope *scope = &((const struct writer *)context)->object->lines.scopes.items[row];

	cells[SCOPE_FUNCTION] = scope->function;
	cells[SCOPE_CALLER] = scope->caller;
	cells[SCOPE_CALL_LINE] = scope->call_line;
	cells[SCOPE_CALL_COLUMN] = scope->call_column;
}

static void fact_row(const void *context, size_t row, uint64_t *cells)
{
	const struct writer *writer = context;
	const struct fact *fact = &writer->object->facts.items[row];

	cells[FACT_KIND] = fact->kind;
	cells[FACT_KEY] = fact->key;
	cells[FACT_BYTES] = fact->size;
	cells[FACT_TARGET] = fact->target;
	cells[FACT_TEXT] = string_table_cell(writer->strings, fact->text);
}

static void encode_tables(const struct object *object, const uint32_t *base_lines,
			  struct table chunks[CHUNK_TYPE_COUNT])
{
	CLEANUP(string_table_deinit) struct string_table strings = { 0 };
	auto_free uint32_t *overlays = must_allocate(object->sections.count, sizeof(uint32_t));
	struct writer writer = { object, &strings, base_lines, overlays };
	size_t overlay_count = 0;
	uint64_t cells[MAX_COLUMNS];

	for (uint32_t number = 1; number <= object->sections.count; number++)
		if (object_section(object, number)->flags & SECTION_OVERLAY)
			overlays[overlay_count++] = number;

	const struct {
		enum chunk_type type;
		unsigned column_count;
		size_t row_count;
		row_source *source;
	} tables[] = {
		{ CHUNK_OBJECT, OBJECT_COLUMN_COUNT, 1, object_row },
		{ CHUNK_SECTIONS, SECTION_COLUMN_COUNT, object->sections.count, section_row },
		{ CHUNK_OVERLAYS, OVERLAY_COLUMN_COUNT, overlay_count, overlay_row },
		{ CHUNK_SEGMENTS, SEGMENT_COLUMN_COUNT, object->segments.count, segment_row },
		{ CHUNK_FUNCTIONS, FUNCTION_COLUMN_COUNT, object->lines.functions.count, function_row },
		{ CHUNK_SYMBOLS, SYMBOL_COLUMN_COUNT, object->symbols.count, symbol_row },
		{ CHUNK_REGIONS, REGION_COLUMN_COUNT, object->regions.count, region_row },
		{ CHUNK_SCOPES, SCOPE_COLUMN_COUNT, object->lines.scopes.count, scope_row },
		{ CHUNK_FACTS, FACT_COLUMN_COUNT, object->facts.count, fact_row },
	};

	array_each (table, tables)
		for (size_t row = 0; row < table->row_count; row++)
			table->source(&writer, row, cells);
	string_table_lay_out(&strings, &chunks[CHUNK_STRINGS].bytes);
	array_each (table, tables) {
		struct table *chunk = &chunks[table->type];
		size_t first_cell = strings.next_cell;

		chunk->column_count = table->column_count;
		table_measure_rows(chunk, table->row_count, table->source, &writer);
		strings.next_cell = first_cell;
		table_put_rows(chunk, table->source, &writer);
	}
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
	struct table chunks[CHUNK_TYPE_COUNT] = { 0 };
	struct line_job lines = { .lines = &object->lines, .map = &chunks[CHUNK_LINE_MAP] };

	start(&lines, order_lines);

	bool fits = encode_range_map(&object->places, &chunks[CHUNK_SYMBOL_MAP]);

	encode_name_table(object, &chunks[CHUNK_NAME_BUCKETS], &chunks[CHUNK_NAME_ENTRIES]);
	finish(&lines);
	start(&lines, encode_line_map);
	encode_tables(object, lines.base_lines, chunks);
	finish(&lines);
	free(lines.base_lines);
	lines_deinit(&object->lines);
	assemble_container(chunks, bytes);
	return (fits && lines.fits) || fail("too many lines or symbols: a map is limited to 2 GiB");
}
