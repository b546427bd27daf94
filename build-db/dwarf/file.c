#include "build-db/dwarf/file.h"

#include "common/error.h"

static void read_header(struct cursor *content, struct unit_header *header)
{
	header->version = (uint16_t)cursor_unsigned(content, 2);
	if (header->version >= 5) {
		header->type = cursor_byte(content);
		header->sizes.address = cursor_byte(content);
		header->abbreviations = cursor_unsigned(content, header->sizes.offset);
	} else {
		header->type = DW_UT_compile;
		header->abbreviations = cursor_unsigned(content, header->sizes.offset);
		header->sizes.address = cursor_byte(content);
	}
	header->sizes.reference = header->version == 2 ? header->sizes.address : header->sizes.offset;
	if (header->type == DW_UT_skeleton || header->type == DW_UT_split_compile)
		header->split_id = cursor_unsigned(content, 8);
	else if (header->type == DW_UT_type || header->type == DW_UT_split_type)
		cursor_bytes(content, 8U + header->sizes.offset);
}

bool dwarf_list_units(struct dwarf_file *file)
{
	struct cursor info = file->sections[DEBUG_INFO];
	const uint8_t *start = info.next;

	while (cursor_left(&info) >= 4) {
		struct unit_header header = { .offset = (uint64_t)(info.next - start) };
		struct cursor content = next_with_length(&info, &header.sizes.offset);

		/* Zeros are padding. */
		if (!info.has_overrun && !cursor_left(&content))
			continue;
		read_header(&content, &header);
		if (content.has_overrun)
			return fail("a compilation unit's length is damaged");
		header.root = (uint64_t)(content.next - start);
		header.end = (uint64_t)(content.end - start);
		vector_push(&file->units, header);
	}
	return true;
}

/* The row of a package's tables, from 1, or 0. The steps are those that the standard prescribes. */
static uint64_t find_row(struct cursor ids, struct cursor rows, uint64_t slot_count, uint64_t id)
{
	uint64_t slot = id;

	for (uint64_t tries = 0; tries < slot_count; tries++, slot += id >> 32 | 1) {
		struct cursor id_place = cursor_at(ids, 8 * (slot & (slot_count - 1)));
		struct cursor row_place = cursor_at(rows, 4 * (slot & (slot_count - 1)));
		uint64_t row = cursor_unsigned(&row_place, 4);

		if (!row || cursor_unsigned(&id_place, 8) == id)
			return row;
	}
	return 0;
}

/* DEBUG_KIND_COUNT for a section that lines do not need. */
static enum debug_section_kind kind_of_column(uint64_t column, bool is_dwarf_5)
{
	switch (column) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_dwarf_5 ? DEBUG_RNGLISTS : DEBUG_KIND_COUNT;
	default:
		return DEBUG_KIND_COUNT;
	}
}

bool dwarf_find_in_package(const struct dwarf_file *package, uint64_t split_id, struct dwarf_file *part)
{
	struct cursor index = package->sections[DEBUG_CU_INDEX];
	struct cursor version = cursor_part(&index, 4);
	bool is_dwarf_5 = cursor_unsigned(&version, 2) == 5;
	uint64_t row_size = 4 * cursor_unsigned(&index, 4);
	uint64_t row_count = cursor_unsigned(&index, 4);
	uint64_t slot_count = cursor_unsigned(&index, 4);
	struct cursor ids = cursor_part(&index, 8 * slot_count);
	struct cursor rows = cursor_part(&index, 4 * slot_count);
	struct cursor columns = cursor_part(&index, row_size);
	uint64_t row = find_row(ids, rows, slot_count, split_id);

	if (!row || row > row_count)
		return false;

	struct cursor offsets = cursor_at(index, (row - 1) * row_size);
	struct cursor sizes = cursor_at(offsets, row_count * row_size);

	*part = (struct dwarf_file){ .sections[DEBUG_STR] = package->sections[DEBUG_STR] };
	while (cursor_left(&columns)) {
		enum debug_section_kind kind = kind_of_column(cursor_unsigned(&columns, 4), is_dwarf_5);
		uint64_t offset = cursor_unsigned(&offsets, 4);
		uint64_t size = cursor_unsigned(&sizes, 4);

		if (kind != DEBUG_KIND_COUNT) {
			struct cursor rest = cursor_at(package->sections[kind], offset);

			part->sections[kind] = cursor_part(&rest, size);
		}
	}
	return !sizes.has_overrun;
}
