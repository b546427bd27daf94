/* The rows of an index as plain structures. */
#include "query/lib/container.h"

uint32_t index_section_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_SECTIONS);
}

bool index_section(const struct symq_index *index, uint32_t number, struct section_info *section)
{
	struct row row;

	if (!index_row(index, CHUNK_SECTIONS, number, &row))
		return false;
	*section = (struct section_info){ .name = index_string(index, cell(row, SECTION_NAME)),
					  .key = cell(row, SECTION_KEY),
					  .address = cell(row, SECTION_ADDRESS),
					  .size = cell(row, SECTION_BYTES),
					  .alignment = cell(row, SECTION_ALIGNMENT),
					  .load_offset = cell(row, SECTION_LOAD_OFFSET),
					  .flags = (uint32_t)cell(row, SECTION_FLAGS) };
	return section->name;
}

enum symq_status next_section_named(const struct symq_index *index, const char *name, uint32_t *number,
				    struct section_info *section)
{
	while (*number < index_section_count(index)) {
		if (!index_section(index, ++*number, section))
			return SYMQ_ERROR;
		if (equal(section->name, name))
			return SYMQ_FOUND;
	}
	return SYMQ_ABSENT;
}

bool index_has_overlays(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_OVERLAYS);
}

uint32_t index_segment_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_SEGMENTS);
}

bool index_segment(const struct symq_index *index, uint32_t number, struct segment_info *segment)
{
	struct row row;

	if (!index_row(index, CHUNK_SEGMENTS, number, &row))
		return false;
	*segment = (struct segment_info){ .address = cell(row, SEGMENT_ADDRESS),
					  .memory_size = cell(row, SEGMENT_MEMORY_SIZE),
					  .file_offset = cell(row, SEGMENT_FILE_OFFSET),
					  .file_size = cell(row, SEGMENT_FILE_SIZE),
					  .executable = cell(row, SEGMENT_EXECUTABLE) };
	return true;
}

uint32_t index_symbol_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_SYMBOLS);
}

bool index_symbol(const struct symq_index *index, uint32_t number, struct symbol_info *symbol)
{
	struct row row;

	if (!index_row(index, CHUNK_SYMBOLS, number, &row))
		return false;
	if (cell(row, SYMBOL_ORIGIN) >= ORIGIN_COUNT)
		return index_damaged(index, "a symbol's origin is unknown");
	*symbol = (struct symbol_info){ .name = index_string(index, cell(row, SYMBOL_NAME)),
					.key = cell(row, SYMBOL_KEY),
					.size = cell(row, SYMBOL_BYTES),
					.kernel_size = cell(row, SYMBOL_KERNEL_SIZE),
					.number = number,
					.section = (uint32_t)cell(row, SYMBOL_SECTION),
					.flags = (uint32_t)cell(row, SYMBOL_FLAGS),
					.rank = (uint32_t)cell(row, SYMBOL_RANK),
					.origin = (enum symbol_origin)cell(row, SYMBOL_ORIGIN) };
	return symbol->name;
}

const char *index_symbol_version(const struct symq_index *index, uint32_t number)
{
	struct row row;

	return index_row(index, CHUNK_SYMBOLS, number, &row) ? index_string(index, cell(row, SYMBOL_VERSION)) : NULL;
}

bool index_region(const struct symq_index *index, uint32_t number, struct region_info *region)
{
	struct row row;

	if (!index_row(index, CHUNK_REGIONS, number, &row))
		return false;
	*region = (struct region_info){ .key = cell(row, REGION_KEY),
					.owner = (uint32_t)cell(row, REGION_OWNER),
					.kind = (enum region_kind)cell(row, REGION_KIND) };
	return true;
}

uint32_t index_fact_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_FACTS);
}

bool index_fact(const struct symq_index *index, uint32_t number, struct fact_info *fact)
{
	struct row row;

	if (!index_row(index, CHUNK_FACTS, number, &row))
		return false;
	*fact = (struct fact_info){ .text = index_string(index, cell(row, FACT_TEXT)),
				    .key = cell(row, FACT_KEY),
				    .size = cell(row, FACT_BYTES),
				    .target = cell(row, FACT_TARGET),
				    .kind = (enum fact_kind)cell(row, FACT_KIND) };
	return fact->text;
}

uint32_t index_function_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_FUNCTIONS);
}

bool index_function(const struct symq_index *index, uint32_t number, struct function_info *function)
{
	struct row row;

	if (!index_row(index, CHUNK_FUNCTIONS, number, &row))
		return false;
	*function = (struct function_info){ .name = index_string(index, cell(row, FUNCTION_NAME)),
					    .file = index_string(index, cell(row, FUNCTION_FILE)),
					    .declared_line = (uint32_t)cell(row, FUNCTION_DECLARED_LINE),
					    .is_unmangled = cell(row, FUNCTION_UNMANGLED),
					    .never_returns = cell(row, FUNCTION_NEVER_RETURNS) };
	return function->name && function->file;
}

/* A line is stored as its distance from the base line of its scope's function. */
static bool add_base_line(const struct symq_index *index, uint32_t scope, uint32_t *line)
{
	struct row row;

	if (!scope && !*line)
		return true;
	if (!index_row(index, CHUNK_SCOPES, scope, &row) ||
	    !index_row(index, CHUNK_FUNCTIONS, cell(row, SCOPE_FUNCTION), &row))
		return false;
	*line += *line ? (uint32_t)cell(row, FUNCTION_BASE_LINE) : 0;
	return true;
}

uint32_t index_scope_count(const struct symq_index *index)
{
	return index_row_count(index, CHUNK_SCOPES);
}

bool index_scope(const struct symq_index *index, uint32_t number, struct scope_info *scope)
{
	struct row row;

	if (!index_row(index, CHUNK_SCOPES, number, &row))
		return false;
	*scope = (struct scope_info){ .function = (uint32_t)cell(row, SCOPE_FUNCTION),
				      .caller = (uint32_t)cell(row, SCOPE_CALLER),
				      .call_line = (uint32_t)cell(row, SCOPE_CALL_LINE),
				      .call_column = (uint32_t)cell(row, SCOPE_CALL_COLUMN) };
	if (scope->function - 1 >= index_function_count(index) || scope->caller >= number)
		return index_damaged(index, "its tables contradict each other");
	return add_base_line(index, scope->caller, &scope->call_line);
}

struct line_walk {
	const struct symq_index *index;
	range_visitor *visit;
	void *context;
};

static bool visit_line(void *context, uint64_t key, const uint32_t stored[MAP_VALUE_COUNT])
{
	const struct line_walk *walk = context;
	uint32_t values[MAP_VALUE_COUNT];

	memcpy(values, stored, sizeof(values));
	return add_base_line(walk->index, values[MAP_SCOPE], &values[MAP_LINE]) &&
	       walk->visit(walk->context, key, values);
}

bool index_each_line(const struct symq_index *index, range_visitor *visit, void *context)
{
	return index_each_range(index, CHUNK_LINE_MAP, visit_line, &(struct line_walk){ index, visit, context });
}
