#include <inttypes.h>

#include "build-db/dwarf/entry.h"
#include "common/error.h"

/* Little enough to stay in the processor's cache, and more than the one large table of a dwz file takes. */
#define UNIT_CACHE_SIZE (1U << 20)

static const struct abbreviations *open_table(struct unit_cache *cache, const struct dwarf_file *file,
					      const struct unit_header *header)
{
	struct dwarf_sizes sizes = header->sizes;
	uint64_t key[] = { (uintptr_t)file, header->abbreviations,
			   (uint64_t)sizes.address << 16 | (uint64_t)sizes.offset << 8 | sizes.reference };
	uint32_t known = record_set_count(&cache->table_keys);
	uint32_t number = record_set_add(&cache->table_keys, key, sizeof(key));

	if (number > cache->tables.count)
		vector_push(&cache->tables, must_allocate(1, sizeof(struct abbreviations)));

	struct abbreviations *table = cache->tables.items[number - 1];

	if (number <= known && table->by_code.count)
		return table;
	if (!read_abbreviations(cursor_at(file->sections[DEBUG_ABBREV], header->abbreviations), sizes, file->is_lean,
				table)) {
		table->by_code.count = 0;
		return NULL;
	}
	cache->size += table->by_code.count * sizeof(struct abbreviation) +
		       (table->reading.count + table->skipping.count) * sizeof(struct step);
	return table;
}

/* A split unit names no bases: its tables start after their headers, which only DWARF 5 has. */
static void find_bases(struct dwarf_unit *unit)
{
	const struct cursor *sections = unit->file->sections;
	const struct dwarf_entry *root = &unit->root;
	uint64_t length_size = unit->header.sizes.offset == 8 ? 12 : 4;

	unit->string_offsets =
		cursor_at(sections[DEBUG_STR_OFFSETS],
			  entry_number(root, AT_STRINGS_BASE, unit->header.version >= 5 ? length_size + 4 : 0));
	unit->addresses = cursor_at(sections[DEBUG_ADDR], entry_number(root, AT_ADDRESSES_BASE, 0));
	unit->range_lists = sections[DEBUG_RNGLISTS];
	unit->range_list_offsets =
		cursor_at(unit->range_lists, entry_number(root, AT_RANGE_LISTS_BASE, length_size + 8));
	unit->location_list_offsets =
		cursor_at(sections[DEBUG_LOCLISTS], entry_number(root, AT_LOCATION_LISTS_BASE, length_size + 8));
	unit->ranges = sections[DEBUG_RANGES];
	if (entry_has(root, AT_LOW_PC))
		address_of(unit, &root->values[AT_LOW_PC], &unit->base_address);
}

struct cursor entries_from(const struct dwarf_unit *unit, uint64_t offset)
{
	const struct cursor *sections = unit->file->sections;
	uint64_t info_size = cursor_left(&sections[DEBUG_INFO]);
	struct cursor rest = unit->header.offset < info_size ? cursor_at(sections[DEBUG_INFO], offset)
							     : cursor_at(sections[DEBUG_TYPES], offset - info_size);

	return cursor_part(&rest, unit->header.end - offset);
}

static bool read_entry(const struct dwarf_unit *unit, struct cursor *place, struct dwarf_entry *entry)
{
	struct cursor cursor = *place;
	const struct abbreviation *abbreviation = next_abbreviation(unit, &cursor);

	if (abbreviation)
		read_attributes(unit, abbreviation, &cursor, entry);
	*place = cursor;
	return (abbreviation && !cursor.has_overrun) || fail("an entry is damaged");
}

static bool read_root(struct unit_cache *cache, struct dwarf_unit *unit)
{
	const struct unit_header *header = &unit->header;

	if (header->version < 2 || header->version > 5)
		return fail("DWARF version %u is unknown", header->version);
	if (header->sizes.address != 4 && header->sizes.address != 8)
		return fail("addresses of %u bytes are not supported", header->sizes.address);
	unit->abbreviations = open_table(cache, unit->file, header);
	unit->children = entries_from(unit, header->root);
	if (!unit->abbreviations || !read_entry(unit, &unit->children, &unit->root))
		return false;
	if (!unit->root.abbreviation->has_children)
		unit->children.next = unit->children.end;
	find_bases(unit);
	return true;
}

