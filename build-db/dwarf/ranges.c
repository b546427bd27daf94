/* Addresses, and the three ways in which an entry says what code it covers. */
#include "build-db/dwarf/unit.h"
#include "common/error.h"

static bool is_address_index(uint16_t form)
{
	return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
	       (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

/* A linker marks the base of discarded code with the highest address, or the one below. Offsets must not wrap it. */
static bool is_tombstone(const struct dwarf_unit *unit, uint64_t base)
{
	return base >= (UINT64_MAX >> (64 - 8 * unit->header.sizes.address)) - 1;
}

bool address_of(const struct dwarf_unit *unit, const struct dwarf_value *value, uint64_t *address)
{
	if (unlikely(value->form == FORM_ADDRX_OFFSET)) {
		bool is_known = table_item(unit->addresses, value->number >> 32, unit->header.sizes.address, address);

		*address += is_tombstone(unit, *address) ? 0 : (uint32_t)value->number;
		return is_known;
	}
	if (is_address_index(value->form))
		return table_item(unit->addresses, value->number, unit->header.sizes.address, address);
	*address = value->form == DW_FORM_addr ? value->number : 0;
	return value->form == DW_FORM_addr;
}

static bool read_bounds(const struct dwarf_unit *unit, const struct dwarf_entry *entry, struct interval range,
			interval_list *ranges)
{
	const struct dwarf_value *high = &entry->values[AT_HIGH_PC];

	if (!address_of(unit, &entry->values[AT_LOW_PC], &range.start))
		return false;
	if (high->form != DW_FORM_addr && !is_address_index(high->form))
		range.end = range.start + high->number;
	else if (!address_of(unit, high, &range.end))
		return false;
	/* GNU as takes a function's bounds from its symbol, and so would give it the first byte of the next. */
	range.start &= ~(uint64_t)unit->file->has_thumb_bit;
	range.end &= ~(uint64_t)unit->file->has_thumb_bit;
	vector_push(ranges, range);
	return true;
}

/* .debug_ranges, up to DWARF 4. */
static bool read_pairs(const struct dwarf_unit *unit, uint64_t offset, uint32_t value, interval_list *ranges)
{
	struct cursor list = cursor_at(unit->ranges, offset);
	unsigned size = unit->header.sizes.address;
	uint64_t base = unit->base_address;

	for (;;) {
		uint64_t start = cursor_unsigned(&list, size);
		uint64_t end = cursor_unsigned(&list, size);

		if (!start && !end)
			return !list.has_overrun;
		if (start == UINT64_MAX >> (64 - 8 * size))
			base = end;
		else if (!is_tombstone(unit, base))
			vector_push(ranges, (struct interval){ base + start, base + end, value });
	}
}

/* .debug_rnglists, from DWARF 5. */
static bool read_list(const struct dwarf_unit *unit, struct cursor list, uint32_t value, interval_list *ranges)
{
	uint64_t base = unit->base_address;

	for (uint8_t kind; (kind = cursor_byte(&list)) != DW_RLE_end_of_list;) {
		struct interval range = { .value = value };

		switch (kind) {
		case DW_RLE_base_address:
		case DW_RLE_base_addressx:
			base = read_address(unit, &list, kind == DW_RLE_base_addressx);
			continue;
		case DW_RLE_offset_pair:
			range.start = base + cursor_uleb128(&list);
			range.end = base + cursor_uleb128(&list);
			if (is_tombstone(unit, base))
				continue;
			break;
		case DW_RLE_start_end:
		case DW_RLE_startx_endx:
			range.start = read_address(unit, &list, kind == DW_RLE_startx_endx);
			range.end = read_address(unit, &list, kind == DW_RLE_startx_endx);
			break;
		case DW_RLE_start_length:
		case DW_RLE_startx_length:
			range.start = read_address(unit, &list, kind == DW_RLE_startx_length);
			range.end = range.start + cursor_uleb128(&list);
			break;
		default:
			return false;
		}
		vector_push(ranges, range);
	}
	return !list.has_overrun;
}

static bool read_several(const struct dwarf_unit *unit, const struct dwarf_value *where, uint32_t value,
			 interval_list *ranges)
{
	uint64_t offset;

	if (where->form == DW_FORM_rnglistx)
		return table_item(unit->range_list_offsets, where->number, unit->header.sizes.offset, &offset) &&
		       read_list(unit, cursor_at(unit->range_list_offsets, offset), value, ranges);
	if (unit->header.version >= 5)
		return read_list(unit, cursor_at(unit->range_lists, where->number), value, ranges);
	return read_pairs(unit, where->number, value, ranges);
}

bool read_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry, uint32_t value, interval_list *ranges)
{
	bool done = true;

	if (entry_has(entry, AT_LOW_PC) && entry_has(entry, AT_HIGH_PC))
		done = read_bounds(unit, entry, (struct interval){ .value = value }, ranges);
	else if (entry_has(entry, AT_RANGES))
		done = read_several(unit, &entry->values[AT_RANGES], value, ranges);
	return done || fail("an entry's address ranges are damaged");
}
