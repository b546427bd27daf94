/* Where the variables are at one instruction of the function that faulted. */
#pragma once

#include "query/cause/fault.h"

/* By these registers alone: without the callers' help, and without the addresses of statics. */
void place_by_registers(const struct fault *fault, uint64_t key, const struct variables *variables,
			const struct variable *variable, const struct symq_registers *registers, struct place *place);

/* A variable, or a part of one, whose place is a register plus a constant. */
struct tenant {
	const struct variable *variable;
	uint64_t offset;   /* of the part in the variable */
	uint64_t distance; /* from the register's value */
	bool is_in_memory; /* it lies at that address; otherwise that is its value */
};

struct site {
	struct variables variables;
	VECTOR(struct tenant) tenants;
};

/* Fills a zeroed site with what depends on that register, innermost function first. */
void find_tenants(const struct fault *fault, uint64_t key, unsigned number, struct site *site);

static inline void site_deinit(struct site *site)
{
	variables_deinit(&site->variables);
	vector_free(&site->tenants);
}
