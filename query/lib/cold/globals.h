/* The variables that have a fixed place, statics of functions too. */
#pragma once

#include "common/vector.h"
#include "query/lib/cold/blocks.h"
#include "schema/variables.h"

struct global {
	const char *name; /* without its namespace or class: the symbol at its key has those */
	uint64_t key;     /* for GLOBAL_THREAD_LOCAL, its offset in the object's block of such variables instead */
	uint32_t type;    /* a stored type's number; 0 if unknown */
	enum global_kind kind;
	bool is_external, is_in_function;
};
typedef VECTOR(struct global) global_list;

/* The last that starts at or before the key, and is not thread-local. Its type says whether it reaches that far. */
enum symq_status global_before(const struct symq_index *index, uint64_t key, struct global *global);
/* Appends all of that name, in the order of their keys. */
bool globals_named(const struct symq_index *index, const char *name, global_list *globals);
