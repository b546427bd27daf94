/* An index, back into the model, so that a later source can add to it. */
#include "build-db/read/read.h"
#include "query/lib/lookup.h"
#include "query/lib/range_map.h"

struct index_reader {
	const struct symq_index *index;
	struct object *object;
	VECTOR(uint32_t) base_lines; /* by function */
	VECTOR(uint32_t) depths;     /* by scope: how many callers it has */
	uint64_t slots_left;         /* a damaged map may lead in circles */
	bool intact;
};

static const char *string_cell(struct index_reader *reader, struct row row, unsigned column)
{
	const char *string = index_string(reader->index, cell(row, column));

	reader->intact = reader->intact && string;
	return object_string(reader->object, string);
}

static void require(struct index_reader *reader, bool condition)
{
	if (!condition && reader->intact)
		reader->intact = index_damaged(reader->index, "its tables contradict each other");
}

static void take_object(struct index_reader *reader, struct row row)
{
	struct object *object = reader->object;

	for (unsigned column = 0; column < OBJECT_STRING_COUNT; column++)
		object->strings[column] = string_cell(reader, row, column);
	object->kind = reader->index->kind;
	object->flags = reader->index->flags;
	object->name_rank = (enum name_rank)cell(row, OBJECT_NAME_RANK);
	object->revision = (uint32_t)cell(row, OBJECT_REVISION);
	require(reader, object->strings[OBJECT_ID]);
}

static void take_section(struct index_reader *reader, struct row row)
{
	struct section section = { .name = string_cell(reader, row, SECTION_NAME) ?: "",
				   .key = cell(row, SECTION_KEY),
				   .address = cell(row, SECTION_ADDRESS),
				   .size = cell(row, SECTION_BYTES),
				   .alignment = cell(row, SECTION_ALIGNMENT),
				   .flags = (uint32_t)cell(row, SECTION_FLAGS) & SECTION_SOURCE_FLAGS };

	require(reader, section_end(&section) >= section.key);
	vector_push(&reader->object->sections, section);
}

static void take_segment(struct index_reader *reader, struct row row)
{
	vector_push(&reader->object->segments, (struct segment){ .address = cell(row, SEGMENT_ADDRESS),
								 .memory_size = cell(row, SEGMENT_MEMORY_SIZE),
								 .file_offset = cell(row, SEGMENT_FILE_OFFSET),
								 .file_size = cell(row, SEGMENT_FILE_SIZE),
								 .executable = cell(row, SEGMENT_EXECUTABLE) });
}

static void take_symbol(struct index_reader *reader, struct row row)
{
	struct symbol symbol = { .key = cell(row, SYMBOL_KEY),
				 .size = cell(row, SYMBOL_FLAGS) & SYMBOL_SIZELESS ? 0 : cell(row, SYMBOL_BYTES),
				 .name = string_cell(reader, row, SYMBOL_NAME),
				 .version = string_cell(reader, row, SYMBOL_VERSION),
				 .section = (uint32_t)cell(row, SYMBOL_SECTION),
				 .flags = (uint32_t)cell(row, SYMBOL_FLAGS) & SYMBOL_SOURCE_FLAGS,
				 .rank = (uint32_t)cell(row, SYMBOL_RANK),
				 .origin = (enum symbol_origin)cell(row, SYMBOL_ORIGIN) };

	require(reader, symbol.name && symbol.section && symbol.section <= reader->object->sections.count &&
				cell(row, SYMBOL_ORIGIN) < ORIGIN_COUNT);
	if (symbol.origin != ORIGIN_DWARF)
		vector_push(&reader->object->symbols, symbol);
}

static void take_fact(struct index_reader *reader, struct row row)
{
	vector_push(&reader->object->facts, (struct fact){ .kind = (enum fact_kind)cell(row, FACT_KIND),
							   .key = cell(row, FACT_KEY),
							   .size = cell(row, FACT_BYTES),
							   .target = cell(row, FACT_TARGET),
							   .text = string_cell(reader, row, FACT_TEXT) });
}

static void take_function(struct index_reader *reader, struct row row)
{
	vector_push(&reader->object->lines.functions,
		    (struct function){ .name = string_cell(reader, row, FUNCTION_NAME),
				       .file = string_cell(reader, row, FUNCTION_FILE),
				       .declared_line = (uint32_t)cell(row, FUNCTION_DECLARED_LINE),
				       .unmangled = (uint32_t)cell(row, FUNCTION_UNMANGLED) });
	vector_push(&reader->base_lines, (uint32_t)cell(row, FUNCTION_BASE_LINE));
}

