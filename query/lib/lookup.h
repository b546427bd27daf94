/* Lookups beyond the public ones, for the programs of this project. */
#pragma once

#include "query/lib/index.h"

/* Where a location is, by the numbers of index.h's tables. 0 is none. */
uint32_t location_section(const struct symq_location *location);
/* In a gap, this is the symbol before it. */
uint32_t location_symbol(const struct symq_location *location);
uint32_t location_region(const struct symq_location *location);
/* Of the frame that symq_next_frame() would give. */
uint32_t location_scope(const struct symq_location *location);
/* The symbol that a kernel would print there. */
uint32_t location_kernel_symbol(const struct symq_location *location);
void location_forget_kernel_symbol(struct symq_location *location);
/* Whether symq_next_frame() has another frame to give. */
bool location_has_frames(const struct symq_location *location);
/* False only if its symbol is sure to have no alias. Cheaper than reading the symbols around it. */
bool location_may_have_aliases(const struct symq_index *index, const struct symq_location *location);
/* Starts to fetch the strings that printing a batch's locations will read. */
void prefetch_strings(const struct symq_index *index, const struct symq_location *locations, size_t count);
/* Of a location that is in a section. */
bool location_key(const struct symq_index *index, const struct symq_location *location, uint64_t *key);

struct kernel_symbol_offset {
	const char *name;
	uint64_t offset, size;
};

/* A location as a kernel would print it, if it has a kernel symbol. */
bool location_as_kernel(const struct symq_index *index, const struct symq_location *location,
			struct kernel_symbol_offset *place);

/* A key is a link address, except in sections that have none or share theirs. */
enum symq_status lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location);
/* Steps through every section that holds a link address, from `*cursor` = 0. SYMQ_ABSENT ends it. */
enum symq_status lookup_next_at_address(const struct symq_index *index, uint64_t address, uint32_t *cursor,
					struct symq_location *location);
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
/* The symbol of that name, if the index has exactly one: SYMQ_FOUND, SYMQ_ABSENT, SYMQ_AMBIGUOUS or SYMQ_ERROR. */
enum symq_status only_symbol_named(const struct symq_index *index, const char *name, struct symbol_info *symbol);
