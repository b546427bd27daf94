#include "query/dump/lock_name.h"

#include <inttypes.h>

#include "query/resolve/members.h"

/* The path of a lock's first byte leads into the lock, through one of these members. The outer ones come first. */
static const char *const first_members[] = { "._M_mutex.", ".__m_.", ".__data.", ".owner.counter", ".count.counter" };

char *name_of_lock(struct symq_space *space, uint64_t lock)
{
	const char *(*demangle)(const char *name) = space->scope->targets->services.demangle;
	auto_named_members named_members members = { 0 };
	struct space_hit hit;

	if (space_find(space, lock, &hit) != SYMQ_FOUND)
		return NULL;

	const char *symbol = hit.location.symbol;
	auto_free char *variable = must_copy((demangle && *symbol == '_' ? demangle(symbol) : NULL) ?: symbol);

	name_members_of_answer(&(struct answer){ hit.placement->target, hit.location }, variable, &members);
	array_each (first, first_members)
		vector_each (member, &members)
			if (strstr(member->path, *first))
				return must_copy_part(member->path,
						      (size_t)(strstr(member->path, *first) - member->path));
	return hit.location.offset ? must_format("%s+0x%" PRIx64, variable, hit.location.offset) : must_copy(variable);
}
