/* The functions of a compilation unit, and what was inlined where. */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "build-db/model/intervals.h"
#include "build-db/model/object.h"

/* What the threads that read one file share. */
struct dwarf_context {
	interval_list code;   /* the executable sections */
	interval_list thunks; /* C++ code that has lines but no DIE */
	bool zero_is_code;    /* a function starts at key 0... */
	uint64_t zero_size;   /* ...and has this size, if it has one */
	pthread_mutex_t lock; /* for the rest */
	struct string_pool *pool;
	struct record_set functions;
};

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
	/* Given. */
	const struct dwarf_context *context;
	const uint8_t *unit_end; /* may be NULL */
	/* Found. */
	VECTOR(struct call) calls;
	VECTOR(struct function_name) names;
	interval_list ranges; /* flattened; a value is the innermost call */
	interval_list extent; /* the unit's own ranges, flattened */
	/* Needed on the way. */
	struct record_set origins; /* the DIEs that names came from, numbered as the names are */
	VECTOR(Dwarf_Die) put_off;
	bool is_c, is_cxx, is_thorough;
	bool live_at_zero, dead_at_zero;
};

/*
 * Reads the parts of the tree where code is nearly always found. `unit` has the ranges and `root` the functions:
 * they differ for split DWARF.
 */
bool read_call_tree(Dwarf_Die *unit, Dwarf_Die *root, struct call_tree *tree);
/* Types and declarations are most of a tree, so they are read only for a unit with code that is still unclaimed. */
bool read_rest_of_call_tree(struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);
