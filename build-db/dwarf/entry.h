/* Reading and skipping entries. This is the inner loop of indexing, so all of it is inlined. */
#pragma once

#include "build-db/dwarf/unit.h"

/* NULL at the end of a list of siblings. Damage overruns the cursor, and so ends the list too. */
static ALWAYS_INLINE const struct abbreviation *next_abbreviation(const struct dwarf_unit *unit, struct cursor *cursor)
{
	/* Some compilers leave out the zeros at a unit's end. */
	uint64_t code = cursor_left(cursor) ? cursor_uleb128(cursor) : 0;
	const struct abbreviation *abbreviation = code ? find_abbreviation(unit->abbreviations, code) : NULL;

	if (unlikely(code && !abbreviation))
		cursor_overrun(cursor);
	return abbreviation;
}

static ALWAYS_INLINE void take_steps(const struct dwarf_unit *unit, const step_list *list, struct steps steps,
				     struct cursor *cursor, struct dwarf_value *values)
{
	for (uint32_t i = steps.first; i < steps.end; i++) {
		const struct step *step = &list->items[i];
		struct dwarf_value *value = &values[step->attribute];

		cursor_bytes(cursor, step->gap);
		value->form = step->form;
		if (!step->encoding)
			value->number = step->constant;
		else if (unlikely(step->encoding == ENCODING_RARE))
			*cursor = read_form(*cursor, step->form, unit->header.sizes, value);
		else
			read_encoded(cursor, step->encoding, value);
	}
	cursor_bytes(cursor, steps.last_gap);
}

/* Reads what follows an entry's code, up to its children. */
static ALWAYS_INLINE void read_attributes(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
					  struct cursor *cursor, struct dwarf_entry *entry)
{
	entry->abbreviation = abbreviation;
	take_steps(unit, &unit->abbreviations->reading, abbreviation->reading, cursor, entry->values);
}

/* Skips what follows an entry's code, with all its descendants. gcc says where most entries with children end. */
static ALWAYS_INLINE void skip_entry(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
				     struct cursor *cursor)
{
	struct dwarf_value values[AT_COUNT];
	size_t depth = 0;

	values[AT_SIBLING].number = 0;
	for (;; abbreviation = next_abbreviation(unit, cursor)) {
		if (!abbreviation) {
			depth--;
		} else {
			take_steps(unit, &unit->abbreviations->skipping, abbreviation->skipping, cursor, values);
			if (has_attribute(abbreviation, AT_SIBLING)) {
				uint64_t here = unit->header.end - unit->header.offset - cursor_left(cursor);

				/* A sibling that lies before us is a distance that overruns. */
				cursor_bytes(cursor, values[AT_SIBLING].number - here);
			} else {
				depth += abbreviation->has_children;
			}
		}
		if (!depth)
			return;
	}
}
