/* The parameters and locals that are in scope at a place in the code, and where each is there. */
#pragma once

#include "common/vector.h"
#include "query/lib/cold/functions.h"

struct variable {
	const char *name; /* may be empty for a parameter */
	uint32_t type;    /* a stored type's number; 0 if unknown */
	uint32_t depth;   /* 0 in the function itself, 1 in a call inlined into it, and so on */
	bool is_argument;
	uint64_t order; /* among those of its frame */
	struct expression place;
};

struct variables {
	/* By depth. In a frame, the arguments in their order, then each block's locals, outermost first. */
	VECTOR(struct variable) list;
	uint32_t frame_count; /* the function and the calls inlined at the key */
	struct expression frame_base;
};

/* Fills a zeroed or used `variables`. For a return address, pass the key before it. */
bool variables_at(const struct function_record *function, uint64_t key, struct variables *variables);
/* Only their `frame_base`, which takes no time even in a large function. */
struct expression frame_base_at(const struct function_record *function, uint64_t key);

static inline void variables_deinit(struct variables *variables)
{
	vector_free(&variables->list);
}
