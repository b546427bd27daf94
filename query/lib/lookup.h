/* Lookups beyond the public ones, for the programs of this project. */
#pragma once

#include "query/lib/index.h"

/* What symq_location.internal holds. */
enum location_field {
	AT_SECTION, /* row numbers; 0 for none */
	AT_SYMBOL,  /* in a gap, the symbol before it */
	AT_REGION,
	AT_KALLSYMS, /* the symbol that the kernel would print */
	AT_SCOPE,    /* of the next frame */
	AT_LINE,
	AT_COLUMN,
	AT_DEPTH,
};

struct section_info {
	const char *name;
	uint64_t key, address, size, load_offset;
	uint32_t flags;
};

struct symbol_info {
	const char *name;
	uint64_t key, size, kernel_size;
	uint32_t number, section, flags;
	enum symbol_origin origin;
};

struct segment_info {
	uint64_t address, memory_size, file_offset, file_size;
	bool executable;
};

/* Inline, so that a caller pays only for the cells that it uses. */
static ALWAYS_INLINE bool index_section(const struct symq_index *index, uint32_t number, struct section_info *section)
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

static ALWAYS_INLINE bool index_symbol(const struct symq_index *index, uint32_t number, struct symbol_info *symbol)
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

bool index_segment(const struct symq_index *index, uint32_t number, struct segment_info *segment);

/* A key is a link address, except in sections that have none or share theirs. */
enum symq_status lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location);
/* Steps through every section that holds a link address, from `*cursor` = 0. SYMQ_ABSENT ends it. */
enum symq_status lookup_next_at_address(const struct symq_index *index, uint64_t address, uint32_t *cursor,
					struct symq_location *location);
/* Steps `*number` on to the next section of that name, from 0. */
enum symq_status next_section_named(const struct symq_index *index, const char *name, uint32_t *number,
				    struct section_info *section);
/* What lies at an offset from a symbol. A symbol such as `_end`, which lies in no section, stands for itself. */
enum symq_status lookup_from_symbol(const struct symq_index *index, const struct symbol_info *symbol, uint64_t offset,
				    struct symq_location *location);

/* A symbol's start under its own name, even where an address there would give another. */
enum symq_status lookup_as_symbol(const struct symq_index *index, const struct symbol_info *symbol,
				  struct symq_location *location);

struct name_search {
	const char *name, *version;
	size_t name_length;
	uint32_t next, end, tag;
	uint32_t found_count;
	uint64_t found_key;
};

/* Steps through the symbols of a name, in address order and once for each address. */
bool name_search_begin(const struct symq_index *index, const char *name, struct name_search *search);
enum symq_status name_search_next(const struct symq_index *index, struct name_search *search,
				  struct symbol_info *symbol);
