/* One walk over a value gives its text and its JSON. It follows no pointer but to a string, so it cannot cycle. */
#include <inttypes.h>

#include "query/output/demangle.h"
#include "query/space/space.h"
#include "query/values/numbers.h"
#include "query/values/value.h"

#define MAX_VALUE_DEPTH 16
#define MAX_ELEMENTS 200
#define MAX_STRING_LENGTH 1024
#define BYTES_PER_COST 16

#define CONTENTS_HIDDEN "contents need --full"
#define CUT_SHORT "cut short at the limit"
#define TYPE_NOT_KNOWN "its type is not known"

struct formatter {
	text *buffer;
	const struct value_style *style;
	bool is_json;
	unsigned depth;
	struct shown_value shown;
	text details; /* in JSON, the fields that follow the value */
};

static void put_any(struct formatter *formatter, struct value value);

static void add_note(struct formatter *formatter, const char *note)
{
	formatter->shown.note = formatter->shown.note ?: note;
}

static void put_unknown(struct formatter *formatter, const char *why)
{
	add_note(formatter, why);
	formatter->shown.is_absent |= !formatter->depth;
	if (formatter->is_json)
		put(formatter->buffer, "null");
	else
		put_format(formatter->buffer, "<%s>", why);
}

static void put_absent(struct formatter *formatter, enum absence absence)
{
	put_unknown(formatter, absence_text(formatter->style->machine, absence));
}

static bool is_sound(struct formatter *formatter, bool condition)
{
	if (!condition) {
		formatter->shown.is_intact = false;
		put_unknown(formatter, "the index is damaged");
	}
	return condition;
}

static void put_word(struct formatter *formatter, const char *word)
{
	(formatter->is_json ? put_json_string : put_printable)(formatter->buffer, word);
}

static void put_quoted(text *buffer, const char *string)
{
	static const char specials[] = "\"\\\n\t";
	static const char letters[] = "\"\\nt";
	auto_text text escaped = { 0 };

	for (; *string; string++) {
		const char *special = strchr(specials, *string);

		if (special)
			put_char(&escaped, '\\');
		put_char(&escaped, *(special ? &letters[special - specials] : string));
	}
	put_char(buffer, '"');
	put_printable(buffer, text_string(&escaped));
	put_char(buffer, '"');
}

struct string {
	char bytes[MAX_STRING_LENGTH + 1];
	size_t length;
	const char *why_cut; /* NULL if it is whole */
};

/* Byte by byte, since what follows the string's end may be missing. */
static void read_string(struct formatter *formatter, const struct value *value, uint64_t capacity,
			struct string *string)
{
	const struct machine *machine = formatter->style->machine;

	string->why_cut = NULL;
	for (string->length = 0; string->length < capacity; string->length++) {
		uint8_t *byte = (uint8_t *)&string->bytes[string->length];
		enum absence absence =
			read_place(machine, value->place, value->whole_size, value->offset + string->length, 1, byte);

		if (absence || (*byte && string->length == MAX_STRING_LENGTH))
			string->why_cut = absence ? absence_text(machine, absence) : CUT_SHORT;
		if (string->why_cut || !*byte)
			break;
	}
	string->bytes[string->length] = 0;
	formatter->shown.cost += string->length / BYTES_PER_COST;
}

static void put_string(struct formatter *formatter, text *buffer, const struct string *string)
{
	(formatter->is_json ? put_json_string : put_quoted)(buffer, string->bytes);
	put(buffer, string->why_cut && !formatter->is_json ? "..." : "");
	add_note(formatter, string->why_cut);
}

/* Under a name of their own, such as uint8_t, signed and unsigned characters are numbers. */
static bool is_text(const struct type *element)
{
	struct type type = *element;
	bool is_renamed = false;

	for (unsigned depth = 0; type.kind >= TYPE_TYPEDEF && depth < MAX_TYPE_DEPTH; depth++) {
		is_renamed |= type.kind == TYPE_TYPEDEF;
		if (!target_of(&type, &type))
			return false;
	}
	return type.flags & TYPE_IS_CHARACTER && type.size == 1 && (!is_renamed || equal(or_empty(type.name), "char"));
}

static void put_symbol(struct formatter *formatter, uint64_t address)
{
	const struct value_style *style = formatter->style;
	auto_text text name = { 0 };
	struct space_hit hit;

	if (!style->space || address < SMALLEST_PAGE || space_find(style->space, address, &hit) != SYMQ_FOUND ||
	    (hit.location.flags & SYMQ_SIZE_GUESSED && hit.location.offset))
		return;
	put(&name, shown_name(hit.location.symbol, style->demangle));
	if (hit.location.offset)
		put_format(&name, "+0x%" PRIx64, hit.location.offset);
	if (formatter->is_json) {
		put(&formatter->details, ",\"symbol\":");
		put_json_string(&formatter->details, text_string(&name));
	} else {
		put(formatter->buffer, " <");
		put_printable(formatter->buffer, text_string(&name));
		put_char(formatter->buffer, '>');
	}
}

