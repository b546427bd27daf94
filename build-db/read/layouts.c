#include "build-db/read/layouts.h"

#include <dwarf.h>

#include "build-db/read/debug_sections.h"
#include "common/scan.h"
#include "query/lib/layouts.h"

/* Of anonymous structures and unions in one another, and of all the members that one search looks at. */
#define MAX_MEMBER_NESTING 8
#define MAX_MEMBERS 16384

/* Searching every unit would take longer than the rest of indexing. These have all the structures between them. */
static bool has_wanted_structures(const char *unit)
{
	static const char *const files[] = {
		"kernel/sched/core.c",   "kernel/module.c",  "kernel/module/sysfs.c",  "kernel/process.c",
		"kernel/trace/ftrace.c", "kernel/kprobes.c", "kernel/trace/rethook.c",
	};

	array_each (file, files)
		if (ends_with(unit, *file))
			return true;
	return false;
}

static bool is_named(const char *name, struct span wanted)
{
	return name && strncmp(name, wanted.start, wanted.length) == 0 && !name[wanted.length];
}

static bool type_of(Dwarf_Die *member, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(member, DW_AT_type, &attribute), type) && dwarf_peel_type(type, type) == 0;
}

/* A union's members have no offset. DWARF 2 gives one as an expression. */
static bool member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
		return true;
	if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1 ||
	    operations->atom != DW_OP_plus_uconst)
		return false;
	*offset = operations->number;
	return true;
}

struct member_search {
	struct span name;
	unsigned visited_count;
	Dwarf_Die type;  /* of the member that was found */
	uint64_t offset; /* grows by the member's */
};

/* A bit-field has no offset in bytes, and so is not found. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_MEMBER_NESTING
static bool find_member(Dwarf_Die structure, unsigned depth, struct member_search *search)
{
	Dwarf_Die member;
	Dwarf_Word offset;

	for (int status = dwarf_child(&structure, &member); status == 0 && search->visited_count++ < MAX_MEMBERS;
	     status = dwarf_siblingof(&member, &member)) {
		const char *name = dwarf_diename(&member);

		if (dwarf_tag(&member) != DW_TAG_member || (name && !is_named(name, search->name)) ||
		    dwarf_hasattr(&member, DW_AT_bit_size) || !type_of(&member, &search->type) ||
		    !member_offset(&member, &offset))
			continue;
		if (name || (depth < MAX_MEMBER_NESTING && find_member(search->type, depth + 1, search))) {
			search->offset += offset;
			return true;
		}
	}
	return false;
}

/* `path` is empty, or has a dot before each member's name. */
static struct field_layout follow_path(Dwarf_Die structure, const char *path)
{
	struct member_search search = { .type = structure };
	Dwarf_Word size;

	for (; scan_literal(&path, "."); path += search.name.length) {
		search.name = (struct span){ path, strcspn(path, ".") };
		if (!find_member(search.type, 0, &search))
			return (struct field_layout){ 0 };
	}
	/* A flexible array has no size. */
	if (dwarf_aggregate_size(&search.type, &size) != 0)
		size = 0;
	return (struct field_layout){ search.offset, size, true };
}

/* The first definition of a structure settles all of its fields. */
static void read_structure(Dwarf_Die *structure, bool *is_settled, struct layouts *layouts)
{
	const char *name = dwarf_diename(structure);

	for (enum kernel_field field = 0; name && field < KERNEL_FIELD_COUNT; field++) {
		const char *path = kernel_field_path(field);

		if (is_settled[field] || *path != *name || !scan_literal(&path, name) || (*path && *path != '.'))
			continue;
		layouts->fields[field] = follow_path(*structure, path);
		is_settled[field] = true;
	}
}

static void search_units(Dwarf *dwarf, struct object *object)
{
	bool is_settled[KERNEL_FIELD_COUNT] = { false };
	struct layouts layouts = { 0 };
	Dwarf_Die root;
	Dwarf_Die split;
	Dwarf_Die die;
	uint8_t type;

	for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, &split) == 0;) {
		if (type == DW_UT_skeleton)
			root = split;
		if (!root.addr || !has_wanted_structures(or_empty(dwarf_diename(&root))))
			continue;
		for (int status = dwarf_child(&root, &die); status == 0; status = dwarf_siblingof(&die, &die))
			if (dwarf_tag(&die) == DW_TAG_structure_type && !dwarf_hasattr(&die, DW_AT_declaration))
				read_structure(&die, is_settled, &layouts);
	}
	if (memchr(is_settled, true, sizeof(is_settled)))
		object->layouts = memcpy(must_allocate(1, sizeof(layouts)), &layouts, sizeof(layouts));
}

/* The object gets its kind only when it is normalized. */
static bool is_kernel(const struct source *source)
{
	const char *banner = object_string(source->object, "linux_banner");

	vector_each (symbol, &source->object->symbols)
		if (symbol->name == banner)
			return !is_relocatable(source);
	return false;
}

void read_layouts(struct source *source)
{
	CLEANUP(debug_sections_deinit) struct debug_sections debug = { 0 };
	CLEANUP(dwarf_handle_close) struct dwarf_handle handle = { 0 };

	if (source->file->has_dwarf && is_kernel(source) &&
	    debug_sections_load(source->file, source->request->threads, &debug) && dwarf_handle_open(&debug, &handle))
		search_units(handle.dwarf, source->object);
}
