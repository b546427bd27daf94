/* From an instruction's registers back to the variables and members that they were loaded from. */
#pragma once

#include "query/cause/code.h"
#include "query/cause/parts.h"

/* What a register held just before a step, if the later steps have left that or the dump's memory gives it again. */
bool value_before(const struct fault *fault, const struct code *code, size_t step, unsigned number, uint64_t *value);
bool address_of_sum(const struct fault *fault, const struct code *code, size_t step, uint64_t *address);

/* What a step accesses. `address` is NULL unless the caller knows where the access was. */
bool trace_access(const struct fault *fault, const struct code *code, size_t step, const uint64_t *address,
		  struct part *part);
/* The pointer that a register holds just before a step. With `is_origin`, the one that it was loaded from. */
bool trace_pointer(const struct fault *fault, const struct code *code, size_t step, unsigned number, bool is_origin,
		   struct part *part);
