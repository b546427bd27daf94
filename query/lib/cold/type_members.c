/* A structure's members, by name and by offset. */
#include "query/lib/cold/types.h"

/* Anonymous members and bases can share types, so a damaged index could describe endless members in a few bytes. */
#define MAX_FLAT_MEMBERS (1U << 20)

// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool flatten(const struct type *type, struct flat_member outer, size_t *budget, flat_members *members)
{
	if (outer.depth == MAX_TYPE_DEPTH)
		return types_nest_too_deep(type);
	for (struct members each = members_of(type); next_member(&each);) {
		struct flat_member flat = { each.member, .depth = outer.depth, .base = outer.base };
		struct type inner;

		if (!(*budget)--)
			return types_nest_too_deep(type);
		if (!type_by_number(type->index, flat.member.type, &flat.type) || !underlying_type(&flat.type, &inner))
			return false;
		flat.member.offset += outer.member.offset;
		if (flat.member.name || !is_aggregate(&inner) || inner.flags & TYPE_IS_INCOMPLETE ||
		    flat.member.flags & MEMBER_HAS_NO_OFFSET) {
			if (!vector_add(members, flat))
				return false;
			continue;
		}
		flat.depth++;
		flat.base = flat.member.flags & MEMBER_IS_BASE ? inner.name : flat.base;
		if (!flatten(&inner, flat, budget, members))
			return false;
	}
	return true;
}

bool list_flat_members(const struct type *type, flat_members *members)
{
	size_t budget = MAX_FLAT_MEMBERS;
	struct type inner;

	members->count = 0;
	return underlying_type(type, &inner) &&
	       (!is_aggregate(&inner) || flatten(&inner, (struct flat_member){ 0 }, &budget, members));
}

/* A class's own member hides a base's, and a nearer base's a farther one's. NULL too if two are equally near. */
static const struct flat_member *member_named(const flat_members *members, const char *name, size_t length)
{
	const struct flat_member *best = NULL;
	unsigned best_distance = UINT32_MAX;

	vector_each (flat, members) {
		unsigned distance = flat->base ? flat->depth : 0;

		if (!flat->member.name || strncmp(flat->member.name, name, length) != 0 || flat->member.name[length] ||
		    distance > best_distance)
			continue;
		best = distance < best_distance ? flat : NULL;
		best_distance = distance;
	}
	return best;
}

enum symq_status find_member(const struct type *type, const char *path, struct member *member, struct type *member_type)
{
	CLEANUP(flat_members_free) flat_members members = { 0 };
	struct type inner = *type;
	uint64_t offset = 0;

	for (size_t length;; path += length + 1) {
		length = strcspn(path, ".");
		if (!list_flat_members(&inner, &members))
			return SYMQ_ERROR;

		const struct flat_member *found = member_named(&members, path, length);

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

/* UINT64_MAX for an array at a structure's end, which has no length or one of 0, and goes on past the structure. */
static bool measure(const struct flat_member *flat, const struct type *outer, uint64_t *size)
{
	struct type inner;

	if (flat->member.flags & MEMBER_IS_BIT_FIELD) {
		*size = (flat->member.bit_offset + (uint64_t)flat->member.bit_size + 7) / 8;
		return true;
	}
	if (type_size(&flat->type, size) == SYMQ_ERROR || !underlying_type(&flat->type, &inner))
		return false;
	if (inner.kind == TYPE_ARRAY &&
	    (inner.flags & TYPE_IS_INCOMPLETE || (!*size && flat->member.offset == outer->size)))
		*size = UINT64_MAX;
	return true;
}

struct holders {
	size_t count, exact_count;
	const struct flat_member *any, *exact, *flexible;
	bool has_unknown; /* a member's size or place is not known, so it may hold the byte */
};

static bool find_holders(const struct type *type, const flat_members *members, uint64_t offset, uint64_t access_size,
			 struct holders *holders)
{
	uint64_t unknown_from = UINT64_MAX;

	vector_each (flat, members) {
		uint64_t start = flat->member.offset;
		uint64_t size;

		if (flat->member.flags & MEMBER_HAS_NO_OFFSET) {
			holders->has_unknown = true;
			continue;
		}
		if (start > offset)
			continue;
		if (!measure(flat, type, &size))
			return false;
		if (!size && type_size(&flat->type, &size) == SYMQ_ABSENT)
			unknown_from = start;
		else if (size && start > unknown_from)
			unknown_from = UINT64_MAX;
		if (size == UINT64_MAX)
			holders->flexible = flat;
		if (offset - start >= size || size == UINT64_MAX)
			continue;
		holders->count++;
		holders->any = flat;
		if (start == offset && size == access_size && !(flat->member.flags & MEMBER_IS_BIT_FIELD)) {
			holders->exact_count++;
			holders->exact = flat;
		}
	}
	if (!holders->count && holders->flexible) {
		holders->count = 1;
		holders->any = holders->flexible;
	}
	holders->has_unknown |= unknown_from != UINT64_MAX;
	return true;
}

/* SYMQ_ABSENT if the way ends at `found`. */
static enum symq_status enter_member(const struct type *aggregate, uint64_t access_size, text *path,
				     struct member_at *found)
{
	CLEANUP(flat_members_free) flat_members members = { 0 };
	struct holders holders = { 0 };

	if (!list_flat_members(aggregate, &members) ||
	    !find_holders(aggregate, &members, found->rest, access_size, &holders))
		return SYMQ_ERROR;

	const struct flat_member *holder = holders.count == 1         ? holders.any
					   : holders.exact_count == 1 ? holders.exact
								      : NULL;

	if (!holder || !holder->member.name) {
		found->is_ambiguous = holders.count > 1;
		found->is_padding = !holders.count && !holders.has_unknown && !(aggregate->flags & TYPE_IS_INCOMPLETE);
		return SYMQ_ABSENT;
	}
	put_char(path, '.');
	if (holder->base && member_named(&members, holder->member.name, strlen(holder->member.name)) != holder)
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
