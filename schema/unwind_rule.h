/* How to get from a frame's registers to its caller's, whichever table said so. */
#pragma once

#include "common/arch.h"
#include "schema/unwind.h"

struct unwind_clause {
	uint8_t target; /* a register, UNWIND_CFA or UNWIND_PC */
	uint8_t kind;   /* an enum clause_kind */
	uint8_t base;   /* of a sum: a register or UNWIND_CFA */
	uint8_t expression_size;
	int32_t offset;
	const uint8_t *expression; /* DWARF; it starts with the CFA on its stack, unless that is its target */
};

/*
 * The first clause is for UNWIND_CFA, and one is for UNWIND_PC; an outermost frame needs only the latter. Every
 * clause sees the registers as they were before the step. Without a clause, the stack pointer becomes the CFA less
 * the architecture's `cfa_offset`, a callee-saved register keeps its value, and any other becomes unknown.
 */
struct unwind_rule {
	bool is_signal_frame;
	bool follows_frame_pointer_only; /* as ORC's do, which are silent on the other callee-saved registers */
	unsigned count;
	struct unwind_clause clauses[MAX_UNWIND_CLAUSES];
};

static inline void rule_add_sum(struct unwind_rule *rule, unsigned target, enum clause_kind kind, unsigned base,
				int32_t offset)
{
	rule->clauses[rule->count++] = (struct unwind_clause){
		.target = (uint8_t)target, .kind = (uint8_t)kind, .base = (uint8_t)base, .offset = offset
	};
}

static inline bool is_expression(unsigned kind)
{
	return kind == CLAUSE_IS_EXPRESSION || kind == CLAUSE_AT_EXPRESSION;
}

/* The rule at a function's first instruction. */
static inline void rule_at_entry(const struct architecture *architecture, struct unwind_rule *rule)
{
	bool is_pushed = architecture->link_register == REGISTER_NONE;
	int32_t word = (int32_t)architecture->address_size;

	rule->is_signal_frame = rule->follows_frame_pointer_only = false;
	rule->count = 0;
	rule_add_sum(rule, UNWIND_CFA, CLAUSE_IS_SUM, architecture->stack_pointer,
		     is_pushed ? word : architecture->cfa_offset);
	if (is_pushed)
		rule_add_sum(rule, UNWIND_PC, CLAUSE_AT_SUM, UNWIND_CFA, -word);
	else
		rule_add_sum(rule, UNWIND_PC, CLAUSE_IS_SUM, architecture->link_register, 0);
}