struct dwarf_unit *open_unit(struct unit_cache *cache, const struct dwarf_file *file, const struct unit_header *header)
{
	uint32_t number = record_set_add(&cache->unit_keys, (const void *)&header, sizeof(void *));

	if (number > cache->units.count)
		vector_push(&cache->units, NULL);
	if (cache->units.items[number - 1])
		return cache->units.items[number - 1];

	struct dwarf_unit *unit = must_allocate(1, sizeof(*unit));

	unit->file = file;
	unit->header = *header;
	if (!read_root(cache, unit)) {
		free(unit);
		return NULL;
	}
	cache->size += sizeof(*unit);
	return cache->units.items[number - 1] = unit;
}

void join_skeleton(struct dwarf_unit *split, const struct dwarf_unit *skeleton)
{
	split->base_address = skeleton->base_address;
	split->addresses = skeleton->addresses;
	split->ranges = cursor_at(skeleton->ranges, entry_number(&skeleton->root, AT_SPLIT_RANGES_BASE, 0));
	/* Before version 11, gcc left these in the linked file too. */
	if (!cursor_left(&split->range_lists)) {
		split->range_lists = skeleton->range_lists;
		split->range_list_offsets = skeleton->range_list_offsets;
	}
}

static void close_units(struct unit_cache *cache)
{
	vector_each (unit, &cache->units)
		free(*unit);
	record_set_deinit(&cache->unit_keys);
	record_set_deinit(&cache->table_keys);
	cache->units.count = cache->size = 0;
}

void unit_cache_trim(struct unit_cache *cache)
{
	if (cache->size > UNIT_CACHE_SIZE)
		close_units(cache);
}

void unit_cache_deinit(struct unit_cache *cache)
{
	close_units(cache);
	vector_each (table, &cache->tables) {
		abbreviations_deinit(*table);
		free(*table);
	}
	vector_free(&cache->units);
	vector_free(&cache->tables);
}

static struct entry_place place_of_signature(const struct dwarf_file *file, uint64_t signature)
{
	size_t count = vector_count_up_to(&file->type_units, signature);

	if (!count || file->type_units.items[count - 1].signature != signature)
		return (struct entry_place){ 0 };
	return file->type_units.items[count - 1].type;
}

struct entry_place place_of(const struct dwarf_unit *unit, const struct dwarf_value *reference)
{
	switch (reference->form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		if (reference->number >= unit->header.end - unit->header.offset)
			return (struct entry_place){ 0 };
		return (struct entry_place){ unit->file, unit->header.offset + reference->number };
	case DW_FORM_ref_addr:
		return (struct entry_place){ unit->file, reference->number };
	case DW_FORM_ref_sig8:
		return place_of_signature(unit->file->package ?: unit->file, reference->number);
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		return (struct entry_place){ unit->file->supplement, reference->number };
	default:
		return (struct entry_place){ 0 };
	}
}

struct dwarf_unit *open_unit_at(struct unit_cache *cache, struct entry_place place)
{
	size_t count = place.file ? vector_count_up_to(&place.file->units, place.offset) : 0;
	const struct unit_header *header = count ? &place.file->units.items[count - 1] : NULL;

	if (header && place.offset >= header->root && place.offset < header->end)
		return open_unit(cache, place.file, header);
	error_set(0, "a reference leads to no entry");
	return NULL;
}

bool read_entry_at(struct unit_cache *cache, struct entry_place place, const struct dwarf_unit **unit,
		   struct dwarf_entry *entry)
{
	if (!unit_holds(*unit, place) && !(*unit = open_unit_at(cache, place)))
		return false;

	struct cursor cursor = entries_from(*unit, place.offset);

	return read_entry(*unit, &cursor, entry);
}

const char *string_of(const struct dwarf_unit *unit, const struct dwarf_value *value)
{
	const struct dwarf_file *file = unit->file;
	uint64_t offset;

	switch (value->form) {
	case DW_FORM_string:
		return value->string;
	case DW_FORM_strp:
		return dwarf_string_at(file, DEBUG_STR, value->number);
	case DW_FORM_line_strp:
		return dwarf_string_at(file, DEBUG_LINE_STR, value->number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return file->supplement ? dwarf_string_at(file->supplement, DEBUG_STR, value->number) : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return table_item(unit->string_offsets, value->number, unit->header.sizes.offset, &offset)
			       ? dwarf_string_at(file, DEBUG_STR, offset)
			       : NULL;
	default:
		return NULL;
	}
}
