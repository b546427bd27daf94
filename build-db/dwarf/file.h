/* A file's DWARF sections, and the headers of its units. Nothing in this folder knows ELF or the model. */
#pragma once

#include <dwarf.h>

#include "common/cursor.h"
#include "common/memory.h"

enum debug_section_kind {
	DEBUG_INFO,
	DEBUG_STR,
	DEBUG_LINE,
	DEBUG_ABBREV,
	DEBUG_LINE_STR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ADDR,
	DEBUG_STR_OFFSETS,
	DEBUG_CU_INDEX,
	DEBUG_KIND_COUNT
};

/* The sizes that a unit or a line table gives its forms. */
struct dwarf_sizes {
	uint8_t address, offset;
	uint8_t reference; /* of DW_FORM_ref_addr */
};

struct unit_header {
	uint64_t offset, root, end; /* in .debug_info; `root` is the first entry */
	uint64_t abbreviations;     /* in .debug_abbrev */
	uint64_t split_id;          /* DWARF 4 has it in the first entry instead */
	uint16_t version;
	uint8_t type; /* DW_UT_compile for all before DWARF 5 */
	struct dwarf_sizes sizes;
};

/* Threads share it, and none changes it. */
struct dwarf_file {
	struct cursor sections[DEBUG_KIND_COUNT]; /* a section of strings ends in a NUL */
	VECTOR(struct unit_header) units;
	const struct dwarf_file *supplement; /* what dwz moved out; may be NULL */
};

/* Steps over a unit or a table that starts with its length, and returns its content. */
static inline struct cursor next_with_length(struct cursor *section, uint8_t *offset_size)
{
	uint64_t length = cursor_unsigned(section, 4);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return cursor_part(section, length == UINT32_MAX ? cursor_unsigned(section, 8) : length);
}

/* One of a table's integers of `size` bytes, counted from 0. */
static inline bool table_item(struct cursor table, uint64_t index, unsigned size, uint64_t *item)
{
	cursor_bytes(&table, index <= UINT32_MAX ? index * size : UINT64_MAX);
	*item = cursor_unsigned(&table, size);
	return !table.has_overrun;
}

/* NULL if the section has no string there. */
static inline const char *dwarf_string_at(const struct dwarf_file *file, enum debug_section_kind kind, uint64_t offset)
{
	return offset < cursor_left(&file->sections[kind]) ? (const char *)file->sections[kind].next + offset : NULL;
}

bool dwarf_list_units(struct dwarf_file *file);

/*
 * Makes `part` the share of a `.dwp` file's sections that belongs to one split unit, as if it were a `.dwo` file.
 * Returns false if the package has no such unit.
 */
bool dwarf_find_in_package(const struct dwarf_file *package, uint64_t split_id, struct dwarf_file *part);

static inline void dwarf_file_deinit(struct dwarf_file *file)
{
	vector_free(&file->units);
}
