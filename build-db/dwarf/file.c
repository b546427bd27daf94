#include "build-db/dwarf/file.h"

#include "common/error.h"

static void read_header(struct cursor *content, uint8_t type_before_5, struct unit_header *header)
{
	header->version = (uint16_t)cursor_unsigned(content, 2);
	if (header->version >= 5) {
		header->type = cursor_byte(content);
		header->sizes.address = cursor_byte(content);
		header->abbreviations = cursor_unsigned(content, header->sizes.offset);
	} else {
		header->type = type_before_5;
		header->abbreviations = cursor_unsigned(content, header->sizes.offset);
		header->sizes.address = cursor_byte(content);
	}
	header->sizes.reference = header->version == 2 ? header->sizes.address : header->sizes.offset;
	if (header->type == DW_UT_skeleton || header->type == DW_UT_split_compile)
		header->split_id = cursor_unsigned(content, 8);
}

static bool list_section(struct dwarf_file *file, enum debug_section_kind kind, uint64_t base)
{
	struct cursor section = file->sections[kind];
	const uint8_t *start = section.next;

	while (cursor_left(&section) >= 4) {
		struct unit_header header = { .offset = base + (uint64_t)(section.next - start) };
		struct cursor content = next_with_length(&section, &header.sizes.offset);

		/* Zeros are padding. */
		if (!section.has_overrun && !cursor_left(&content))
			continue;
		read_header(&content, kind == DEBUG_TYPES ? DW_UT_type : DW_UT_compile, &header);
		if (is_type_unit(&header)) {
			struct type_unit unit = { cursor_unsigned(&content, 8), { file, header.offset } };

			unit.type.offset += cursor_unsigned(&content, header.sizes.offset);
			vector_push(&file->type_units, unit);
		}
		if (content.has_overrun)
			return fail("a compilation unit's length is damaged");
		header.root = base + (uint64_t)(content.next - start);
		header.end = base + (uint64_t)(content.end - start);
		vector_push(&file->units, header);
	}
	return kind != DEBUG_INFO || file->units.count || section.next == start || fail("it holds only zeros");
}

bool dwarf_list_units(struct dwarf_file *file)
{
	if (!list_section(file, DEBUG_INFO, 0) ||
	    !list_section(file, DEBUG_TYPES, cursor_left(&file->sections[DEBUG_INFO])))
		return false;
	vector_sort_by_key(&file->type_units);
	return true;
}

/* A package's index of its compilation units, or of its type units. */
struct package_index {
	bool is_dwarf_5;
	uint64_t row_size, row_count, slot_count;
	struct cursor ids, rows, columns, offsets;
};

static struct package_index open_package_index(struct cursor bytes)
{
	struct cursor version = cursor_part(&bytes, 4);
	struct package_index index = { .is_dwarf_5 = cursor_unsigned(&version, 2) == 5 };

	index.row_size = 4 * cursor_unsigned(&bytes, 4);
	index.row_count = cursor_unsigned(&bytes, 4);
	index.slot_count = cursor_unsigned(&bytes, 4);
	index.ids = cursor_part(&bytes, 8 * index.slot_count);
	index.rows = cursor_part(&bytes, 4 * index.slot_count);
	index.columns = cursor_part(&bytes, index.row_size);
	index.offsets = bytes;
	return index;
}

/* The row of a package's tables, from 1, or 0. The steps are those that the standard prescribes. */
static uint64_t find_row(const struct package_index *index, uint64_t id)
{
	uint64_t slot = id;

	for (uint64_t tries = 0; tries < index->slot_count; tries++, slot += id >> 32 | 1) {
		struct cursor id_place = cursor_at(index->ids, 8 * (slot & (index->slot_count - 1)));
		struct cursor row_place = cursor_at(index->rows, 4 * (slot & (index->slot_count - 1)));
		uint64_t row = cursor_unsigned(&row_place, 4);

		if (!row || cursor_unsigned(&id_place, 8) == id)
			return row;
	}
	return 0;
}

/* DEBUG_KIND_COUNT for a section that is not read. */
static enum debug_section_kind kind_of_column(uint64_t column, bool is_dwarf_5)
{
	switch (column) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_INFO + 1:
		return is_dwarf_5 ? DEBUG_KIND_COUNT : DEBUG_TYPES;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_LOCLISTS:
		return is_dwarf_5 ? DEBUG_LOCLISTS : DEBUG_LOC;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_dwarf_5 ? DEBUG_RNGLISTS : DEBUG_KIND_COUNT;
	default:
		return DEBUG_KIND_COUNT;
	}
}

static bool take_part(const struct dwarf_file *package, struct package_index index, uint64_t row,
		      struct dwarf_file *part)
{
	if (!row || row > index.row_count)
		return false;

	struct cursor offsets = cursor_at(index.offsets, (row - 1) * index.row_size);
	struct cursor sizes = cursor_at(offsets, index.row_count * index.row_size);

	*part = (struct dwarf_file){ .sections[DEBUG_STR] = package->sections[DEBUG_STR],
				     .package = package,
				     .is_lean = package->is_lean };
	while (cursor_left(&index.columns)) {
		enum debug_section_kind kind = kind_of_column(cursor_unsigned(&index.columns, 4), index.is_dwarf_5);
		uint64_t offset = cursor_unsigned(&offsets, 4);
		uint64_t size = cursor_unsigned(&sizes, 4);

		if (kind != DEBUG_KIND_COUNT) {
			struct cursor rest = cursor_at(package->sections[kind], offset);

			part->sections[kind] = cursor_part(&rest, size);
		}
	}
	return !sizes.has_overrun;
}

bool dwarf_find_in_package(const struct dwarf_file *package, uint64_t split_id, struct dwarf_file *part)
{
	struct package_index index = open_package_index(package->sections[DEBUG_CU_INDEX]);

	return take_part(package, index, find_row(&index, split_id), part);
}

bool dwarf_list_package_types(struct dwarf_file *package)
{
	struct package_index index = open_package_index(package->sections[DEBUG_TU_INDEX]);
	struct dwarf_file taken;

	for (uint64_t row = 1; index.row_size && take_part(package, index, row, &taken); row++)
		vector_push(&package->type_parts, taken);
	vector_each (part, &package->type_parts) {
		if (!dwarf_list_units(part))
			return false;
		if (part->units.count != 1)
			return fail("its index of type units is damaged");
		vector_each (unit, &part->type_units)
			vector_push(&package->type_units, *unit);
	}
	vector_sort_by_key(&package->type_units);
	return true;
}

static void free_units(struct dwarf_file *file)
{
	vector_free(&file->units);
	vector_free(&file->type_units);
}

void dwarf_file_deinit(struct dwarf_file *file)
{
	vector_each (part, &file->type_parts)
		free_units(part);
	vector_free(&file->type_parts);
	free_units(file);
}
