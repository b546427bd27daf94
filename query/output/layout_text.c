#include <inttypes.h>

#include "query/output/colour.h"
#include "query/output/layout.h"

/* Anonymous members and bases can share types, so a damaged index could describe endless rows in a few bytes. */
#define MAX_ROWS 100000
/* The width of the numbers before a member. */
#define NUMBERS_WIDTH 28

void put_text_members(struct output *output, const named_members *members, const char *margin)
{
	text *buffer = &output->buffer;

	vector_each (member, members) {
		put(buffer, margin);
		put(buffer, member == members->items ? "" : "or ");
		put(buffer, !member->is_padding ? "" : *member->path ? "padding in " : "padding");
		put_printable(buffer, member->path);
		if (member->rest && *member->path)
			put_format(buffer, "+0x%" PRIx64, member->rest);
		set_colour(output, DIM);
		put(buffer, *member->path || member->is_padding ? "  (" : "(");
		put_printable(buffer, member->type);
		put_char(buffer, ')');
		set_colour(output, PLAIN);
		put_char(buffer, '\n');
	}
}

static bool put_printable_declaration(text *buffer, const struct type *type, const char *name)
{
	auto_text text spelled = { 0 };

	if (!put_declaration(&spelled, type, name))
		return false;
	put_printable(buffer, text_string(&spelled));
	return true;
}

bool put_text_type_heading(struct output *output, const struct type *type)
{
	text *buffer = &output->buffer;
	struct type inner;
	uint64_t size;
	enum symq_status status = type_size(type, &size);

	set_colour(output, BOLD);
	if (status == SYMQ_ERROR || !underlying_type(type, &inner) || !put_printable_declaration(buffer, type, NULL))
		return false;
	set_colour(output, PLAIN);
	put(buffer, inner.number == type->number ? "" : " = ");
	if (inner.number != type->number && !put_printable_declaration(buffer, &inner, NULL))
		return false;
	if (status == SYMQ_FOUND)
		put_format(buffer, "  %" PRIu64 " byte%s", size, size == 1 ? "" : "s");
	else
		put(buffer, "  (of unknown size)");
	put(buffer, inner.flags & TYPE_IS_LOCAL ? "  (local to a function)" : "");
	return true;
}

struct table {
	struct output *output;
	unsigned depth, rows;
	bool has_virtual_base;
};

static void put_numbers(struct table *table, uint64_t offset, const char *bit, const char *size)
{
	set_colour(table->output, DIM);
	put_format(&table->output->buffer, "  %#8" PRIx64 " %7" PRIu64 "%-3s %4s  ", offset, offset, bit, size);
	set_colour(table->output, PLAIN);
	put_repeated(&table->output->buffer, ' ', 4ULL * table->depth);
}

static void put_indent(struct table *table)
{
	put_repeated(&table->output->buffer, ' ', NUMBERS_WIDTH + 4ULL * table->depth);
}

static void put_hole(struct table *table, uint64_t bits, const char *what)
{
	text *buffer = &table->output->buffer;
	uint64_t count = bits % 8 ? bits : bits / 8;

	put_indent(table);
	set_colour(table->output, YELLOW);
	put_format(buffer, "(%s of %" PRIu64 " %s%s)", what, count, bits % 8 ? "bit" : "byte", count == 1 ? "" : "s");
	set_colour(table->output, PLAIN);
	put_char(buffer, '\n');
}

static void put_place(struct table *table, struct member member, bool has_size, uint64_t size)
{
	char bit[16] = "";
	char shown_size[24] = "?";

	member = in_its_word(member, size);
	if (member.flags & MEMBER_IS_BIT_FIELD)
		snprintf(bit, sizeof(bit), ":%u", member.bit_offset);
	if (has_size)
		snprintf(shown_size, sizeof(shown_size), "%" PRIu64, size);
	if (member.flags & MEMBER_HAS_NO_OFFSET)
		put_indent(table);
	else
		put_numbers(table, member.offset, bit, shown_size);
}

static void put_role(text *buffer, const struct member *member)
{
	if (member->flags & MEMBER_IS_BIT_FIELD)
		put_format(buffer, ":%u", member->bit_size);
	if (member->flags & MEMBER_HAS_NO_OFFSET)
		put(buffer, member->flags & MEMBER_IS_BASE ? "  (virtual base)" : "  (placed at run time)");
	else if (member->flags & MEMBER_IS_BASE)
		put(buffer, "  (base)");
	if (member->flags & MEMBER_IS_DISCRIMINANT)
		put(buffer, "  (discriminant)");
	else if (member->flags & MEMBER_IS_VARIANT && member->flags & MEMBER_HAS_VALUE)
		put_format(buffer, "  (variant %" PRIu64 ")", member->value);
	else if (member->flags & MEMBER_IS_VARIANT)
		put(buffer, "  (any other variant)");
}

