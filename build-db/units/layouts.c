#include "build-db/units/layouts.h"

#include "build-db/dwarf/entry.h"
#include "common/scan.h"

/* Of typedefs, qualifiers and anonymous members in one another. */
#define MAX_TYPE_NESTING 16
/* How many members the searches of one unit may look at together. A kernel's take about 10,000. */
#define MAX_MEMBERS (1U << 18)

bool unit_has_layouts(const struct dwarf_unit *unit)
{
	static const char *const files[] = {
		"kernel/sched/core.c",   "kernel/module.c",       "kernel/module/sysfs.c", "kernel/process.c",
		"kernel/trace/ftrace.c", "kernel/trace/fgraph.c", "kernel/kprobes.c",      "kernel/trace/rethook.c",
	};
	const char *name = or_empty(entry_string(unit, &unit->root, AT_NAME));

	array_each (file, files)
		if (ends_with(name, *file))
			return true;
	return false;
}

/* An entry, with the way to its children. */
struct node {
	const struct dwarf_unit *unit;
	struct dwarf_entry entry;
	struct cursor children; /* empty if it has none */
};

struct type_search {
	struct unit_cache *cache;
	unsigned member_count;
};

static unsigned tag_of(const struct node *node)
{
	return node->entry.abbreviation->tag;
}

/* Steps through a list of siblings, to the next that has this tag. */
static bool next_with_tag(const struct dwarf_unit *unit, struct cursor *siblings, unsigned tag, struct node *node)
{
	for (const struct abbreviation *abbreviation; (abbreviation = next_abbreviation(unit, siblings));) {
		struct cursor start = *siblings;

		skip_entry(unit, abbreviation, siblings);
		if (abbreviation->tag != tag)
			continue;
		node->unit = unit;
		read_attributes(unit, abbreviation, &start, &node->entry);
		node->children = abbreviation->has_children ? start : (struct cursor){ 0 };
		return !start.has_overrun;
	}
	return false;
}

/* Turns an entry into its type, past typedefs and qualifiers. */
static bool follow_type(const struct type_search *search, struct node *node)
{
	for (unsigned depth = 0; depth < MAX_TYPE_NESTING && entry_has(&node->entry, AT_TYPE); depth++) {
		struct entry_place place = place_of(node->unit, &node->entry.values[AT_TYPE]);

		if (!read_entry_at(search->cache, place, &node->unit, &node->entry))
			return false;

		struct cursor cursor = entries_from(node->unit, place.offset);
		unsigned tag = tag_of(node);

		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type)
			return next_with_tag(node->unit, &cursor, tag, node);
	}
	return false;
}

/* 0 if it has none, as a flexible array does not. */
static uint64_t size_of(const struct type_search *search, struct node type)
{
	uint64_t count = 1;
	struct node range;

	if (tag_of(&type) == DW_TAG_array_type) {
		while (next_with_tag(type.unit, &type.children, DW_TAG_subrange_type, &range))
			count *= entry_number(&range.entry, AT_ELEMENT_COUNT,
					      entry_number(&range.entry, AT_UPPER_BOUND, UINT64_MAX) + 1);
		if (!follow_type(search, &type))
			return 0;
	}
	return count * entry_number(&type.entry, AT_BYTE_SIZE,
				    tag_of(&type) == DW_TAG_pointer_type ? type.unit->header.sizes.address : 0);
}

/* A bit-field has no offset in bytes, and DWARF 2 gives each as an expression. A union's members have none. */
static bool has_plain_offset(const struct node *member)
{
	return !entry_has(&member->entry, AT_BIT_SIZE) && (!entry_has(&member->entry, AT_MEMBER_OFFSET) ||
							   encoding_of(member->entry.values[AT_MEMBER_OFFSET].form,
								       member->unit->header.sizes) <= ENCODING_SLEB128);
}

/* Turns a structure into the type of its member of that name, which may be in an anonymous one, and adds its offset. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_NESTING
static bool find_member(struct type_search *search, struct span wanted, unsigned depth, struct node *type,
			uint64_t *offset)
{
	struct cursor members = type->children;
	struct node member;

	while (search->member_count++ < MAX_MEMBERS && next_with_tag(type->unit, &members, DW_TAG_member, &member)) {
		const char *name = entry_string(member.unit, &member.entry, AT_NAME);
		uint64_t own_offset = entry_number(&member.entry, AT_MEMBER_OFFSET, 0);

		if ((name && (strncmp(name, wanted.start, wanted.length) != 0 || name[wanted.length])) ||
		    !has_plain_offset(&member) || !follow_type(search, &member))
			continue;
		if (name || (depth < MAX_TYPE_NESTING && find_member(search, wanted, depth + 1, &member, offset))) {
			*type = member;
			*offset += own_offset;
			return true;
		}
	}
	return false;
}

/* `path` is empty, or has a dot before each member's name. */
static struct field_layout follow_path(struct type_search *search, struct node type, const char *path)
{
	uint64_t offset = 0;

	for (struct span name; scan_literal(&path, "."); path += name.length) {
		name = (struct span){ path, strcspn(path, ".") };
		if (!find_member(search, name, 0, &type, &offset))
			return (struct field_layout){ 0 };
	}
	return (struct field_layout){ offset, size_of(search, type), true };
}

void read_layouts(struct unit_cache *cache, const struct dwarf_unit *unit, struct layouts **layouts)
{
	struct type_search search = { cache, 0 };
	struct cursor entries = unit->children;
	struct node structure;

	while (next_with_tag(unit, &entries, DW_TAG_structure_type, &structure)) {
		const char *name = entry_string(unit, &structure.entry, AT_NAME);

		/* A declaration has no size. */
		if (!name || !entry_has(&structure.entry, AT_BYTE_SIZE))
			continue;
		for (enum kernel_field field = 0; field < KERNEL_FIELD_COUNT; field++) {
			const char *path = kernel_field_path(field);

			if (*path != *name || !scan_literal(&path, name) || (*path && *path != '.'))
				continue;
			*layouts = *layouts ?: must_allocate(1, sizeof(**layouts));
			if (!(*layouts)->fields[field].is_known)
				(*layouts)->fields[field] = follow_path(&search, structure, path);
		}
	}
}
