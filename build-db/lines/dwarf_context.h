/* What the threads that read one file's DWARF share. */
#pragma once

#include <pthread.h>

#include "build-db/dwarf/file.h"
#include "build-db/model/intervals.h"
#include "build-db/model/object.h"

struct function_symbol {
	uint64_t key, size;
	const char *name;
};

struct split_search;
struct type_graph;

struct dwarf_context {
	const struct dwarf_file *file;
	const struct split_search *split_search;
	struct type_graph *types; /* NULL if types, variables and calls are left out */
	bool lacks_supplement;    /* its dwz file is missing, and with it most names */
	interval_list code;       /* the executable sections */
	interval_list thunks;     /* C++ code that has lines but no entry */
	/* By key. Empty unless code lies low enough for what a linker discarded to reach it. */
	VECTOR(struct function_symbol) low_functions;
	pthread_mutex_t lock; /* for the rest */
	struct string_pool *pool;
	struct record_set functions;
};