/* In JSON, only the outermost value has a place for these. */
static void describe_pointer(struct formatter *formatter, const struct type *pointer, uint64_t address)
{
	struct string string;
	struct place place;
	struct type target;

	if (formatter->is_json && formatter->depth)
		return;
	put_symbol(formatter, address);
	if (!address || !formatter->style->shows_contents || !formatter->style->machine->read ||
	    pointer->kind != TYPE_POINTER || !target_of(pointer, &target) || !is_text(&target))
		return;

	struct value characters = value_in_memory(&target, address, &place);

	read_string(formatter, &characters, UINT64_MAX, &string);
	if (!string.length && string.why_cut) {
		put(formatter->buffer, formatter->is_json ? "" : " <its string is not in the dump>");
		return;
	}

	text *buffer = formatter->is_json ? &formatter->details : formatter->buffer;

	put(buffer, formatter->is_json ? ",\"string\":" : " ");
	put_string(formatter, buffer, &string);
}

static void put_integer(struct formatter *formatter, const struct value *value)
{
	const struct type *type = &value->type;
	bool is_signed = type->kind == TYPE_SIGNED || (type->kind == TYPE_ENUM && type->flags & TYPE_IS_SIGNED);
	char digits[24];
	uint64_t number;
	enum absence absence = value_integer(formatter->style->machine, value, &number);

	if (absence) {
		put_absent(formatter, absence);
		return;
	}

	const char *name = type->kind == TYPE_ENUM ? enumerator_name(type, number) : NULL;

	if (type->kind == TYPE_BOOLEAN && number <= 1 && !formatter->is_json)
		name = number ? "true" : "false";
	snprintf(digits, sizeof(digits), is_pointer(type) ? "0x%" PRIx64 : is_signed ? "%" PRId64 : "%" PRIu64, number);
	put_word(formatter, name ?: digits);
	if (is_pointer(type))
		describe_pointer(formatter, type, number);
}

static void put_wide(struct formatter *formatter, const struct value *value)
{
	const struct machine *machine = formatter->style->machine;
	uint8_t bytes[MAX_NUMBER_SIZE];
	auto_text text digits = { 0 };
	enum absence absence = value->type.size > sizeof(bytes) ? NOT_COMPUTED
								: read_place(machine, value->place, value->whole_size,
									     value->offset, value->type.size, bytes);

	if (!absence && put_wide_number(&digits, machine->architecture, &value->type, bytes))
		put_word(formatter, text_string(&digits));
	else
		put_absent(formatter, absence ?: NOT_COMPUTED);
}

/* The items of a structure or an array. */
struct items {
	const struct value *structure;
	size_t count;
	bool has_lines, is_cut;
};

static void open_items(struct formatter *formatter, bool is_array)
{
	put_char(formatter->buffer, is_array && formatter->is_json ? '[' : '{');
	formatter->depth++;
}

static void break_line(struct formatter *formatter)
{
	put_char(formatter->buffer, '\n');
	put_repeated(formatter->buffer, ' ', 2 * (size_t)formatter->depth);
}

static void separate_item(struct formatter *formatter, struct items *items)
{
	put(formatter->buffer, !items->count++ ? "" : formatter->is_json || items->has_lines ? "," : ", ");
	if (items->has_lines)
		break_line(formatter);
}

static void close_items(struct formatter *formatter, struct items *items, bool is_array)
{
	if (items->is_cut)
		add_note(formatter, CUT_SHORT);
	if (items->is_cut && !formatter->is_json) {
		separate_item(formatter, items);
		put(formatter->buffer, "...");
	}
	formatter->depth--;
	if (items->has_lines && items->count)
		break_line(formatter);
	put_char(formatter->buffer, is_array && formatter->is_json ? ']' : '}');
}

static bool is_at_limit(const struct formatter *formatter)
{
	return formatter->shown.cost >= formatter->style->limit || !formatter->shown.is_intact;
}

/* Signed and unsigned characters may be bytes, which a string would lose: an address, a hash or a key. */
static bool is_binary(const struct formatter *formatter, const struct value *array, const struct string *string)
{
	auto_text text quoted = { 0 };
	uint8_t byte = 0;

	put_quoted(&quoted, string->bytes);
	if (strstr(text_string(&quoted), "\\x"))
		return true;
	for (uint64_t i = 0; !string->length && !byte && i < min_u64(array->type.length, MAX_ELEMENTS); i++)
		if (read_place(formatter->style->machine, array->place, array->whole_size, array->offset + i, 1, &byte))
			return false;
	return byte;
}

