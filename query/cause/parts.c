#include "query/cause/parts.h"

#include "query/resolve/members.h"

#define MAX_ALTERNATIVES 4

static bool copy_name(char name[MAX_EXPRESSION_LENGTH + 1], const char *words)
{
	return (size_t)snprintf(name, MAX_EXPRESSION_LENGTH + 1, "%s", words) <= MAX_EXPRESSION_LENGTH;
}

bool whole_pointed_to(const struct fault *fault, const char *name, const struct type *pointer, struct whole *whole)
{
	struct type inner;

	*whole = (struct whole){ .is_pointed_to = true };
	if (!underlying_type(pointer, &inner) || !is_pointer(&inner) || !target_of(&inner, &whole->type))
		return false;
	whole->is_reference = inner.kind != TYPE_POINTER;
	if (!underlying_type(&whole->type, &inner))
		return false;
	if (inner.flags & TYPE_IS_INCOMPLETE && is_aggregate(&inner) &&
	    complete_type(inner.index, &inner) != SYMQ_FOUND && fault->kernel)
		complete_type(fault->kernel, &inner);
	/* A typedef may be the only name that a structure has. */
	if (is_aggregate(&inner) && inner.name)
		whole->type = inner;
	return copy_name(whole->name, name);
}

bool whole_variable(const struct symq_index *index, const char *name, uint32_t type, struct whole *whole)
{
	*whole = (struct whole){ 0 };
	return type && type_by_number(index, type, &whole->type) && copy_name(whole->name, name);
}

/* `path` is as member_at() gives it. */
static void put_part(text *name, const struct whole *whole, uint64_t element, const char *path)
{
	bool is_followed = whole->is_pointed_to && !whole->is_reference;
	bool needs_brackets = *whole->name == '*' && (element || *path);

	put(name, is_followed && !element && *path != '.' ? *path ? "(*" : "*" : "");
	put_format(name, needs_brackets ? "(%s)" : "%s", whole->name);
	if (element)
		put_format(name, "[%llu]%s", (unsigned long long)element, path);
	else if (is_followed && *path)
		put_format(name, *path == '.' ? "->%s" : ")%s", path + (*path == '.'));
	else
		put(name, path);
}

bool find_part(const struct whole *whole, uint64_t offset, uint64_t access_size, bool may_be_array, struct part *part)
{
	auto_named_members named_members alternatives = { 0 };
	auto_text text path = { 0 };
	auto_text text name = { 0 };
	struct member_at found;
	uint64_t element = 0;
	uint64_t size;

	if ((int64_t)offset < 0 || type_size(&whole->type, &size) != SYMQ_FOUND || !size)
		return false;

	enum symq_status status = member_at(&whole->type, offset, access_size, &path, &found);

	if (status == SYMQ_ABSENT && may_be_array && whole->is_pointed_to && !whole->is_reference) {
		element = offset / size;
		status = member_at(&whole->type, offset % size, access_size, &path, &found);
	}
	if (status != SYMQ_FOUND || found.is_padding ||
	    (found.is_ambiguous && (!name_members(&whole->type, ".", offset - element * size, &alternatives) ||
				    alternatives.count > MAX_ALTERNATIVES)))
		return false;
	if (!alternatives.count)
		put_part(&name, whole, element, text_string(&path));
	vector_each (member, &alternatives) {
		put(&name, name.count ? " or " : "");
		put_part(&name, whole, element, member->path + 1);
	}
	*part = (struct part){
		.type = found.type, .whole = *whole, .offset = offset, .is_exact = !found.rest && !found.is_ambiguous
	};
	return (found.is_ambiguous || !access_size || path.count || access_size == size ||
		access_size > sizeof(uint64_t)) &&
	       copy_name(part->name, text_string(&name));
}

bool hide_subscripts(char name[MAX_EXPRESSION_LENGTH + 1], size_t from)
{
	auto_text text hidden = { 0 };

	for (const char *next = name; *next; next++) {
		put_char(&hidden, *next);
		if (*next == '[' && next >= name + from && is_digit(next[1])) {
			put(&hidden, "...");
			next += strspn(next + 1, "0123456789");
		}
	}
	return copy_name(name, text_string(&hidden));
}
