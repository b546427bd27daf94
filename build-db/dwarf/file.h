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
	/* The rest are not loaded from a lean file. */
	DEBUG_LOC,
	FIRST_COLD_SECTION = DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_TYPES, /* its units count as lying after those of .debug_info */
	DEBUG_TU_INDEX,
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
	uint8_t type; /* before DWARF 5, DW_UT_compile or DW_UT_type */
	struct dwarf_sizes sizes;
};

static inline bool is_type_unit(const struct unit_header *header)
{
	return header->type == DW_UT_type || header->type == DW_UT_split_type;
}

/* An entry's place in a file's .debug_info. */
struct entry_place {
	const struct dwarf_file *file;
	uint64_t offset;
};

struct type_unit {
	uint64_t signature;
	struct entry_place type;
};

/* Threads share it, and none changes it. */
struct dwarf_file {
	struct cursor sections[DEBUG_KIND_COUNT]; /* a section of strings ends in a NUL */
	VECTOR(struct unit_header) units;
	const struct dwarf_file *supplement;  /* what dwz moved out; may be NULL */
	VECTOR(struct type_unit) type_units;  /* by signature */
	const struct dwarf_file *package;     /* of a part of a `.dwp` file, which lists the type units of all parts */
	VECTOR(struct dwarf_file) type_parts; /* of a package */
	bool is_lean;                         /* only what lines need is read */
	bool has_thumb_bit;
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
bool dwarf_list_package_types(struct dwarf_file *package);
void dwarf_file_deinit(struct dwarf_file *file);
