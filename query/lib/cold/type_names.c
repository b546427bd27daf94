/* Types by name. Their records are in the order of their names, so no table is needed. */
#include "query/lib/cold/types.h"

#include "common/scan.h"
#include "query/lib/cold/template_names.h"

/* Parts of two types that one comparison may look at. */
#define MAX_COMPARED 100000

static enum symq_status status_of(bool is_found)
{
	return is_found ? SYMQ_FOUND : SYMQ_ABSENT;
}

static bool is_same_member(const struct member *a, const struct member *b)
{
	return equal(or_empty(a->name), or_empty(b->name)) && a->flags == b->flags && a->offset == b->offset &&
	       a->bit_offset == b->bit_offset && a->bit_size == b->bit_size && a->value == b->value;
}

/*
 * SYMQ_FOUND if they are alike, but for typedefs, qualifiers and how integers are spelled. Behind a pointer, and where
 * one side only declares it, a tag's name is enough.
 */
// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static enum symq_status compare_types(struct type a, struct type b, bool is_pointed_to, unsigned depth,
				      unsigned *budget)
{
	if (!underlying_type(&a, &a) || !underlying_type(&b, &b))
		return SYMQ_ERROR;
	if (a.number == b.number && (a.index == b.index || a.number == VOID_TYPE))
		return SYMQ_FOUND;
	if (a.kind != b.kind || depth == MAX_TYPE_DEPTH || !*budget)
		return SYMQ_ABSENT;
	--*budget;

	bool is_tag = is_tag_kind(a.kind);

	if (is_tag && !equal(or_empty(a.name), or_empty(b.name)))
		return SYMQ_ABSENT;
	if (is_tag && a.name && (is_pointed_to || (a.flags | b.flags) & TYPE_IS_INCOMPLETE))
		return SYMQ_FOUND;
	if (a.size != b.size || a.length != b.length || a.member_count != b.member_count ||
	    (a.flags ^ b.flags) & TYPE_IS_VARIADIC)
		return SYMQ_ABSENT;

	enum symq_status status = SYMQ_FOUND;
	struct members left = members_of(&a);
	struct members right = members_of(&b);
	struct type inner[2];

	is_pointed_to |= is_pointer(&a) || a.kind == TYPE_MEMBER_POINTER || a.kind == TYPE_FUNCTION;
	while (status == SYMQ_FOUND && next_member(&left) && next_member(&right)) {
		if (!type_by_number(a.index, left.member.type, &inner[0]) ||
		    !type_by_number(b.index, right.member.type, &inner[1]))
			return SYMQ_ERROR;
		status = is_same_member(&left.member, &right.member)
				 ? compare_types(inner[0], inner[1], is_pointed_to, depth + 1, budget)
				 : SYMQ_ABSENT;
	}
	if (status != SYMQ_FOUND || is_tag)
		return status;
	return target_of(&a, &inner[0]) && target_of(&b, &inner[1])
		       ? compare_types(inner[0], inner[1], is_pointed_to, depth + 1, budget)
		       : SYMQ_ERROR;
}

bool is_opaque(const struct type *type)
{
	struct type inner;

	return underlying_type(type, &inner) && is_aggregate(&inner) && inner.flags & TYPE_IS_INCOMPLETE;
}

static bool add_unless_listed(const struct type *type, type_list *types)
{
	vector_each (listed, types) {
		unsigned budget = MAX_COMPARED;
		enum symq_status status = compare_types(*listed, *type, false, 0, &budget);

		if (status != SYMQ_ABSENT && (status == SYMQ_ERROR || is_opaque(listed) == is_opaque(type)))
			return status == SYMQ_FOUND;
	}
	return types->count >= MAX_DEFINITIONS || vector_add(types, *type);
}

/* Steps over the block's next record if it has a name that sorts before this one. */
static bool skip_if_before(struct block *block, const char *name)
{
	struct block rest = *block;
	const char *own = skip_type_record(&rest);

	if (!*own || strcmp(own, name) >= 0)
		return false;
	*block = rest;
	return true;
}

/* Whether the block's first name sorts before this one. The table mostly tells, without the block being unpacked. */
static bool starts_before(const struct symq_index *index, uint32_t number, const char *name, bool *is_before)
{
	struct block block;
	uint64_t start;

	if (!index_block_name_start(index, CHUNK_TYPES, number, &start))
		return false;
	*is_before = start < name_start(name);
	if (start && start != name_start(name))
		return true;
	if (!index_block(index, CHUNK_TYPES, number, &block))
		return false;
	*is_before = skip_if_before(&block, name);
	return true;
}

/* Starts a scan at the first name that does not sort before this one. */
static bool scan_from(const struct symq_index *index, const char *name, struct type_scan *scan)
{
	uint32_t low = 0;

	*scan = (struct type_scan){ index };
	for (uint32_t high = index_block_count(index, CHUNK_TYPES); low < high;) {
		uint32_t middle = low + (high - low) / 2;
		bool is_before;

		if (!starts_before(index, middle + 1, name, &is_before))
			return false;
		if (is_before)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && !index_block(index, CHUNK_TYPES, low, &scan->block))
		return false;
	while (skip_if_before(&scan->block, name))
		continue;
	return true;
}

static bool is_definition(const struct type *type, enum type_kind kind)
{
	return !(type->flags & TYPE_IS_INCOMPLETE) && (!kind || type->kind == kind);
}

