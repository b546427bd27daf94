/* Rows of an index as plain structures, for all but the fast path. */
#include "query/lib/lookup.h"

bool index_section(const struct symq_index *index, uint32_t number, struct section_info *section)
{
	struct row row;

	if (!index_row(index, CHUNK_SECTIONS, number, &row))
		return false;
	*section = (struct section_info){ .name = index_string(index, cell(row, SECTION_NAME)),
					  .key = cell(row, SECTION_KEY),
					  .address = cell(row, SECTION_ADDRESS),
					  .size = cell(row, SECTION_BYTES),
					  .load_offset = cell(row, SECTION_LOAD_OFFSET),
					  .flags = (uint32_t)cell(row, SECTION_FLAGS) };
	return section->name;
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
					.origin = (enum symbol_origin)cell(row, SYMBOL_ORIGIN) };
	return symbol->name;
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

enum symq_status next_section_named(const struct symq_index *index, const char *name, uint32_t *number,
				    struct section_info *section)
{
	while (*number < index_row_count(index, CHUNK_SECTIONS)) {
		if (!index_section(index, ++*number, section))
			return SYMQ_ERROR;
		if (equal(section->name, name))
			return SYMQ_FOUND;
	}
	return SYMQ_ABSENT;
}
