/* The functions of a compilation unit, and what was inlined where. */
#pragma once

#include "build-db/lines/discarded.h"

/* A function or an inlined call, numbered from 1 in the order of the tree. */
struct call {
	uint32_t name, caller;
	uint32_t file, line, column;        /* of the call */
	uint32_t latest_file, latest_scope; /* saves most searches for its scope */
};

struct function_name {
	const char *name;                        /* in the DWARF's own bytes; may be NULL */
	const struct dwarf_unit *declaring_unit; /* whose line table `declared_file` is of; NULL if it has none */
	uint32_t declared_file, declared_line;
	bool unmangled, never_returns;
	uint32_t latest_file, latest_function; /* saves most searches for its function */
};

struct call_tree {
	/* Given. */
	const struct dwarf_unit *unit; /* a split unit, where there is one */
	struct unit_cache *cache;
	struct discarded_code *discarded;
	/* Found. */
	VECTOR(struct call) calls;
	VECTOR(struct function_name) names;
	interval_list ranges;    /* flattened; a value is the innermost call */
	interval_list functions; /* the ranges of the calls that have no caller, by start */
	bool has_functions;      /* live or not */
	bool is_assembly;
	/* Needed on the way. */
	struct record_set origins;         /* the entries that names came from, numbered as the names are */
	VECTOR(const uint8_t *) deferred;  /* entries that seldom hold code */
	VECTOR(const uint8_t *) outermost; /* the children of the root that may hold code, or have a place */
	struct interval code_section;      /* the latest that a range was in */
	bool is_c, is_cxx;
	bool reads_deferred; /* read_rest_of_call_tree() has been called */
};

/* Empties the tree, and keeps its memory. */
void call_tree_reset(struct call_tree *tree);
/* Reads the parts of the tree where code is nearly always found. */
bool read_call_tree(struct call_tree *tree);
/* Types and declarations are most of a tree, so they are read only for a unit with code that is still unclaimed. */
bool read_rest_of_call_tree(struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);
