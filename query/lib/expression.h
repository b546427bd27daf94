/* DWARF expressions, of unwind rules and of variables. Nothing here allocates. */
#pragma once

#include "query/lib/place.h"
#include "query/lib/unwind.h"
#include "query/lib/vector_registers.h"

/* One that refers to nothing in the DWARF: see docs/index-format.md. It is empty for what is optimized out. */
struct expression {
	const uint8_t *bytes;
	size_t size;
};

/* What the expressions of variables ask of a frame, beyond its registers. */
enum frame_fact {
	FRAME_CFA,
	FRAME_BASE,
	FRAME_ADDRESS,     /* at run time, of the address that `*value` has as the index stores it */
	FRAME_ENTRY_VALUE, /* what the caller passed in `operand`, which is a register or a removed parameter */
};

struct evaluator {
	const struct machine *machine; /* without `read`, nothing is in memory */
	const struct symq_registers *registers;
	enum absence (*ask)(void *context, enum frame_fact fact, struct expression operand,
			    uint64_t *value); /* may be NULL */
	void *context;
	const struct vector_registers *vectors; /* may be NULL */
};

/* Pieces fail one by one, so the place says what is absent. It may point into the expression. */
void evaluate_place(const struct evaluator *evaluator, struct expression expression, struct place *place);
/* For an expression that gives a number, such as an argument's value or a frame's base. */
enum absence evaluate_number(const struct evaluator *evaluator, struct expression expression, uint64_t *value);

/* Of an unwind rule. `cfa` is NULL for the expression that computes it. */
bool evaluate_expression(const struct machine *machine, const struct symq_registers *registers,
			 const struct unwind_clause *clause, const uint64_t *cfa, uint64_t *value);
/* Fails for a register that no rule has recovered. */
bool register_get(const struct machine *machine, const struct symq_registers *registers, unsigned number,
		  uint64_t *value);
