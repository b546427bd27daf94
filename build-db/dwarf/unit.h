/* A unit that is ready for its entries to be read, and what their values mean. */
#pragma once

#include "build-db/dwarf/abbreviations.h"
#include "build-db/model/intern.h"
#include "build-db/model/intervals.h"

struct dwarf_entry {
	const struct abbreviation *abbreviation;
	struct dwarf_value values[AT_COUNT]; /* only those that the abbreviation has */
};

struct dwarf_unit {
	const struct dwarf_file *file;
	struct unit_header header;
	const struct abbreviations *abbreviations;
	struct dwarf_entry root;
	struct cursor children; /* of the root, up to the unit's end */
	uint64_t base_address;
	/* Each starts at the unit's base for that section. A split unit has some from its skeleton. */
	struct cursor string_offsets, addresses, range_list_offsets, ranges, location_list_offsets;
	struct cursor range_lists; /* the whole section */
};

/* The units that one thread has opened. Those that dwz or LTO refer to are needed again and again. */
struct unit_cache {
	struct record_set unit_keys, table_keys;
	VECTOR(struct dwarf_unit *) units;
	VECTOR(struct abbreviations *) tables; /* those beyond the keys' count are spare */
	size_t size;                           /* roughly, in bytes */
};

/* The unit lasts until the cache is trimmed. NULL after an error. */
struct dwarf_unit *open_unit(struct unit_cache *cache, const struct dwarf_file *file, const struct unit_header *header);
/* Lets a split unit use the addresses and ranges that stay in the linked file. */
void join_skeleton(struct dwarf_unit *split, const struct dwarf_unit *skeleton);
/* Closes all units if they have grown large. */
void unit_cache_trim(struct unit_cache *cache);
void unit_cache_deinit(struct unit_cache *cache);

/* Where a reference leads. `file` is NULL if the value is no reference, or the file is missing. */
struct entry_place place_of(const struct dwarf_unit *unit, const struct dwarf_value *reference);
/* The unit's bytes from an offset in .debug_info, which must lie in it. */
struct cursor entries_from(const struct dwarf_unit *unit, uint64_t offset);
/* The unit that holds a place. NULL after an error. */
struct dwarf_unit *open_unit_at(struct unit_cache *cache, struct entry_place place);
/* Reads the entry at a place, and changes `*unit` to the one that holds it. */
bool read_entry_at(struct unit_cache *cache, struct entry_place place, const struct dwarf_unit **unit,
		   struct dwarf_entry *entry);

/* NULL if the value is no string, or leads nowhere. */
const char *string_of(const struct dwarf_unit *unit, const struct dwarf_value *value);
/* False if the value is no address, or leads nowhere. */
bool address_of(const struct dwarf_unit *unit, const struct dwarf_value *value, uint64_t *address);
/* Appends the addresses that an entry covers, each with `value`. They are as the file has them, and may be empty. */
bool read_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry, uint32_t value, interval_list *ranges);

/* In a list or an expression: an address, or its index in .debug_addr. */
static ALWAYS_INLINE uint64_t read_address(const struct dwarf_unit *unit, struct cursor *list, bool is_index)
{
	uint64_t address;

	if (!is_index)
		return cursor_unsigned(list, unit->header.sizes.address);
	if (!table_item(unit->addresses, cursor_uleb128(list), unit->header.sizes.address, &address))
		cursor_overrun(list);
	return address;
}

static inline bool unit_holds(const struct dwarf_unit *unit, struct entry_place place)
{
	return place.file == unit->file && place.offset >= unit->header.root && place.offset < unit->header.end;
}

static inline bool is_c_language(uint64_t language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
}

static inline bool entry_has(const struct dwarf_entry *entry, enum attribute attribute)
{
	return has_attribute(entry->abbreviation, attribute);
}

static inline uint64_t entry_number(const struct dwarf_entry *entry, enum attribute attribute, uint64_t otherwise)
{
	return entry_has(entry, attribute) ? entry->values[attribute].number : otherwise;
}

static inline bool entry_flag(const struct dwarf_entry *entry, enum attribute attribute)
{
	return entry_number(entry, attribute, 0);
}

/* False too where the value is computed at run time. */
static ALWAYS_INLINE bool has_constant(const struct dwarf_entry *entry, enum attribute attribute)
{
	const uint64_t constants = 1ULL << DW_FORM_data1 | 1ULL << DW_FORM_data2 | 1ULL << DW_FORM_data4 |
				   1ULL << DW_FORM_data8 | 1ULL << DW_FORM_sdata | 1ULL << DW_FORM_udata |
				   1ULL << DW_FORM_implicit_const;

	return entry_has(entry, attribute) && entry->values[attribute].form < 64 &&
	       constants >> entry->values[attribute].form & 1;
}

static ALWAYS_INLINE uint64_t constant_or(const struct dwarf_entry *entry, enum attribute attribute, uint64_t otherwise)
{
	return has_constant(entry, attribute) ? entry->values[attribute].number : otherwise;
}

/* The bytes of a value for which is_block() holds. */
static inline struct cursor block_of(const struct dwarf_unit *unit, const struct dwarf_value *value)
{
	return cursor_over(value->bytes, value->size, unit->children.is_big_endian);
}

static ALWAYS_INLINE const char *entry_string(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
					      enum attribute attribute)
{
	const struct dwarf_value *value = &entry->values[attribute];

	if (!entry_has(entry, attribute))
		return NULL;
	return value->form == DW_FORM_strp ? dwarf_string_at(unit->file, DEBUG_STR, value->number)
					   : string_of(unit, value);
}

static inline uint64_t split_id_of(const struct dwarf_unit *unit)
{
	return entry_number(&unit->root, AT_SPLIT_ID, unit->header.split_id);
}
