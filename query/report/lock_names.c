#include "query/report/lock_names.h"

#include <inttypes.h>

#include "query/values/value.h"

#define MAX_SEARCHED_STACKS 64
#define MAX_SEARCHED_FRAMES 12

/* As `struct mutex`, `pthread_mutex_t` and `std::mutex` are. Another library's name for one stays a structure. */
static bool is_lock(const struct type *type)
{
	return type->name && (ends_with(type->name, "mutex") || equal(type->name, "pthread_mutex_t") ||
			      equal(type->name, "rw_semaphore"));
}

/* Moves to the element or the member that holds the byte. A union does not tell which. */
static bool descend(struct type *type, uint64_t *offset, text *path)
{
	struct type inner;
	uint64_t size;

	if (type->kind == TYPE_ARRAY) {
		if (!target_of(type, type) || type_size(type, &size) != SYMQ_FOUND || !size)
			return false;
		put_format(path, "[%" PRIu64 "]", *offset / size);
		*offset %= size;
		return true;
	}
	for (struct members each = members_of(type); type->kind == TYPE_STRUCT && next_member(&each);)
		if (type_by_number(type->index, each.member.type, &inner) && type_size(&inner, &size) == SYMQ_FOUND &&
		    *offset - each.member.offset < size) {
			if (each.member.name)
				put_format(path, "%s%s", path->count ? "." : "", each.member.name);
			*offset -= each.member.offset;
			*type = inner;
			return true;
		}
	return false;
}

static bool find_lock_member(struct type type, uint64_t offset, text *path)
{
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		if (is_lock(&type))
			return !offset && path->count;
		if (type.kind == TYPE_ARRAY || is_aggregate(&type)
			    ? !descend(&type, &offset, path)
			    : is_pointer(&type) || !type.target || !target_of(&type, &type))
			return false;
	}
	return false;
}

static char *name_by_variable(const struct value_frame *frame, const struct variable *variable, uint64_t lock)
{
	auto_text text path = { 0 };
	struct place place;
	struct type type;
	struct type pointer;
	uint64_t address;

	if (!*variable->name || !type_by_number(frame->function.index, variable->type, &type) ||
	    !underlying_type(&type, &pointer) || !is_pointer(&pointer) || !target_of(&pointer, &type))
		return NULL;
	find_variable(frame, variable, &place);

	struct value value = value_in_place(&pointer, &place);

	if (value_integer(&frame->scene->machine, &value, &address) || !find_lock_member(type, lock - address, &path))
		return NULL;
	return must_format("%s%s%s", variable->name, pointer.kind == TYPE_POINTER ? "->" : ".", text_string(&path));
}

static char *name_lock(const struct scene *scene, const struct stack *stack)
{
	CLEANUP(value_frame_deinit) struct value_frame frame = { 0 };
	char *name = NULL;

	for (size_t i = 0; !name && i < min_u64(stack->locations.count, MAX_SEARCHED_FRAMES); i++)
		if (open_value_frame(scene, stack, &stack->locations.items[i], &frame) == SYMQ_FOUND)
			vector_each (variable, &frame.variables.list)
				name = name ?: name_by_variable(&frame, variable, stack->waits_for.lock);
	return name;
}

void name_locks(const struct scene *scene, struct crash *crash)
{
	size_t searched = 0;

	vector_each (stack, &crash->stacks)
		if (stack->waits_for.kind && !stack->waits_for.name && searched++ < MAX_SEARCHED_STACKS)
			stack->waits_for.name = name_lock(scene, stack);
}
