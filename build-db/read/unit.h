/* One compilation unit's lines and inline chains. */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "build-db/model/intervals.h"
#include "build-db/model/object.h"

/* What the threads that read one file share. */
struct dwarf_context {
	interval_list code;   /* the executable sections */
	bool zero_is_code;    /* a function starts at key 0... */
	uint64_t zero_size;   /* ...and has this size, if it has one */
	pthread_mutex_t lock; /* for the rest */
	struct string_pool *pool;
	struct record_set functions;
};

struct unit {
	uint64_t offset; /* of its DIE */
	map_rows rows;   /* their scopes are the unit's own */
	struct record_set scopes;
	const char *folder;
	size_t libdw_bytes; /* about what reading it left in the handle, and in mapped pages */
	char *error;        /* why it has no rows */
	bool lacks_dwo;
};

void read_unit(struct dwarf_context *context, Dwarf *dwarf, struct unit *unit);
void unit_deinit(struct unit *unit);

/* The parts of read_unit(). */

/* A function or an inlined call, numbered from 1 in the order of the tree. */
struct call {
	uint32_t name, caller;
	uint32_t file, line, column;        /* of the call */
	uint32_t latest_file, latest_scope; /* saves most searches for its scope */
};

struct function_name {
	const char *name; /* libdw's */
	uint32_t declared_line;
	bool unmangled;
};

struct call_tree {
	VECTOR(struct call) calls;
	VECTOR(struct function_name) names;
	interval_list ranges; /* flattened; a value is the innermost call */
	interval_list extent; /* the unit's own ranges, flattened */
};

/* `unit` holds the ranges, and `tree_root` the functions: they differ for split DWARF. */
bool read_call_tree(const struct dwarf_context *context, Dwarf_Die *unit, Dwarf_Die *tree_root, struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);
