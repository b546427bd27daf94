#include "query/lib/unwind.h"

#include <inttypes.h>

#include "query/lib/expression.h"

/* Tells the kernel's addresses from a process's, and is never part of a signature. */
#define AARCH64_UPPER_HALF (1ULL << 55)

uint64_t strip_signature(const struct machine *machine, uint64_t address)
{
	return address & AARCH64_UPPER_HALF ? address | machine->signature_mask : address & ~machine->signature_mask;
}

/* `cfa` is NULL for the clause that computes it. */
static bool evaluate_clause(const struct machine *machine, const struct symq_registers *registers,
			    const struct unwind_clause *clause, const uint64_t *cfa, uint64_t *value)
{
	if (clause->kind == CLAUSE_IS_UNDEFINED)
		return fail("its unwind rule is incomplete");
	if (is_expression(clause->kind)) {
		if (!evaluate_expression(machine, registers, clause, cfa, value))
			return false;
	} else {
		if (clause->base == UNWIND_CFA && cfa)
			*value = *cfa;
		else if (!register_get(machine, registers, clause->base, value))
			return false;
		*value = (*value + (uint64_t)(int64_t)clause->offset) & address_mask(machine->architecture);
	}
	return clause->kind == CLAUSE_IS_SUM || clause->kind == CLAUSE_IS_EXPRESSION ||
	       memory_word(machine, *value, value);
}

enum step_result unwind_by_rule(const struct machine *machine, const struct unwind_rule *rule,
				struct symq_registers *registers)
{
	const struct architecture *architecture = machine->architecture;
	const struct unwind_clause *end = rule->clauses + rule->count;
	const struct unwind_clause *pc = rule->clauses;
	struct symq_registers caller = *registers;
	uint64_t cfa;

	while (pc < end && pc->target != UNWIND_PC)
		pc++;
	if (pc < end && pc->kind == CLAUSE_IS_UNDEFINED)
		return STEP_OUTERMOST;
	if (pc == end || rule->clauses[0].target != UNWIND_CFA) {
		error_set(0, "its unwind rule is incomplete");
		return STEP_FAILED;
	}
	if (!evaluate_clause(machine, registers, &rule->clauses[0], NULL, &cfa) ||
	    !evaluate_clause(machine, registers, pc, &cfa, &caller.pc))
		return STEP_FAILED;
	caller.known &= rule->follows_frame_pointer_only ? register_bit(architecture->frame_pointer)
							 : architecture->callee_saved;
	register_set(&caller, architecture->stack_pointer, cfa - architecture->cfa_offset);
	/* A register that cannot be recovered matters only if a later rule needs it. */
	for (const struct unwind_clause *clause = rule->clauses; clause < end; clause++) {
		uint64_t value;

		if (clause->target >= REGISTER_COUNT)
			continue;
		caller.known &= ~(1ULL << clause->target);
		if (clause->kind != CLAUSE_IS_UNDEFINED && evaluate_clause(machine, registers, clause, &cfa, &value))
			register_set(&caller, clause->target, value);
	}
	caller.flags = rule->is_signal_frame ? 0 : SYMQ_PC_IS_RETURN;
	if (!rule->is_signal_frame)
		caller.pc = strip_signature(machine, caller.pc);
	/* The lowest bit only selects the Thumb instruction set. */
	if (architecture->id == ARCH_ARM)
		caller.pc &= ~1ULL;
	*registers = caller;
	return STEP_DONE;
}

enum step_result unwind_by_index(const struct machine *machine, const struct symq_index *index, uint64_t key,
				 struct symq_registers *registers)
{
	struct unwind_rule rule;
	enum symq_status status = index_unwind_rule(index, key, &rule);

	if (status == SYMQ_FOUND)
		return unwind_by_rule(machine, &rule, registers);
	if (status == SYMQ_ERROR)
		return STEP_DAMAGED;
	error_set(0, "no unwind rule covers 0x%" PRIx64, registers->pc);
	return STEP_NO_RULE;
}

enum step_result unwind_at_entry(const struct machine *machine, struct symq_registers *registers)
{
	struct unwind_rule rule;

	rule_at_entry(machine->architecture, &rule);
	return unwind_by_rule(machine, &rule, registers);
}

/* Where a frame keeps its caller's frame pointer and its return address, in words from the frame pointer. */
static void rule_of_frame_record(const struct architecture *architecture, int32_t position, struct unwind_rule *rule)
{
	int32_t word = (int32_t)architecture->address_size;

	rule_add_sum(rule, UNWIND_CFA, CLAUSE_IS_SUM, architecture->frame_pointer, (position + 2) * word);
	rule_add_sum(rule, architecture->frame_pointer, CLAUSE_AT_SUM, UNWIND_CFA, -2 * word);
	rule_add_sum(rule, UNWIND_PC, CLAUSE_AT_SUM, UNWIND_CFA, -word);
}

/* The stack pointer points at the caller's, and the return address is saved in the caller's frame. */
static void rule_of_back_chain(const struct architecture *architecture, int32_t position, struct unwind_rule *rule)
{
	rule_add_sum(rule, UNWIND_CFA, CLAUSE_AT_SUM, architecture->stack_pointer, 0);
	rule_add_sum(rule, architecture->stack_pointer, CLAUSE_IS_SUM, UNWIND_CFA, 0);
	rule_add_sum(rule, UNWIND_PC, CLAUSE_AT_SUM, UNWIND_CFA, position * (int32_t)architecture->address_size);
}

enum step_result unwind_by_frame_pointer(const struct machine *machine, struct symq_registers *registers)
{
	const struct architecture *architecture = machine->architecture;
	struct unwind_rule rule = { 0 };
	uint64_t recovered = 1ULL << architecture->stack_pointer;

	switch (architecture->id) {
	case ARCH_X86_64:
	case ARCH_I386:
		rule_of_frame_record(architecture, 0, &rule);
		break;
	case ARCH_AARCH64:
		/* The record may lie anywhere in its frame, so it does not tell the caller's stack pointer. */
		rule_of_frame_record(architecture, 0, &rule);
		recovered = 0;
		break;
	case ARCH_RISCV64:
	case ARCH_RISCV32:
		rule_of_frame_record(architecture, -2, &rule);
		break;
	case ARCH_PPC64LE:
	case ARCH_PPC64:
		rule_of_back_chain(architecture, 2, &rule);
		break;
	case ARCH_S390X:
		rule_of_back_chain(architecture, 14, &rule);
		break;
	default:
		error_set(0, "%s has no one layout of frames", architecture->name);
		return STEP_NO_RULE;
	}
	recovered |= register_bit(architecture->frame_pointer);

	enum step_result result = unwind_by_rule(machine, &rule, registers);

	if (result == STEP_DONE)
		registers->known &= recovered;
	return result;
}
