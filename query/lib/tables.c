/* Rows of an index as plain structures, for all but the fast path. */
#include "query/lib/lookup.h"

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