/* False if they are better shown as numbers. */
static bool put_characters(struct formatter *formatter, const struct value *array, const struct type *character)
{
	/* One of unknown length goes on past its structure. */
	bool is_endless = array->type.flags & TYPE_IS_INCOMPLETE;
	struct string string;

	read_string(formatter, array, is_endless ? UINT64_MAX : array->type.length, &string);
	if (!is_endless && strstr(or_empty(character->name), "signed") && is_binary(formatter, array, &string))
		return false;
	if (!string.length && string.why_cut)
		put_unknown(formatter, string.why_cut);
	else
		put_string(formatter, formatter->buffer, &string);
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_VALUE_DEPTH
static void put_array(struct formatter *formatter, const struct value *array)
{
	struct value element = *array;
	struct items items = { 0 };
	struct type plain;
	uint64_t size;

	if (!is_sound(formatter, target_of(&array->type, &element.type) && underlying_type(&element.type, &plain)))
		return;
	if (is_text(&element.type) && put_characters(formatter, array, &plain))
		return;
	if (array->type.flags & TYPE_IS_INCOMPLETE || type_size(&element.type, &size) != SYMQ_FOUND) {
		put_unknown(formatter, "its length is not known");
		return;
	}
	items.has_lines = formatter->style->is_multiline && !formatter->is_json && is_aggregate(&plain);
	open_items(formatter, true);
	for (; items.count < min_u64(array->type.length, MAX_ELEMENTS) && !is_at_limit(formatter);
	     element.offset += size) {
		separate_item(formatter, &items);
		put_any(formatter, element);
	}
	items.is_cut = items.count < array->type.length;
	close_items(formatter, &items, true);
}

static bool member_value(const struct value *whole, const struct member *member, struct value *value)
{
	*value = (struct value){ .place = whole->place,
				 .whole_size = whole->whole_size,
				 .offset = whole->offset + member->offset,
				 .bit_offset = member->bit_offset,
				 .bit_size = member->flags & MEMBER_IS_BIT_FIELD ? member->bit_size : 0 };
	return type_by_number(whole->type.index, member->type, &value->type);
}

/* Past typedefs and declarations. A module only declares most of its kernel's structures. */
static bool define_type(const struct formatter *formatter, struct type *type)
{
	const struct symq_space *space = formatter->style->space;
	const struct image *kernel = space ? space->kernel : NULL;

	if (!underlying_type(type, type))
		return false;
	if (!(type->flags & TYPE_IS_INCOMPLETE) || type->kind == TYPE_ARRAY)
		return true;

	enum symq_status status = complete_type(type->index, type);

	if (status == SYMQ_ABSENT && kernel && kernel->placements.count && kernel->placements.items->target->index)
		status = complete_type(kernel->placements.items->target->index, type);
	return status != SYMQ_ERROR;
}

/* Which variant a Rust enum holds, as its position among the members, from 1. It is 0 for any other structure. */
static enum absence find_variant(const struct formatter *formatter, const struct value *whole, size_t *variant)
{
	uint64_t tag = 0;
	uint64_t mask = 0;
	size_t position = 0;

	*variant = 0;
	for (struct members each = members_of(&whole->type); next_member(&each);) {
		struct value discriminant;

		if (!(each.member.flags & MEMBER_IS_DISCRIMINANT))
			continue;

		enum absence absence = member_value(whole, &each.member, &discriminant)
					       ? value_integer(formatter->style->machine, &discriminant, &tag)
					       : NOT_COMPUTED;

		if (absence)
			return absence;
		mask = discriminant.type.size - 1 < 8 ? UINT64_MAX >> (64 - 8 * discriminant.type.size) : UINT64_MAX;
	}
	for (struct members each = members_of(&whole->type); position++, next_member(&each);) {
		bool has_value = each.member.flags & MEMBER_HAS_VALUE;

		if (each.member.flags & MEMBER_IS_VARIANT &&
		    (has_value ? !((each.member.value ^ tag) & mask) : !*variant))
			*variant = position;
	}
	return PRESENT;
}

/* A base's member has the base's name before its own where that alone means another, or several, as in a tuple. */
static void put_member_name(struct formatter *formatter, const struct value *structure, const char *base,
			    const char *name, uint64_t offset)
{
	struct member meant;
	bool is_hidden = base && !strchr(name, '.') &&
			 (find_member(&structure->type, name, &meant, NULL) != SYMQ_FOUND ||
			  structure->offset + meant.offset != offset);
	auto_free char *qualified = is_hidden ? must_format("%s::%s", base, name) : NULL;

	put_word(formatter, qualified ?: name);
	put(formatter->buffer, formatter->is_json ? ":" : " = ");
}

/* The members of a base and of an anonymous member stand in its place. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_VALUE_DEPTH
static void put_members(struct formatter *formatter, const struct value *whole, size_t variant, const char *base,
			struct items *items, unsigned nesting)
{
	size_t position = 0;

	for (struct members each = members_of(&whole->type); position++, next_member(&each);) {
		const struct member *member = &each.member;
		struct value value;

		if (member->flags & MEMBER_IS_DISCRIMINANT ||
		    (member->flags & MEMBER_IS_VARIANT && position != variant))
			continue;
		if ((items->is_cut |= is_at_limit(formatter) || nesting > MAX_TYPE_DEPTH))
			return;
		if (!member_value(whole, member, &value) || !define_type(formatter, &value.type)) {
			formatter->shown.is_intact = false;
		} else if (member->flags & MEMBER_HAS_NO_OFFSET ||
			   (!member->name && value.type.flags & TYPE_IS_INCOMPLETE)) {
			add_note(formatter, "a base that is virtual or only declared is left out");
		} else if (member->name) {
			separate_item(formatter, items);
			put_member_name(formatter, items->structure, base, member->name, value.offset);
			put_any(formatter, value);
		} else if (formatter->shown.cost++, is_aggregate(&value.type)) {
			put_members(formatter, &value, 0, member->flags & MEMBER_IS_BASE ? value.type.name : base,
				    items, nesting + 1);
		}
	}
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_VALUE_DEPTH
static void put_aggregate(struct formatter *formatter, const struct value *value)
{
	struct items items = { value, .has_lines = formatter->style->is_multiline && !formatter->is_json };
	size_t variant;
	enum absence absence = find_variant(formatter, value, &variant);

	if (absence) {
		put_absent(formatter, absence);
		return;
	}
	open_items(formatter, false);
	put_members(formatter, value, variant, NULL, &items, 0);
	close_items(formatter, &items, false);
}

/* Why nothing at all is known of a variable, so that this need not be said of each of its members. */
static enum absence whole_absence(const struct formatter *formatter, const struct value *value)
{
	const struct place *place = value->place;
	uint8_t byte;

	for (unsigned i = 0; i < place->count; i++)
		if (place->pieces[i].kind != PIECE_ABSENT && place->count > 1)
			return PRESENT;
	if (place->pieces->kind != PIECE_MEMORY)
		return place->pieces->absence;

	uint64_t size = 0;
	const struct machine *machine = formatter->style->machine;

	type_size(&value->type, &size);
	return size && read_place(machine, place, 0, value->offset, 1, &byte)
		       ? read_place(machine, place, 0, value->offset + size - 1, 1, &byte)
		       : PRESENT;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_VALUE_DEPTH
static void put_any(struct formatter *formatter, struct value value)
{
	const struct type *type = &value.type;
	enum absence absence = formatter->depth ? PRESENT : whole_absence(formatter, &value);

	formatter->shown.cost++;
	if (!is_sound(formatter, define_type(formatter, &value.type)))
		return;

	bool has_contents = is_aggregate(type) || type->kind == TYPE_ARRAY;

	if (absence)
		put_absent(formatter, absence);
	else if (has_contents && !formatter->style->shows_contents)
		put_unknown(formatter, CONTENTS_HIDDEN);
	else if (has_contents && formatter->depth >= MAX_VALUE_DEPTH)
		put_unknown(formatter, CUT_SHORT);
	else if (type->kind == TYPE_ARRAY)
		put_array(formatter, &value);
	else if (type->flags & TYPE_IS_INCOMPLETE || type->kind <= TYPE_UNKNOWN || type->kind == TYPE_FUNCTION)
		put_unknown(formatter, TYPE_NOT_KNOWN);
	else if (is_aggregate(type))
		put_aggregate(formatter, &value);
	else if (type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX ||
		 (type->size > sizeof(uint64_t) && !value.bit_size))
		put_wide(formatter, &value);
	else
		put_integer(formatter, &value);
}

struct shown_value put_text_value(text *buffer, const struct value_style *style, const struct value *value)
{
	struct formatter formatter = { .buffer = buffer, .style = style, .shown.is_intact = true };

	put_any(&formatter, *value);
	return formatter.shown;
}

struct shown_value put_json_value(text *buffer, const struct value_style *style, const struct value *value)
{
	struct formatter formatter = { .buffer = buffer, .style = style, .is_json = true, .shown.is_intact = true };

	put_json_key(buffer, "value");
	put_any(&formatter, *value);
	put(buffer, text_string(&formatter.details));
	text_free(&formatter.details);
	if (formatter.shown.note)
		put_json_field(buffer, "note", formatter.shown.note);
	return formatter.shown;
}
