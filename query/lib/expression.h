/* The DWARF expressions of unwind rules. */
#pragma once

#include "query/lib/unwind.h"

/* `cfa` is NULL for the expression that computes it. */
bool evaluate_expression(const struct machine *machine, const struct symq_registers *registers,
			 const struct unwind_clause *clause, const uint64_t *cfa, uint64_t *value);
/* Fails for a register that no rule has recovered. */
bool register_get(const struct machine *machine, const struct symq_registers *registers, unsigned number,
		  uint64_t *value);
