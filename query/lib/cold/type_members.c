/* A structure's members, by name and by offset. */
#include "query/lib/cold/types.h"

/* Anonymous members and bases can share types, so a damaged index could describe endless members in a few bytes. */
#define MAX_FLAT_MEMBERS (1U << 20)

struct flattening {
	flat_members *members;
	size_t budget;
	/* The only name that is wanted, unless it is NULL. Each other member's type would cost a block to read. */
	const char *name;
	size_t length;
};

/* Among namesakes, a class's own member hides those of its bases, but not those of another class's. */
static void drop_hidden(flat_members *namesakes, size_t first, const char *class_name)
{
	size_t kept = first;

	for (size_t i = first; i < namesakes->count; i++)
		if (namesakes->items[i].member.name && namesakes->items[i].base == class_name)
			namesakes->items[kept++] = namesakes->items[i];
	if (kept > first)
		namesakes->count = kept;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool flatten(const struct type *type, struct flat_member outer, unsigned depth, struct flattening *flattening)
{
	size_t first = flattening->members->count;

	if (depth == MAX_TYPE_DEPTH)
		return types_nest_too_deep(type);
	for (struct members each = members_of(type); next_member(&each);) {
		struct flat_member flat = { each.member, .base = outer.base };
		struct type inner;

		if (!flattening->budget--)
			return types_nest_too_deep(type);
		if (flattening->name && flat.member.name &&
		    (strncmp(flat.member.name, flattening->name, flattening->length) != 0 ||
		     flat.member.name[flattening->length]))
			continue;
		if (!type_by_number(type->index, flat.member.type, &flat.type) || !underlying_type(&flat.type, &inner))
			return false;
		flat.member.offset += outer.member.offset;
		if (flat.member.name || !is_aggregate(&inner) || inner.flags & TYPE_IS_INCOMPLETE ||
		    flat.member.flags & MEMBER_HAS_NO_OFFSET) {
			if (!vector_add(flattening->members, flat))
				return false;
			continue;
		}
		flat.base = flat.member.flags & MEMBER_IS_BASE ? inner.name : flat.base;
		if (!flatten(&inner, flat, depth + 1, flattening))
			return false;
	}
	if (flattening->name)
		drop_hidden(flattening->members, first, outer.base);
	return true;
}

static bool list_members_named(const struct type *type, const char *name, size_t length, flat_members *members)
{
	struct flattening flattening = { members, MAX_FLAT_MEMBERS, name, length };
	struct type inner;

	members->count = 0;
	return underlying_type(type, &inner) &&
	       (!is_aggregate(&inner) || flatten(&inner, (struct flat_member){ 0 }, 0, &flattening));
}

bool list_flat_members(const struct type *type, flat_members *members)
{
	return list_members_named(type, NULL, 0, members);
}

enum symq_status find_member(const struct type *type, const char *path, struct member *member, struct type *member_type)
{
	CLEANUP(flat_members_free) flat_members members = { 0 };
	struct type inner = *type;
	uint64_t offset = 0;

	for (size_t length;; path += length + 1) {
		length = strcspn(path, ".");
		if (!list_members_named(&inner, path, length, &members))
			return SYMQ_ERROR;

		const struct flat_member *found = NULL;

		vector_each (flat, &members) {
			if (flat->member.name && found)
				return SYMQ_AMBIGUOUS;
			found = flat->member.name ? flat : found;
		}
		if (!found || found->member.flags & MEMBER_HAS_NO_OFFSET)
			return SYMQ_ABSENT;
		*member = found->member;
		member->offset = offset += found->member.offset;
		inner = found->type;
		if (!path[length])
			break;
	}
	if (member_type)
		*member_type = inner;
	return SYMQ_FOUND;
}

/* Keeps the members that hold a byte. `is_certain` is false if one whose size or place is unknown may hold it too. */
static bool keep_holders(const struct type *aggregate, uint64_t offset, flat_members *members, bool *is_certain)
{
	struct flat_member flexible = { 0 };
	uint64_t unknown_from = UINT64_MAX;
	size_t kept = 0;

	*is_certain = !(aggregate->flags & TYPE_IS_INCOMPLETE);
	vector_each (flat, members) {
		const struct member *member = &flat->member;
		struct type inner;
		uint64_t size;

		*is_certain &= !(member->flags & MEMBER_HAS_NO_OFFSET);
		if (member->flags & MEMBER_HAS_NO_OFFSET || member->offset > offset)
			continue;

		enum symq_status status = type_size(&flat->type, &size);

		if (status == SYMQ_ERROR || !underlying_type(&flat->type, &inner))
			return false;
		if (member->flags & MEMBER_IS_BIT_FIELD)
			size = (member->bit_offset + (uint64_t)member->bit_size + 7) / 8;
		if (is_flexible_array(&inner) ||
		    (inner.kind == TYPE_ARRAY && !size && member->offset == aggregate->size))
			flexible = *flat;
		else if (status == SYMQ_ABSENT)
			unknown_from = member->offset;
		else if (member->offset > unknown_from)
			unknown_from = UINT64_MAX;
		if (member->flags & MEMBER_IS_DISCRIMINANT)
			flat->member.name = member->name ?: "(discriminant)";
		if (offset - member->offset < size && member->name)
			members->items[kept++] = *flat;
	}
	if (!kept && flexible.member.name)
		members->items[kept++] = flexible;
	members->count = kept;
	*is_certain &= unknown_from == UINT64_MAX;
	return true;
}

bool list_members_at(const struct type *type, uint64_t offset, flat_members *members)
{
	struct type inner;
	bool is_certain;

	return underlying_type(type, &inner) && list_flat_members(&inner, members) &&
	       keep_holders(&inner, offset, members, &is_certain);
}

/* Keeps the one that an access fits exactly, if there is just one. */
static bool choose_by_access(uint64_t offset, uint64_t access_size, flat_members *holders)
{
	const struct flat_member *exact = NULL;
	size_t count = 0;

	vector_each (holder, holders) {
		uint64_t size;

		if (type_size(&holder->type, &size) == SYMQ_ERROR)
			return false;
		if (holder->member.offset == offset && size == access_size &&
		    !(holder->member.flags & MEMBER_IS_BIT_FIELD)) {
			exact = holder;
			count++;
		}
	}
	if (count == 1) {
		holders->items[0] = *exact;
		holders->count = 1;
	}
	return true;
}

/* SYMQ_ABSENT if the way ends at `found`. */
static enum symq_status enter_member(const struct type *aggregate, uint64_t access_size, text *path,
				     struct member_at *found)
{
	CLEANUP(flat_members_free) flat_members holders = { 0 };
	struct member visible;
	bool is_certain;

	if (!list_flat_members(aggregate, &holders) || !keep_holders(aggregate, found->rest, &holders, &is_certain) ||
	    (access_size && !choose_by_access(found->rest, access_size, &holders)))
		return SYMQ_ERROR;
	if (holders.count != 1) {
		found->is_ambiguous = holders.count;
		found->is_padding = !holders.count && is_certain;
		return SYMQ_ABSENT;
	}
	const struct flat_member *holder = holders.items;

	put_char(path, '.');
	if (holder->base && (find_member(aggregate, holder->member.name, &visible, NULL) != SYMQ_FOUND ||
			     visible.offset != holder->member.offset))
		put_format(path, "%s::", holder->base);
	put(path, holder->member.name);
	found->type = holder->type;
	found->rest -= holder->member.offset;
	return SYMQ_FOUND;
}

static enum symq_status enter_element(const struct type *array, text *path, struct member_at *found)
{
	struct type element;
	uint64_t size;
	enum symq_status status = target_of(array, &element) ? type_size(&element, &size) : SYMQ_ERROR;

	if (status != SYMQ_FOUND || !size)
		return status == SYMQ_ERROR ? status : SYMQ_ABSENT;
	put_char(path, '[');
	put_decimal(path, found->rest / size);
	put_char(path, ']');
	found->type = element;
	found->rest %= size;
	return SYMQ_FOUND;
}

enum symq_status member_at(const struct type *type, uint64_t offset, uint64_t access_size, text *path,
			   struct member_at *found)
{
	size_t start = path->count;
	enum symq_status status = SYMQ_FOUND;
	struct type inner;
	uint64_t size;

	*found = (struct member_at){ .type = *type, .rest = offset };
	for (unsigned depth = 0; status == SYMQ_FOUND; depth++) {
		if (depth == MAX_TYPE_DEPTH ? !types_nest_too_deep(type) : !underlying_type(&found->type, &inner))
			return SYMQ_ERROR;
		status = inner.kind == TYPE_ARRAY ? enter_element(&inner, path, found)
			 : is_aggregate(&inner)   ? enter_member(&inner, access_size, path, found)
						  : SYMQ_ABSENT;
	}
	if (status == SYMQ_ERROR || (status = type_size(type, &size)) == SYMQ_ERROR || !underlying_type(type, &inner))
		return SYMQ_ERROR;

	/* Only a flexible array goes on past the end. */
	bool has_entered = path->count > start;

	if (status == SYMQ_FOUND && offset >= size ? has_entered && inner.kind != TYPE_ARRAY
						   : status == SYMQ_FOUND || has_entered)
		return SYMQ_FOUND;
	path->count = start;
	return SYMQ_ABSENT;
}
