/* Where a kernel's structures have their members. */
#include "query/lib/cold/types.h"
#include "query/lib/container.h"
#include "query/vmcore/kernel.h"
#include "schema/layouts.h"

static bool measure(const struct type *type, const char *path, struct field *field)
{
	struct member member = { 0 };
	struct type inner = *type;

	if (path && find_member(type, path, &member, &inner) != SYMQ_FOUND)
		return false;
	field->offset = member.offset;
	/* A flexible array has a place, and no size. */
	return type_size(&inner, &field->size) == SYMQ_FOUND || path;
}

/* A driver may define a structure of the same name, which lacks the member. */
static void find_in_types(const struct symq_index *index, struct field *field)
{
	const char *dot = strchr(field->name, '.');
	auto_free char *name = must_format("struct %.*s", (int)strcspn(field->name, "."), field->name);
	auto_vector type_list types = { 0 };
	bool is_ambiguous = false;

	find_types(index, name, &types);
	vector_each (type, &types) {
		struct field found = { field->name, .is_known = true };

		if (!measure(type, dot ? dot + 1 : NULL, &found))
			continue;
		is_ambiguous |= field->is_known && (found.offset != field->offset || found.size != field->size);
		*field = found;
	}
	if (is_ambiguous)
		*field = (struct field){ field->name };
}

/* Before it kept types, symdb stored a table of the fields that a vmcore needed then. */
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
		if (index_has_types(kernel->types))
			find_in_types(kernel->types, &slots[slot]);
		if (!slots[slot].is_known)
			find_in_layouts(kernel->types, &slots[slot]);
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

const char *first_field(const struct kernel *kernel, const char *const *fields)
{
	while (fields[1] && !kernel_has(kernel, *fields))
		fields++;
	return *fields;
}

bool kernel_constant(const struct kernel *kernel, const char *enumeration, const char *name, uint64_t *value)
{
	struct type type;

	if (!kernel->types || !index_has_types(kernel->types) ||
	    find_type(kernel->types, enumeration, &type) != SYMQ_FOUND)
		return false;
	for (struct members each = members_of(&type); next_member(&each);)
		if (equal(or_empty(each.member.name), name)) {
			*value = each.member.value;
			return true;
		}
	return false;
}
