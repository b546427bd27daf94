/* One unit's variables and calls, between reading them and storing them. Numbers here are the unit's own, from 1. */
#pragma once

#include "build-db/model/intervals.h"
#include "build-db/types/types.h"
#include "schema/variables.h"

/* What all copies of a variable have in common. */
struct declaration {
	const char *name;  /* NULL if it has none */
	uint32_t type;     /* a handle of the unit */
	uint32_t position; /* among its function's parameters, from 1; 0 for any other variable */
};

/* A function that is called. */
struct callee {
	const char *name; /* as its symbol would have it; may be NULL */
	uint64_t key;
	bool has_key;
	bool is_external;
	bool is_copy; /* of an abstract function */
};

/* Each part ends here in its list, and starts where that of the function before it ends. */
struct function_parts {
	size_t ranges, uses, targets, calls, scopes;
};

struct unit_function {
	uint64_t entry;
	struct function_parts end;
	bool has_all_tail_calls, is_external;
};

struct unit_global {
	uint64_t address;
	uint32_t declaration;
	uint8_t flags; /* as they are stored, but that the kind may yet turn out to be GLOBAL_PER_CPU */
};

/* In a use, below the declaration's number: it is the first since a scope began or ended. */
#define USE_IS_FIRST 1U

struct unit_variables {
	const struct unit_types *types;
	VECTOR(struct declaration) declarations;
	VECTOR(struct callee) callees;
	VECTOR(struct unit_global) globals;
	VECTOR(struct unit_function) functions;
	/* The parts of the functions. */
	interval_list ranges;
	VECTOR(uint32_t) uses;    /* for each variable in `scopes` */
	VECTOR(uint32_t) targets; /* for each call that has one, its callee */
	text calls, scopes;       /* as they are stored */
};

void unit_variables_deinit(struct unit_variables *variables);

/* After store_types(). Where units describe the same code, as for an inline C++ function, the first wins. */
void store_functions(struct unit_variables *const *units, size_t count, struct object *object);
void store_globals(struct unit_variables *const *units, size_t count, struct object *object);
