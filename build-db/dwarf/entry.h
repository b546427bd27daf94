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

/* A little-endian integer of 0 to 8 bytes, where 8 can be read. A branch for each size would often be mispredicted. */
static ALWAYS_INLINE uint64_t load_low_bytes(const uint8_t *bytes, unsigned size)
{
	static const uint64_t masks[] = { 0,
					  0xff,
					  0xffff,
					  0xffffff,
					  0xffffffff,
					  0xffffffffff,
					  0xffffffffffff,
					  0xffffffffffffff,
					  0xffffffffffffffff };

	return load_le64(bytes) & masks[size];
}

static ALWAYS_INLINE bool can_load(const struct cursor *cursor, uint64_t offset)
{
	return !unlikely(cursor->is_big_endian || cursor_left(cursor) < offset + sizeof(uint64_t));
}

/* After can_load() of the layout's size. */
static ALWAYS_INLINE uint64_t load_field(const struct cursor *cursor, struct field field)
{
	return load_low_bytes(cursor->next + field.offset, field.size);
}

static ALWAYS_INLINE void take_step(const struct dwarf_unit *unit, const struct step *step, struct cursor *cursor,
				    struct dwarf_value *value)
{
	value->form = step->form;
	if (!unlikely(step->encoding > sizeof(uint64_t)) && can_load(cursor, step->gap)) {
		const uint8_t *bytes = cursor->next + step->gap;

		cursor->next = bytes + step->encoding;
		value->number = load_low_bytes(bytes, step->encoding) | step->constant;
		return;
	}
	cursor_bytes(cursor, step->gap);
	if (!step->encoding)
		value->number = step->constant;
	else if (unlikely(step->encoding == ENCODING_RARE))
		*cursor = read_form(*cursor, step->form, unit->header.sizes, value);
	else
		read_encoded(cursor, step->encoding, value);
}

static ALWAYS_INLINE void take_steps(const struct dwarf_unit *unit, const step_list *list, struct steps steps,
				     struct cursor *cursor, struct dwarf_value *values)
{
	const struct step *items = list->items;

	for (size_t i = steps.first; i < steps.end; i++)
		take_step(unit, &items[i], cursor, &values[items[i].attribute]);
	cursor_bytes(cursor, steps.last_gap);
}

/* Reads what follows an entry's code, up to its children. */
static ALWAYS_INLINE void read_attributes(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
					  struct cursor *cursor, struct dwarf_entry *entry)
{
#ifdef __clang_analyzer__
	/* It cannot see that the steps set each value that the abbreviation has. */
	memset(entry->values, 0, sizeof(entry->values));
#endif
	entry->abbreviation = abbreviation;
	take_steps(unit, &unit->abbreviations->reading, abbreviation->reading, cursor, entry->values);
}

/* Skips what follows an entry's code, with all its descendants. gcc says where most entries with children end. */
static ALWAYS_INLINE void skip_entry(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
				     struct cursor *cursor)
{
	struct dwarf_value values[AT_COUNT];
	size_t depth = 0;

	if (abbreviation->fixed.can_skip && can_load(cursor, abbreviation->fixed.size)) {
		uint64_t size = abbreviation->fixed.size;
		uint64_t end = unit->header.end - unit->header.offset - cursor_left(cursor) + size;
		uint64_t rest = (load_field(cursor, abbreviation->fixed.sibling) - end) &
				-(uint64_t)(abbreviation->fixed.sibling.size != 0);

		cursor->next += size;
		if (unlikely(rest > cursor_left(cursor)))
			cursor_overrun(cursor);
		else
			cursor->next += rest;
		return;
	}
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