/* Among the names that start with `prefix`. */
static bool find_respelled(const struct symq_index *index, const char *prefix, const char *name, enum type_kind kind,
			   type_list *types)
{
	auto_text text wanted = { 0 };
	auto_text text own = { 0 };
	struct type_scan scan;
	enum symq_status status;
	struct type type;

	if (!scan_from(index, prefix, &scan))
		return false;
	canonical_type_name(name, &wanted);
	while ((status = next_type(&scan, &type)) == SYMQ_FOUND && type.name && starts_with(type.name, prefix))
		if (is_definition(&type, kind) && equal(canonical_type_name(type.name, &own), wanted.items) &&
		    !add_unless_listed(&type, types))
			return false;
	return status != SYMQ_ERROR;
}

/* Compilers differ in how they spell integers, alone and as a template's arguments. */
static bool find_other_spellings(const struct symq_index *index, const char *name, enum type_kind kind,
				 type_list *types)
{
	static const char *const integer_words[] = { "long", "short", "unsigned" };
	auto_free char *template = strchr(name, '<') ? must_copy_part(name, strcspn(name, "<") + 1) : NULL;
	bool is_integer = false;

	if (template)
		return find_respelled(index, template, name, kind, types);
	array_each (word, integer_words)
		is_integer |= starts_with(name, *word);
	array_each (word, integer_words)
		if (is_integer && !find_respelled(index, *word, name, kind, types))
			return false;
	return true;
}

/* TYPE_VOID for any kind. */
static bool find_of_kind(const struct symq_index *index, const char *name, enum type_kind kind, type_list *types)
{
	bool is_found = false;
	struct type_scan scan;
	enum symq_status status;
	struct type type;

	if (!scan_from(index, name, &scan))
		return false;
	while ((status = next_type(&scan, &type)) == SYMQ_FOUND && type.name && strcmp(type.name, name) <= 0) {
		if (!equal(type.name, name) || !is_definition(&type, kind))
			continue;
		if (!add_unless_listed(&type, types))
			return false;
		is_found = true;
	}
	return status != SYMQ_ERROR && (is_found || find_other_spellings(index, name, kind, types));
}

enum symq_status next_type(struct type_scan *scan, struct type *type)
{
	while (!cursor_left(&scan->block.records)) {
		if (scan->block.number >= index_block_count(scan->index, CHUNK_TYPES))
			return SYMQ_ABSENT;
		if (!index_block(scan->index, CHUNK_TYPES, scan->block.number + 1, &scan->block))
			return SYMQ_ERROR;
	}
	return next_type_record(&scan->block, scan->index, type) ? SYMQ_FOUND : SYMQ_ERROR;
}

enum type_kind scan_type_keyword(const char **name)
{
	static const struct {
		const char *word;
		enum type_kind kind;
	} keywords[] = {
		{ "struct ", TYPE_STRUCT }, { "class ", TYPE_STRUCT }, { "union ", TYPE_UNION }, { "enum ", TYPE_ENUM }
	};

	array_each (keyword, keywords)
		if (scan_literal(name, keyword->word)) {
			*name += strspn(*name, " ");
			return keyword->kind;
		}
	return TYPE_VOID;
}

bool find_types(const struct symq_index *index, const char *name, type_list *types)
{
	enum type_kind kind = scan_type_keyword(&name);

	return find_of_kind(index, name, kind, types);
}

static enum symq_status find_only(const struct symq_index *index, const char *name, enum type_kind kind,
				  struct type *type)
{
	type_list types = { 0 };
	bool is_read = find_of_kind(index, name, kind, &types);
	size_t count = 0;

	/* A type that is local to a function is not the one that a name means elsewhere. */
	vector_each (found, &types)
		if (!(found->flags & TYPE_IS_LOCAL))
			types.items[count++] = *found;
	if (is_read && count == 1)
		*type = types.items[0];
	else if (is_read && count)
		error_set(0, "the type %s has %zu definitions that differ", name, count);
	else if (is_read)
		error_set(0, "the type %s has no definition", name);
	vector_free(&types);
	return is_read ? status_of(count == 1) : SYMQ_ERROR;
}

enum symq_status find_type(const struct symq_index *index, const char *name, struct type *type)
{
	enum type_kind kind = scan_type_keyword(&name);

	return find_only(index, name, kind, type);
}

enum symq_status complete_type(const struct symq_index *index, struct type *type)
{
	if (!(type->flags & TYPE_IS_INCOMPLETE) || type->kind == TYPE_ARRAY)
		return SYMQ_FOUND;
	if (type->name && !(type->flags & TYPE_IS_LOCAL))
		return find_only(index, type->name, type->kind, type);
	error_set(0, "the type has no definition");
	return SYMQ_ABSENT;
}

/* Whether `wanted` is the enumerator's name, alone, after the enumeration's, or in the scope around that. */
static bool names_enumerator(const char *wanted, const struct type *enumeration, const char *enumerator)
{
	if (!enumerator || !ends_with(wanted, enumerator))
		return false;

	size_t length = strlen(wanted) - strlen(enumerator);
	const char *name = or_empty(enumeration->name);

	return !length || (length > 2 && starts_with(wanted + length - 2, "::") && !strncmp(name, wanted, length - 2) &&
			   (!name[length - 2] || name[length - 2] == ':'));
}

enum symq_status find_enumerator(const struct symq_index *index, const char *name, struct type *enumeration,
				 uint64_t *value)
{
	struct type_scan scan = { index };
	enum symq_status status;
	bool is_found = false;
	struct type type;

	while ((status = next_type(&scan, &type)) == SYMQ_FOUND) {
		if (type.kind != TYPE_ENUM)
			continue;
		for (struct members each = members_of(&type); next_member(&each);) {
			if (!names_enumerator(name, &type, each.member.name))
				continue;
			if (is_found && *value != each.member.value)
				return SYMQ_AMBIGUOUS;
			is_found = true;
			*enumeration = type;
			*value = each.member.value;
		}
	}
	return status == SYMQ_ERROR ? status : status_of(is_found);
}
