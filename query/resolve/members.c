#include "query/resolve/members.h"

#include "query/lib/cold/globals.h"

/* Of unions in unions. */
#define MAX_SHARING_DEPTH 8

void named_members_free(named_members *members)
{
	vector_each (member, members) {
		free(member->path);
		free(member->type);
	}
	vector_free(members);
}

static bool add_member(text *path, const struct member_at *found, named_members *members)
{
	auto_text text type = { 0 };
	const char *whole = text_string(path);

	if (!put_type(&type, &found->type))
		return false;
	vector_push(members, (struct named_member){ must_copy(whole + (*whole == '.')), must_copy(text_string(&type)),
						    found->rest, found->is_padding });
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_SHARING_DEPTH
static bool add_members(const struct type *type, uint64_t offset, text *path, unsigned depth, named_members *members)
{
	CLEANUP(flat_members_free) flat_members sharers = { 0 };
	struct member_at found;
	enum symq_status status = member_at(type, offset, 0, path, &found);

	if (status != SYMQ_FOUND)
		return status == SYMQ_ABSENT;
	if (!found.is_ambiguous || depth == MAX_SHARING_DEPTH)
		return add_member(path, &found, members);
	if (!list_members_at(&found.type, found.rest, &sharers))
		return false;

	size_t length = path->count;

	vector_each (sharer, &sharers) {
		path->count = length;
		put_format(path, ".%s", or_empty(sharer->member.name));
		if (members->count < MAX_NAMED_MEMBERS &&
		    !add_members(&sharer->type, found.rest - sharer->member.offset, path, depth + 1, members))
			return false;
	}
	return true;
}

/* That one variant leaves a byte unused says nothing if another has a member there. */
static void drop_shared_padding(named_members *members)
{
	bool has_member = false;
	size_t kept = 0;

	vector_each (member, members)
		has_member |= !member->is_padding;
	vector_each (member, members)
		if (has_member && member->is_padding) {
			free(member->path);
			free(member->type);
		} else {
			members->items[kept++] = *member;
		}
	members->count = kept;
}

bool name_members(const struct type *type, const char *variable, uint64_t offset, named_members *members)
{
	auto_text text path = { 0 };

	put(&path, or_empty(variable));
	if (!add_members(type, offset, &path, 0, members))
		return false;
	drop_shared_padding(members);
	return true;
}

bool name_members_of_answer(const struct answer *answer, const char *variable, named_members *members)
{
	const struct symq_index *index = answer->target->index;
	struct section_info section;
	struct global global;
	struct type type;

	if (!is_found(answer) || !index_has_types(index))
		return true;
	if (!read_section_of(answer, &section))
		return false;
	if (section.flags & SECTION_EXECUTABLE)
		return true;

	uint64_t key = section.key + answer->location.section_offset;
	enum symq_status status = global_before(index, key, &global);

	/* A flexible array would otherwise reach into the next symbol. */
	if (status != SYMQ_FOUND || !global.type || key - global.key > answer->location.offset)
		return status != SYMQ_ERROR;
	if (key - global.key < answer->location.offset)
		variable = global.name; /* the compiler has merged variables into one symbol */
	return type_by_number(index, global.type, &type) && name_members(&type, variable, key - global.key, members);
}
