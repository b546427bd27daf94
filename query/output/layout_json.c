#include "query/output/json_list.h"
#include "query/output/layout.h"

static void put_named_member(text *buffer, const struct named_member *member, const char *type_key)
{
	put_json_field(buffer, "member", member->path);
	put_json_field(buffer, type_key, member->type);
	put_json_number(buffer, "member_offset", member->rest);
	if (member->is_padding)
		put_json_bool(buffer, "padding", true);
}

void put_json_members(text *buffer, const named_members *members, const char *type_key)
{
	if (!members->count)
		return;
	put_named_member(buffer, members->items, type_key);
	if (members->count == 1)
		return;
	open_json_list(buffer, "other_members");
	for (size_t i = 1; i < members->count; i++) {
		open_json_item(buffer);
		put_named_member(buffer, &members->items[i], type_key);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
}

static bool put_spelling(text *buffer, const char *key, const struct type *type)
{
	auto_text text spelled = { 0 };

	if (!put_type(&spelled, type))
		return false;
	put_json_field(buffer, key, text_string(&spelled));
	return true;
}

static bool put_member(text *buffer, const struct flat_member *flat)
{
	uint64_t size;
	enum symq_status status = type_size(&flat->type, &size);
	struct member member = in_its_word(flat->member, size);

	open_json_item(buffer);
	put_json_field(buffer, "name", member.name);
	if (status == SYMQ_ERROR || !put_spelling(buffer, "type", &flat->type))
		return false;
	put_json_number_or_null(buffer, "offset", !(member.flags & MEMBER_HAS_NO_OFFSET), member.offset);
	put_json_number_or_null(buffer, "size", status == SYMQ_FOUND || is_flexible_array(&flat->type), size);
	if (member.flags & MEMBER_IS_BIT_FIELD) {
		put_json_number(buffer, "bit_offset", member.bit_offset);
		put_json_number(buffer, "bit_size", member.bit_size);
	}
	if (flat->base)
		put_json_field(buffer, "base", flat->base);
	put_char(buffer, '}');
	return true;
}

static bool put_bases(text *buffer, const struct type *class)
{
	size_t count = 0;

	for (struct members each = members_of(class); next_member(&each);) {
		struct flat_member base = { each.member };

		if (!(each.member.flags & MEMBER_IS_BASE))
			continue;
		if (!count++)
			open_json_list(buffer, "bases");
		if (!type_by_number(class->index, each.member.type, &base.type))
			return false;
		base.member.name = base.type.name;
		if (!put_member(buffer, &base))
			return false;
	}
	put(buffer, count ? "]" : "");
	return true;
}

static void put_enumerators(text *buffer, const struct type *enumeration)
{
	open_json_list(buffer, "enumerators");
	for (struct members each = members_of(enumeration); next_member(&each);) {
		open_json_item(buffer);
		put_json_field(buffer, "name", each.member.name);
		put_json_key(buffer, "value");
		put_char(buffer, '"');
		put_enumerator_value(buffer, enumeration, each.member.value);
		put(buffer, "\"}");
	}
	put_char(buffer, ']');
}

bool put_json_layout(text *buffer, const struct type *type)
{
	CLEANUP(flat_members_free) flat_members members = { 0 };
	struct type inner;
	uint64_t size;
	enum symq_status status = type_size(type, &size);

	if (status == SYMQ_ERROR || !underlying_type(type, &inner) || !list_flat_members(type, &members) ||
	    !put_spelling(buffer, "name", type) ||
	    (inner.number != type->number && !put_spelling(buffer, "type", &inner)))
		return false;
	put_json_number_or_null(buffer, "size", status == SYMQ_FOUND, size);
	open_json_list(buffer, "members");
	vector_each (flat, &members)
		if (!(flat->member.flags & MEMBER_IS_BASE) && !put_member(buffer, flat))
			return false;
	put_char(buffer, ']');
	if (inner.kind == TYPE_ENUM)
		put_enumerators(buffer, &inner);
	return put_bases(buffer, &inner);
}
