#include "build-db/dwarf/location_lists.h"

#include "common/error.h"

/* gcc's views of the next entry, which only a debugger that steps needs. */
#define LLE_GNU_VIEW_PAIR 9

/* .debug_loc, up to DWARF 4. */
static bool read_pairs(const struct dwarf_unit *unit, struct cursor list, location_entries *entries)
{
	unsigned size = unit->header.sizes.address;
	uint64_t base = unit->base_address;

	for (;;) {
		uint64_t start = cursor_unsigned(&list, size);
		uint64_t end = cursor_unsigned(&list, size);

		if (!start && !end)
			return !list.has_overrun;
		if (start == UINT64_MAX >> (64 - 8 * size))
			base = end;
		else
			vector_push(entries, (struct located){ base + start, base + end,
							       cursor_part(&list, cursor_unsigned(&list, 2)) });
	}
}

/* .debug_loclists, from DWARF 5. GNU's split DWARF 4 has its first four kinds, with lengths of fixed sizes. */
static bool read_list(const struct dwarf_unit *unit, struct cursor list, location_entries *entries)
{
	bool is_gnu = unit->header.version < 5;
	struct located fallback = { 0 };
	uint64_t base = unit->base_address;

	for (uint8_t kind; (kind = cursor_byte(&list)) != DW_LLE_end_of_list;) {
		struct located entry = { .end = UINT64_MAX };

		switch (kind) {
		case DW_LLE_base_address:
		case DW_LLE_base_addressx:
			base = read_address(unit, &list, kind == DW_LLE_base_addressx);
			continue;
		case LLE_GNU_VIEW_PAIR:
			cursor_uleb128(&list);
			cursor_uleb128(&list);
			continue;
		case DW_LLE_offset_pair:
			entry.start = base + cursor_uleb128(&list);
			entry.end = base + cursor_uleb128(&list);
			break;
		case DW_LLE_start_end:
		case DW_LLE_startx_endx:
			entry.start = read_address(unit, &list, kind == DW_LLE_startx_endx);
			entry.end = read_address(unit, &list, kind == DW_LLE_startx_endx);
			break;
		case DW_LLE_start_length:
		case DW_LLE_startx_length:
			entry.start = read_address(unit, &list, kind == DW_LLE_startx_length);
			entry.end = entry.start + (is_gnu ? cursor_unsigned(&list, 4) : cursor_uleb128(&list));
			break;
		case DW_LLE_default_location:
			break;
		default:
			return false;
		}
		entry.expression = cursor_part(&list, is_gnu ? cursor_unsigned(&list, 2) : cursor_uleb128(&list));
		if (kind == DW_LLE_default_location)
			fallback = entry;
		else
			vector_push(entries, entry);
	}
	if (fallback.end)
		vector_push(entries, fallback);
	return !list.has_overrun;
}

bool read_location_list(const struct dwarf_unit *unit, bool is_split, const struct dwarf_value *where,
			location_entries *entries)
{
	const struct cursor *section = &unit->file->sections[unit->header.version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS];
	uint64_t offset;

	if (where->form == DW_FORM_loclistx)
		return table_item(unit->location_list_offsets, where->number, unit->header.sizes.offset, &offset) &&
		       read_list(unit, cursor_at(unit->location_list_offsets, offset), entries);
	if (where->form != DW_FORM_sec_offset && where->form != DW_FORM_data4 && where->form != DW_FORM_data8)
		return false;
	return (unit->header.version < 5 && !is_split ? read_pairs
						      : read_list)(unit, cursor_at(*section, where->number), entries);
}
