/* The instructions around a fault. */
#pragma once

#include "query/cause/fault.h"
#include "query/cause/step.h"

struct code {
	step_list steps; /* at their keys plus the fault's bias */
	size_t fault;    /* the number of the one that faulted */
	bool is_whole;   /* they are all of its symbol's */
};

/* From the dump, else from the object's file if the index vouches for it, else from the log. False without any. */
bool read_code(const struct fault *fault, struct code *code);

static inline void code_deinit(struct code *code)
{
	vector_free(&code->steps);
}
