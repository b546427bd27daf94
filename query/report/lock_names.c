/* A lock is named by the global that holds it, or else by a pointer in the waiter's frames, as `dev->io_lock`. */
#include "query/report/lock_names.h"

#include <inttypes.h>

#include "query/resolve/members.h"
#include "query/space/space.h"
#include "query/values/value.h"

#define MAX_SEARCHED_STACKS 64
#define MAX_SEARCHED_FRAMES 12

/* The path of a lock's first byte leads into the lock, through one of these members. The outer ones come first. */
static const char *const first_members[] = { "._M_mutex.", ".__m_.", ".__data.", ".owner.counter", ".count.counter" };

/* 0 if the path leads into no lock. */
static size_t length_up_to_lock(const char *path)
{
	array_each (first, first_members)
		if (strstr(path, *first))
			return (size_t)(strstr(path, *first) - path);
	return 0;
}

/* NULL if none of the members is a lock, or a union has two there. */
static char *path_of_lock(const named_members *members)
{
	const char *path = NULL;
	size_t length = 0;

	vector_each (member, members) {
		size_t own = member->rest ? 0 : length_up_to_lock(member->path);

		if (!own)
			continue;
		if (path && (own != length || strncmp(path, member->path, length) != 0))
			return NULL;
		path = member->path;
		length = own;
	}
	return path ? must_copy_part(path, length) : NULL;
}

static char *name_by_symbol(struct symq_space *space, uint64_t lock)
{
	const char *(*demangle)(const char *name) = space->scope->targets->services.demangle;
	auto_named_members named_members members = { 0 };
	struct space_hit hit;

	if (space_find(space, lock, &hit) != SYMQ_FOUND)
		return NULL;

	const char *symbol = hit.location.symbol;
	auto_free char *variable = must_copy((demangle && *symbol == '_' ? demangle(symbol) : NULL) ?: symbol);

	name_members_of_answer(&(struct answer){ hit.placement->target, hit.location }, variable, &members);
	return path_of_lock(&members)
		       ?: must_format(hit.location.offset ? "%s+0x%" PRIx64 : "%s", variable, hit.location.offset);
}

/* The locking code's own pointers say nothing, and the kernel's takes every mutex for part of a `ww_mutex`. */
static bool is_mutex(const struct type *type)
{
	return ends_with(or_empty(type->name), "mutex");
}

static char *name_by_variable(const struct value_frame *frame, const struct variable *variable, uint64_t lock)
{
	auto_named_members named_members members = { 0 };
	struct place place;
	struct type type;
	struct type pointer;
	uint64_t address;
	uint64_t size;

	if (!*variable->name || !type_by_number(frame->function.index, variable->type, &type) ||
	    !underlying_type(&type, &pointer) || !is_pointer(&pointer) || !target_of(&pointer, &type) ||
	    !underlying_type(&type, &type) || is_mutex(&type) || type_size(&type, &size) != SYMQ_FOUND)
		return NULL;
	find_variable(frame, variable, &place);

	struct value value = value_in_place(&pointer, &place);

	/* A flexible array would reach any address. */
	if (value_integer(&frame->scene->machine, &value, &address) || lock - address >= size ||
	    !name_members(&type, variable->name, lock - address, &members))
		return NULL;

	auto_free char *path = path_of_lock(&members);
	const char *member = path && starts_with(path, variable->name) ? path + strlen(variable->name) : "";

	return *member == '.'
		       ? must_format("%s%s%s", variable->name, pointer.kind == TYPE_POINTER ? "->" : ".", member + 1)
		       : NULL;
}

static char *name_by_frames(const struct scene *scene, const struct stack *stack)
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

	vector_each (stack, &crash->stacks) {
		struct lock_wait *wait = &stack->waits_for;

		if (!wait->kind || !scene->space)
			continue;
		wait->name = name_by_symbol(scene->space, wait->lock);
		if (!wait->name && searched++ < MAX_SEARCHED_STACKS)
			wait->name = name_by_frames(scene, stack);
	}
}
