/* Why a crash faulted, in one sentence, and what the instructions around the fault refer to. */
#pragma once

#include "query/cause/code.h"

struct cause {
	struct fault fault;
	struct code code;
	bool has_fault, has_code;
	char *sentence; /* NULL unless the facts leave one explanation */
};

void cause_init(struct cause *cause, const struct scene *scene);
void cause_deinit(struct cause *cause);

/* What the instruction at this distance from the fault calls or accesses. To be freed; may be NULL. */
char *name_operand(const struct cause *cause, int64_t distance);
