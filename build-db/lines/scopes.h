/* Turns a unit's calls and files into the model's functions and scopes. */
#pragma once

#include "build-db/lines/call_tree.h"

/* One thread's. */
struct scope_maker {
	struct dwarf_context *context;
	/* Of the unit at hand. */
	struct call_tree *tree;
	const struct line_table *table;
	const char *folder;
	struct record_set scopes;
	VECTOR(const char *) paths; /* by file, in the pool; made when first needed */
	/* Units share a name's bytes, so its address finds a function without hashing the text or taking the lock. */
	struct record_set seen;
	VECTOR(uint32_t) functions; /* by the number in `seen` */
	bool has_overlong_name;
};

void scope_maker_start_unit(struct scope_maker *maker, const char *folder);
/* For when the bytes that names were in have gone. */
void scope_maker_forget_names(struct scope_maker *maker);
uint32_t make_scope(struct scope_maker *maker, uint32_t call, uint32_t file);
void scope_maker_deinit(struct scope_maker *maker);

/* The scope of code that is in `file`, and in that call, if it is not 0. */
static inline uint32_t scope_of(struct scope_maker *maker, uint32_t call, uint32_t file) // NOLINT(misc-no-recursion)
{
	const struct call *known = call ? &maker->tree->calls.items[call - 1] : NULL;

	return known && known->latest_scope && known->latest_file == file ? known->latest_scope
									  : make_scope(maker, call, file);
}
