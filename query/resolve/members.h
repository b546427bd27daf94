/* The members that a byte is in: of a type, or of the variable at an address. False means a damaged index. */
#pragma once

#include "query/crash/answer.h"
#include "query/lib/cold/types.h"

#define MAX_NAMED_MEMBERS 16

struct named_member {
	char *path, *type; /* as `init_task.comm[4]` and `char` */
	uint64_t rest;     /* the byte's offset in it */
	bool is_padding;   /* the byte is in none of its own members */
};

/* Several where a union's members or bit fields share the byte; none past the type's end. */
typedef VECTOR(struct named_member) named_members;

void named_members_free(named_members *members);
#define auto_named_members CLEANUP(named_members_free)

/* Each path starts with `variable`, or without one with the outermost member's name. */
bool name_members(const struct type *type, const char *variable, uint64_t offset, named_members *members);
/* None unless the answer is in a variable whose type is known. */
bool name_members_of_answer(const struct answer *answer, const char *variable, named_members *members);
