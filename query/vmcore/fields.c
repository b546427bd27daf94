/* Where a kernel's structures have their members. */
#include "query/lib/container.h"
#include "query/vmcore/kernel.h"
#include "schema/layouts.h"

static void find_in_layouts(const struct symq_index *index, struct field *field)
{
	struct row row;

	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_LAYOUTS) && !field->is_known; number++)
		if (index_row(index, CHUNK_LAYOUTS, number, &row) &&
		    equal(or_empty(index_string(index, cell(row, LAYOUT_NAME))), field->name))
			*field = (struct field){ field->name, cell(row, LAYOUT_OFFSET), cell(row, LAYOUT_BYTES), true };
}

static struct field find_field(const struct kernel *kernel, const char *name)
{
	if (!kernel->fields)
		return (struct field){ 0 };

	struct field *slots = kernel->fields->slots;
	size_t count = ARRAY_COUNT(kernel->fields->slots);
	size_t slot = (uintptr_t)name % count;

	for (size_t tries = 0; slots[slot].name && slots[slot].name != name && tries < count; tries++)
		slot = (slot + 1) % count;
	if (slots[slot].name != name) {
		slots[slot] = (struct field){ name };
		find_in_layouts(kernel->index, &slots[slot]);
	}
	return slots[slot];
}

bool kernel_has(const struct kernel *kernel, const char *field)
{
	return find_field(kernel, field).is_known;
}

uint64_t offset_of_field(const struct kernel *kernel, const char *field)
{
	return find_field(kernel, field).offset;
}

uint64_t size_of_field(const struct kernel *kernel, const char *field)
{
	return find_field(kernel, field).size;
}

bool require_field(const struct kernel *kernel, const char *field)
{
	return kernel_has(kernel, field) || fail("the kernel's index has no layout of `%s`", field);
}
