/* The callee-saved registers that a step by ORC loses. */
#pragma once

#include "query/lib/cold/blocks.h"
#include "query/lib/unwind.h"

/*
 * After a step from `callee` at `key` to `caller`: gives the caller those that the index can recover. False only if it
 * is damaged.
 */
bool recover_saved_registers(const struct machine *machine, const struct symq_index *index, uint64_t key,
			     const struct symq_registers *callee, struct symq_registers *caller);
