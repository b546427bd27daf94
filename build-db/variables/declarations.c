/* The names and types of variables and callees, which a copy leaves to the abstract entry that it refers to. */
#include "build-db/dwarf/entry.h"
#include "build-db/variables/reader.h"
#include "common/error.h"

/* A cycle of references ends here. */
#define MAX_ORIGINS 16

enum origin_use {
	AS_VARIABLE,
	AS_FUNCTION,
	AS_CALLEE
};

/* The number under which the facts of an entry are kept. They start as zeros. */
static uint32_t origin_number(struct variable_reader *reader, struct entry_place place, enum origin_use use)
{
	uint64_t key[] = { (uintptr_t)place.file + use, place.offset };
	uint32_t number = record_set_add(&reader->origins, key, sizeof(key));

	if (number > reader->origin_facts.count)
		vector_push(&reader->origin_facts, (struct parameters){ 0 });
	return number;
}

static struct parameters *facts_of(struct variable_reader *reader, uint32_t origin)
{
	return &reader->origin_facts.items[origin - 1];
}

/* Moves on to the entry that this one is a copy or the definition of. False at the end of the chain. */
static bool follow_link(struct variable_reader *reader, const struct dwarf_unit **unit, struct dwarf_entry *entry)
{
	enum attribute link = entry_has(entry, AT_ORIGIN) ? AT_ORIGIN : AT_SPECIFICATION;

	return entry_has(entry, link) &&
	       read_entry_at(reader->cache, place_of(*unit, &entry->values[link]), unit, entry);
}

/* Takes each fact from the first entry that has it. A link that leads nowhere leaves the rest unknown. */
static uint32_t add_declaration(struct variable_reader *reader, const struct dwarf_unit *unit,
				struct dwarf_entry *entry, uint32_t position, bool *is_external)
{
	struct declaration declaration = { .position = position };
	unsigned steps = 0;

	do {
		declaration.name = declaration.name ?: entry_string(unit, entry, AT_NAME);
		if (!declaration.type && entry_has(entry, AT_TYPE))
			declaration.type = type_handle(reader->types, unit, &entry->values[AT_TYPE]);
		if (is_external)
			*is_external |= entry_flag(entry, AT_EXTERNAL);
	} while (!(declaration.name && declaration.type) && ++steps < MAX_ORIGINS && follow_link(reader, &unit, entry));
	vector_push(&reader->found.declarations, declaration);
	return (uint32_t)reader->found.declarations.count;
}

static bool has_place(const struct dwarf_entry *entry)
{
	return entry_has(entry, AT_LOCATION) || entry_has(entry, AT_CONST_VALUE);
}

/* The `count` of a variable's facts says whether the abstract entry has a place. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_ORIGINS
static bool declare_origin(struct variable_reader *reader, const struct dwarf_unit *unit, struct entry_place place,
			   unsigned steps, struct parameters *facts)
{
	uint32_t origin = origin_number(reader, place, AS_VARIABLE);
	struct dwarf_entry entry;

	if ((*facts = *facts_of(reader, origin)).first)
		return true;
	if (steps > MAX_ORIGINS)
		return fail("a variable's origins form a cycle");
	if (!read_entry_at(reader->cache, place, &unit, &entry))
		return fail_within("a variable's origin");

	bool is_placed = has_place(&entry);

	if (!entry_has(&entry, AT_ORIGIN))
		facts->first = add_declaration(reader, unit, &entry, 0, NULL);
	else if (!declare_origin(reader, unit, place_of(unit, &entry.values[AT_ORIGIN]), steps + 1, facts))
		return false;
	facts->count |= is_placed;
	*facts_of(reader, origin) = *facts;
	return true;
}

bool declare_variable(struct variable_reader *reader, const struct dwarf_unit **unit, struct dwarf_entry *entry,
		      uint32_t position, uint32_t *number)
{
	struct parameters facts;

	if (!entry_has(entry, AT_ORIGIN)) {
		struct dwarf_entry copy;

		if (entry_has(entry, AT_SPECIFICATION))
			entry = memcpy(&copy, entry, sizeof(copy));
		*number = add_declaration(reader, *unit, entry, position, NULL);
		return true;
	}
	if (!declare_origin(reader, *unit, place_of(*unit, &entry->values[AT_ORIGIN]), 0, &facts))
		return false;
	*number = facts.first;
	for (unsigned steps = 0; facts.count && !has_place(entry) && steps < MAX_ORIGINS; steps++)
		if (!follow_link(reader, unit, entry))
			return fail_within("a variable's origin");
	return true;
}

uint32_t declare_global(struct variable_reader *reader, const struct dwarf_unit *unit, struct dwarf_entry *entry,
			bool *is_external)
{
	return add_declaration(reader, unit, entry, 0, is_external);
}

/* A pack of a template's parameters holds its own. */
static bool list_parameters(struct variable_reader *reader, const struct dwarf_unit *unit, struct cursor cursor,
			    struct parameters *parameters)
{
	struct dwarf_entry entry;

