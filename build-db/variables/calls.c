/* Calls, in the forms of DWARF 5 and of GNU. */
#include "build-db/dwarf/entry.h"
#include "build-db/variables/reader.h"

static bool has_block(const struct dwarf_entry *entry, enum attribute attribute)
{
	return entry_has(entry, attribute) && is_block(&entry->values[attribute]);
}

/* Appends where the argument is passed and what it is, if the entry says both. */
static bool put_argument(struct variable_reader *reader, const struct dwarf_entry *entry)
{
	const struct dwarf_unit *unit = reader->unit;
	enum attribute parameter = entry_has(entry, AT_CALL_PARAMETER) ? AT_CALL_PARAMETER : AT_ORIGIN;
	text *bytes = &reader->arguments;

	if (!has_block(entry, AT_CALL_VALUE) || !(has_block(entry, AT_LOCATION) || entry_has(entry, parameter)))
		return false;
	if (has_block(entry, AT_LOCATION)) {
		put_expression(reader, unit, block_of(unit, &entry->values[AT_LOCATION]), bytes);
	} else {
		size_t start = bytes->count;

		put_char(bytes, 0);
		put_parameter_reference(bytes, place_of(unit, &entry->values[parameter]).offset);
		bytes->items[start] = (char)(bytes->count - start - 1);
	}
	put_expression(reader, unit, block_of(unit, &entry->values[AT_CALL_VALUE]), bytes);
	return true;
}

static uint64_t read_arguments(struct variable_reader *reader, struct cursor *cursor)
{
	struct dwarf_entry entry;
	uint64_t count = 0;

	for (const struct abbreviation *abbreviation; (abbreviation = next_abbreviation(reader->unit, cursor));) {
		if (abbreviation->has_children) {
			skip_entry(reader->unit, abbreviation, cursor);
			continue;
		}
		read_attributes(reader->unit, abbreviation, cursor, &entry);
		count += !cursor->has_overrun && put_argument(reader, &entry);
	}
	return count;
}

static bool find_call_key(const struct dwarf_unit *unit, const struct dwarf_entry *entry, uint64_t *key)
{
	enum attribute after = entry_has(entry, AT_CALL_RETURN_PC) ? AT_CALL_RETURN_PC : AT_LOW_PC;

	if (!entry_has(entry, after))
		return entry_has(entry, AT_CALL_PC) && address_of(unit, &entry->values[AT_CALL_PC], key);
	if (!address_of(unit, &entry->values[after], key))
		return false;
	*key -= 1;
	return true;
}

bool read_call(struct variable_reader *reader, const struct dwarf_entry *entry, struct cursor *cursor)
{
	enum attribute origin = entry_has(entry, AT_CALL_ORIGIN) ? AT_CALL_ORIGIN : AT_ORIGIN;
	bool has_expression = has_block(entry, AT_CALL_TARGET);
	bool has_target = !has_expression && entry_has(entry, origin);
	bool is_tail_call = entry_flag(entry, AT_CALL_TAIL_CALL);
	text *bytes = &reader->found.calls;
	uint32_t callee;
	uint64_t key;

	reader->arguments.count = 0;

	uint64_t argument_count = entry->abbreviation->has_children ? read_arguments(reader, cursor) : 0;

	if (!find_call_key(reader->unit, entry, &key)) {
		reader->has_all_tail_calls &= !is_tail_call;
		return true;
	}
	if (has_target && !declare_callee(reader, &entry->values[origin], &callee))
		return false;
	if (has_target)
		vector_push(&reader->found.targets, callee);
	put_sleb128(bytes, (int64_t)(key - reader->call_key));
	reader->call_key = key;
	put_uleb128(bytes, argument_count << CALL_FLAG_BITS | (is_tail_call ? CALL_IS_TAIL_CALL : 0) |
				   (has_target ? CALL_HAS_TARGET : 0) | (has_expression ? CALL_HAS_EXPRESSION : 0));
	if (has_expression)
		put_expression(reader, reader->unit, block_of(reader->unit, &entry->values[AT_CALL_TARGET]), bytes);
	if (argument_count)
		put_bytes(bytes, reader->arguments.items, reader->arguments.count);
	return true;
}