static bool put_rows(struct table *table, const struct type *aggregate, uint64_t offset, bool is_shared);

/* What has no name to be asked for by is shown in place, and so are bases and variants. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool put_member(struct table *table, const struct member *member, const struct type *type)
{
	text *buffer = &table->output->buffer;
	struct type inner;

	if (!underlying_type(type, &inner))
		return false;

	bool is_open = is_aggregate(&inner) && inner.member_count && !(member->flags & MEMBER_HAS_NO_OFFSET) &&
		       (!member->name || (!inner.name && !type->name) || member->flags & MEMBER_IS_VARIANT);

	if (is_open && !type->name)
		put(buffer, type_keyword(&inner));
	else if (member->flags & MEMBER_IS_VARIANT && member->name)
		put_printable(buffer, member->name);
	else if (!put_printable_declaration(buffer, type, member->name))
		return false;
	put(buffer, is_open ? " {" : "");
	put_role(buffer, member);
	put_char(buffer, '\n');
	if (!is_open)
		return true;
	table->depth++;
	if (!put_rows(table, &inner, member->offset, member->flags & (MEMBER_IS_BASE | MEMBER_IS_VARIANT)))
		return false;
	table->depth--;
	put_indent(table);
	put(buffer, member->name && !type->name ? "} " : "}");
	put_printable(buffer, type->name ? "" : or_empty(member->name));
	put_char(buffer, '\n');
	return true;
}

struct placed_member {
	uint64_t bit;
	struct member member;
};
typedef VECTOR(struct placed_member) placed_members;

/* Others may use what a base or a variant leaves free. Rust lists members in the order of the source. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool put_rows(struct table *table, const struct type *aggregate, uint64_t offset, bool is_shared)
{
	auto_vector placed_members members = { 0 };
	bool is_end_known = !is_shared;
	uint64_t end = 0;

	for (struct members each = members_of(aggregate); next_member(&each);)
		vector_push(&members,
			    (struct placed_member){ each.member.flags & (MEMBER_HAS_NO_OFFSET | MEMBER_IS_VARIANT)
							    ? UINT64_MAX
							    : 8 * each.member.offset + each.member.bit_offset,
						    each.member });
	vector_sort_by_key(&members);
	vector_each (placed, &members) {
		struct member *member = &placed->member;
		struct type type;
		uint64_t size;

		if (table->depth == MAX_TYPE_DEPTH || ++table->rows > MAX_ROWS)
			return types_nest_too_deep(aggregate);

		enum symq_status status =
			type_by_number(aggregate->index, member->type, &type) ? type_size(&type, &size) : SYMQ_ERROR;

		if (status == SYMQ_ERROR)
			return false;
		if (is_end_known && placed->bit > end && placed->bit != UINT64_MAX)
			put_hole(table, placed->bit - end, "hole");

		bool has_size = status == SYMQ_FOUND || is_flexible_array(&type);

		is_end_known = has_size && placed->bit != UINT64_MAX;
		end = max_u64(end, placed->bit + (member->flags & MEMBER_IS_BIT_FIELD ? member->bit_size : 8 * size));
		table->has_virtual_base |= member->flags & MEMBER_HAS_NO_OFFSET;
		member->offset += offset;
		put_place(table, *member, has_size, size);
		if (!put_member(table, member, &type))
			return false;
	}
	if (is_end_known && !is_shared && members.count && end < 8 * aggregate->size)
		put_hole(table, 8 * aggregate->size - end,
			 table->has_virtual_base && aggregate->name ? "virtual bases and padding" : "padding");
	return true;
}

void put_enumerator_value(text *buffer, const struct type *enumeration, uint64_t value)
{
	if (enumeration->flags & TYPE_IS_SIGNED)
		put_format(buffer, "%" PRId64, (int64_t)value);
	else
		put_decimal(buffer, enumeration->size && enumeration->size < 8
					    ? value & ((1ULL << 8 * enumeration->size) - 1)
					    : value);
}

bool put_text_layout(struct output *output, const struct type *type)
{
	text *buffer = &output->buffer;
	struct type inner;

	if (!underlying_type(type, &inner))
		return false;
	if (is_aggregate(&inner) && inner.member_count) {
		put_coloured(output, DIM, "            offset    size");
		put_char(buffer, '\n');
		return put_rows(&(struct table){ output }, &inner, 0, false);
	}
	for (struct members each = members_of(&inner); inner.kind == TYPE_ENUM && next_member(&each);) {
		put(buffer, "    ");
		put_printable(buffer, or_empty(each.member.name));
		put(buffer, " = ");
		put_enumerator_value(buffer, &inner, each.member.value);
		put_char(buffer, '\n');
	}
	return true;
}
