/* Types by number, and their records. */
#include "query/lib/cold/types.h"

bool index_has_types(const struct symq_index *index)
{
	return index_block_count(index, CHUNK_TYPES);
}

bool next_member(struct members *members)
{
	struct member *member = &members->member;
	struct cursor *rest = &members->rest;

	if (!members->left)
		return false;
	members->left--;

	const char *name = cursor_string(&members->names);

	*member = (struct member){ .name = *name ? name : NULL, .flags = (unsigned)cursor_uleb128(rest) };
	member->type = (uint32_t)cursor_uleb128(rest);
	member->offset = members->offset += (uint64_t)cursor_sleb128(rest);
	if (member->flags & MEMBER_IS_BIT_FIELD) {
		uint64_t bits = cursor_uleb128(rest);

		member->bit_offset = bits % 8;
		member->bit_size = (uint32_t)(bits / 8);
	}
	if (member->flags & MEMBER_HAS_VALUE)
		member->value = members->value += (uint64_t)cursor_sleb128(rest);
	return !rest->has_overrun;
}

struct members members_of(const struct type *type)
{
	struct members members = { .names = type->members, .rest = type->members, .left = type->member_count };

	for (uint32_t i = 0; i < type->member_count && !members.rest.has_overrun; i++)
		cursor_string(&members.rest);
	return members;
}

const char *skip_type_record(struct block *block)
{
	struct cursor record = cursor_part(&block->records, cursor_uleb128(&block->records));

	block->key++;
	cursor_uleb128(&record); /* its kind */
	cursor_uleb128(&record); /* its flags */
	return cursor_string(&record);
}

bool next_type_record(struct block *block, const struct symq_index *index, struct type *type)
{
	struct cursor record = cursor_part(&block->records, cursor_uleb128(&block->records));
	uint64_t kind = cursor_uleb128(&record);

	*type = (struct type){ .index = index,
			       .number = (uint32_t)block->key++,
			       .kind = kind && kind < TYPE_KIND_COUNT ? (enum type_kind)kind : TYPE_UNKNOWN,
			       .flags = (unsigned)cursor_uleb128(&record) };
	type->name = cursor_string(&record);
	type->name = *type->name ? type->name : NULL;
	type->target = (uint32_t)cursor_uleb128(&record);
	*(type->kind == TYPE_ARRAY ? &type->length : &type->size) = cursor_uleb128(&record);
	type->member_count = (uint32_t)cursor_uleb128(&record);
	type->members = record;

	struct members members = members_of(type);

	while (next_member(&members))
		;
	return !members.rest.has_overrun || index_damaged(index, "a type's record is cut short");
}

bool type_by_number(const struct symq_index *index, uint32_t number, struct type *type)
{
	struct block block;

	if (number == VOID_TYPE) {
		*type = (struct type){ .index = index };
		return true;
	}
	enum symq_status status = find_block(index, CHUNK_TYPES, number, &block);

	if (status != SYMQ_FOUND)
		return status == SYMQ_ABSENT && index_damaged(index, "a type is missing");
	for (; block.key < number && cursor_left(&block.records); block.key++)
		cursor_bytes(&block.records, cursor_uleb128(&block.records));
	return next_type_record(&block, index, type);
}

bool types_nest_too_deep(const struct type *type)
{
	return index_damaged(type->index, "a type contains itself");
}

bool underlying_type(const struct type *type, struct type *result)
{
	*result = *type;
	for (unsigned depth = 0; result->kind >= TYPE_TYPEDEF; depth++)
		if (depth == MAX_TYPE_DEPTH ? !types_nest_too_deep(result) : !target_of(result, result))
			return false;
	return true;
}

enum symq_status type_size(const struct type *type, uint64_t *size)
{
	struct type element = *type;

	*size = 1;
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		if (!underlying_type(&element, &element))
			return SYMQ_ERROR;
		if (element.flags & TYPE_IS_INCOMPLETE || element.kind == TYPE_VOID || element.kind == TYPE_FUNCTION ||
		    (element.kind == TYPE_UNKNOWN && !element.size) ||
		    __builtin_mul_overflow(*size, element.kind == TYPE_ARRAY ? element.length : element.size, size)) {
			*size = 0;
			return SYMQ_ABSENT;
		}
		if (element.kind != TYPE_ARRAY)
			return SYMQ_FOUND;
		if (!target_of(&element, &element))
			return SYMQ_ERROR;
	}
	types_nest_too_deep(type);
	return SYMQ_ERROR;
}

const char *enumerator_name(const struct type *enumeration, uint64_t value)
{
	uint64_t mask = enumeration->size && enumeration->size < 8 ? (1ULL << 8 * enumeration->size) - 1 : UINT64_MAX;

	for (struct members each = members_of(enumeration); next_member(&each);)
		if (!((each.member.value ^ value) & mask))
			return each.member.name;
	return NULL;
}