	parameters->first = (uint32_t)reader->found.declarations.count + 1;
	for (unsigned depth = 1; depth;) {
		struct entry_place place = { unit->file, unit->header.end - cursor_left(&cursor) };
		const struct abbreviation *abbreviation = next_abbreviation(unit, &cursor);

		if (!abbreviation) {
			depth--;
		} else if (abbreviation->tag == DW_TAG_GNU_formal_parameter_pack) {
			read_attributes(unit, abbreviation, &cursor, &entry);
			depth += abbreviation->has_children;
		} else if (abbreviation->tag == DW_TAG_formal_parameter && !abbreviation->has_children) {
			uint32_t origin = origin_number(reader, place, AS_VARIABLE);

			read_attributes(unit, abbreviation, &cursor, &entry);
			facts_of(reader, origin)->count = has_place(&entry);
			facts_of(reader, origin)->first =
				add_declaration(reader, unit, &entry, ++parameters->count, NULL);
		} else {
			skip_entry(unit, abbreviation, &cursor);
		}
	}
	return !cursor.has_overrun || fail("an entry is damaged");
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_ORIGINS
static bool find_parameters(struct variable_reader *reader, const struct dwarf_unit *unit, struct entry_place place,
			    unsigned steps, struct parameters *parameters)
{
	uint32_t origin = origin_number(reader, place, AS_FUNCTION);
	struct dwarf_entry entry;

	if ((*parameters = *facts_of(reader, origin)).first)
		return true;
	if (!read_entry_at(reader->cache, place, &unit, &entry))
		return fail_within("a function's origin");
	if (entry_has(&entry, AT_ORIGIN) && steps < MAX_ORIGINS) {
		if (!find_parameters(reader, unit, place_of(unit, &entry.values[AT_ORIGIN]), steps + 1, parameters))
			return false;
	} else if (entry.abbreviation->has_children) {
		struct cursor children = entries_from(unit, place.offset);

		next_abbreviation(unit, &children);
		read_attributes(unit, entry.abbreviation, &children, &entry);
		if (!list_parameters(reader, unit, children, parameters))
			return false;
	} else {
		parameters->first = 1;
	}
	*facts_of(reader, origin) = *parameters;
	return true;
}

bool declare_parameters(struct variable_reader *reader, const struct dwarf_value *origin, struct parameters *parameters)
{
	return find_parameters(reader, reader->unit, place_of(reader->unit, origin), 0, parameters);
}

static void name_callee(struct variable_reader *reader, const struct dwarf_unit *unit, struct dwarf_entry *entry,
			struct callee *callee)
{
	const char *linkage_name = NULL;
	unsigned steps = 0;

	do {
		linkage_name = linkage_name ?: entry_string(unit, entry, AT_LINKAGE_NAME);
		callee->name = callee->name ?: entry_string(unit, entry, AT_NAME);
		callee->is_external |= entry_flag(entry, AT_EXTERNAL);
	} while (++steps < MAX_ORIGINS && follow_link(reader, &unit, entry));
	callee->name = linkage_name ?: callee->name;
}

bool is_external_function(struct variable_reader *reader, struct dwarf_entry *entry)
{
	const struct dwarf_unit *unit = reader->unit;

	for (unsigned steps = 0; !entry_flag(entry, AT_EXTERNAL); steps++)
		if (steps == MAX_ORIGINS || !follow_link(reader, &unit, entry))
			return false;
	return true;
}

bool declare_callee(struct variable_reader *reader, const struct dwarf_value *reference, uint32_t *number)
{
	const struct dwarf_unit *unit = reader->unit;
	struct entry_place place = place_of(unit, reference);
	uint32_t origin = origin_number(reader, place, AS_CALLEE);
	struct dwarf_entry entry;

	if ((*number = facts_of(reader, origin)->first))
		return true;
	reader->ranges.count = 0;
	if (!read_entry_at(reader->cache, place, &unit, &entry) || !read_ranges(unit, &entry, 1, &reader->ranges))
		return fail_within("a call's origin");

	struct callee callee = { .has_key = reader->ranges.count, .is_copy = entry_has(&entry, AT_ORIGIN) };

	callee.key = callee.has_key ? reader->ranges.items->start : 0;
	/* clang names the variable that a call goes through. */
	if (entry.abbreviation->tag == DW_TAG_subprogram)
		name_callee(reader, unit, &entry, &callee);
	vector_push(&reader->found.callees, callee);
	*number = facts_of(reader, origin)->first = (uint32_t)reader->found.callees.count;
	return true;
}