static uint32_t absolute_line(struct index_reader *reader, uint32_t scope, uint32_t line)
{
	const struct lines *lines = &reader->object->lines;

	require(reader, scope <= lines->scopes.count && (scope || !line));
	return line && reader->intact ? line + reader->base_lines.items[lines->scopes.items[scope - 1].function - 1]
				      : 0;
}

static void take_scope(struct index_reader *reader, struct row row)
{
	struct call_scope scope = { .function = (uint32_t)cell(row, SCOPE_FUNCTION),
				    .caller = (uint32_t)cell(row, SCOPE_CALLER),
				    .call_column = (uint32_t)cell(row, SCOPE_CALL_COLUMN) };

	require(reader, scope.function && scope.function <= reader->base_lines.count);
	scope.call_line = absolute_line(reader, scope.caller, (uint32_t)cell(row, SCOPE_CALL_LINE));
	vector_push(&reader->object->lines.scopes, scope);
	vector_push(&reader->depths, scope.caller && reader->intact ? reader->depths.items[scope.caller - 1] + 1 : 0);
	require(reader, *vector_last(&reader->depths) <= MAX_INLINE_DEPTH);
}

static bool take_leaf(struct index_reader *reader, uint64_t offset, uint64_t start)
{
	map_rows *rows = &reader->object->lines.rows;
	struct map_leaf leaf;

	if (!map_open_leaf(reader->index, CHUNK_LINE_MAP, offset, &leaf))
		return false;
	for (uint64_t number = 0; number <= leaf.key_count && reader->intact; number++) {
		struct map_row row = { .key = start + (number ? leaf_key(&leaf, number) : 0) };

		leaf_values(&leaf, number, row.values);
		row.values[MAP_LINE] = absolute_line(reader, row.values[MAP_SCOPE], row.values[MAP_LINE]);
		require(reader, !rows->count || vector_last(rows)->key <= row.key);
		map_append(rows, row);
	}
	return reader->intact;
}

// NOLINTNEXTLINE(misc-no-recursion): MAP_MAX_DEPTH
static bool take_node(struct index_reader *reader, uint64_t offset, uint64_t start, unsigned depth)
{
	const uint8_t *node = index_bytes(reader->index, offset, NODE_SIZE);

	for (uint64_t number = 0; node && number <= load_le32(node + NODE_LAST_SLOT); number++) {
		const uint8_t *bytes =
			index_bytes(reader->index, offset + NODE_SIZE + number * MAP_SLOT_SIZE, MAP_SLOT_SIZE);

		require(reader, depth < MAP_MAX_DEPTH && reader->slots_left--);
		if (!bytes || !reader->intact)
			return false;
		uint32_t slot = load_le32(bytes);
		uint64_t target = reader->index->chunks[CHUNK_LINE_MAP].offset + (slot >> 1);
		uint64_t key = number ? load_le64(node + NODE_BASE) + ((number - 1) << (node[NODE_SHIFT] & 63)) : start;

		if (!(slot & MAP_SLOT_IS_NODE ? take_node(reader, target, key, depth + 1)
					      : take_leaf(reader, target, key)))
			return false;
	}
	return node;
}

bool read_index(const struct symq_index *index, struct object *object)
{
	static const struct {
		enum chunk_type type;
		void (*take)(struct index_reader *reader, struct row row);
	} tables[] = { { CHUNK_OBJECT, take_object },    { CHUNK_SECTIONS, take_section },
		       { CHUNK_SEGMENTS, take_segment }, { CHUNK_SYMBOLS, take_symbol },
		       { CHUNK_FACTS, take_fact },       { CHUNK_FUNCTIONS, take_function },
		       { CHUNK_SCOPES, take_scope } };
	const struct chunk *map = &index->chunks[CHUNK_LINE_MAP];
	struct index_reader reader = {
		.index = index, .object = object, .slots_left = map->size, .intact = index_verify(index)
	};
	struct row row;

	array_each (table, tables)
		for (uint64_t number = 1; reader.intact && number <= index_row_count(index, table->type); number++)
			if ((reader.intact = index_row(index, table->type, number, &row)))
				table->take(&reader, row);
	reader.intact = reader.intact && take_node(&reader, map->offset, 0, 0);
	vector_free(&reader.base_lines);
	vector_free(&reader.depths);
	return reader.intact;
}
