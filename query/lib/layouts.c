#include "query/lib/layouts.h"

#include "query/lib/container.h"

bool index_layouts(const struct symq_index *index, struct layouts *layouts)
{
	*layouts = (struct layouts){ 0 };
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_LAYOUTS); number++) {
		struct row row;
		const char *name;

		if (!index_row(index, CHUNK_LAYOUTS, number, &row) ||
		    !(name = index_string(index, cell(row, LAYOUT_NAME))))
			return false;
		for (enum kernel_field field = 0; field < KERNEL_FIELD_COUNT; field++)
			if (equal(name, kernel_field_path(field)))
				layouts->fields[field] = (struct field_layout){ cell(row, LAYOUT_OFFSET),
										cell(row, LAYOUT_BYTES), true };
	}
	return true;
}
