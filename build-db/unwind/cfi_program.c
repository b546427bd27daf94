/* The instructions of call frame information (DWARF 5, section 6.4.2). */
#include <dwarf.h>
#include <elf.h>

#include "build-db/unwind/cfi.h"

#define AARCH64_NEGATE_RA_STATE_WITH_PC 0x2c
/* Older GCCs number it so in `.debug_frame`. Anywhere but as the return address, this is a vector register. */
#define PPC64_ABI_LINK_REGISTER 108
#define PRIMARY_OPCODE_MASK 0xc0U

/* A clause that the model cannot hold. No rule is stored if it is for the CFA or the return address. */
#define CLAUSE_UNSUPPORTED CLAUSE_KIND_COUNT

struct program {
	const struct cfi_section *section;
	const struct cie *cie;
	struct unwind_rules *rules; /* NULL while a CIE's instructions run */
	struct cursor code;
	struct interval range; /* what is left of the entry's */
	unsigned return_register;
	struct cfi_state state;
	unsigned depth;
	struct cfi_state *remembered;
};

static bool has_clause(const struct cfi_state *state, unsigned target)
{
	return state->present >> target & 1;
}

static unsigned target_of(const struct program *program, uint64_t column)
{
	return column == program->cie->return_column ? UNWIND_PC
						     : register_of_dwarf_number(program->section->architecture, column);
}

static unsigned find_return_register(const struct architecture *architecture, uint64_t column)
{
	if (architecture->elf_machine == EM_PPC64 && column == PPC64_ABI_LINK_REGISTER)
		return architecture->link_register;
	return register_of_dwarf_number(architecture, column);
}

static bool make_rule(const struct program *program, struct unwind_rule *rule)
{
	const struct cfi_state *state = &program->state;
	const struct unwind_clause *cfa = &state->clauses[UNWIND_CFA];
	struct unwind_clause pc = { UNWIND_PC, CLAUSE_IS_SUM, (uint8_t)program->return_register };
	unsigned link = program->section->architecture->link_register;

	if (has_clause(state, UNWIND_PC))
		pc = state->clauses[UNWIND_PC];
	rule->is_signal_frame = program->cie->is_signal_frame;
	rule->count = 0;
	if (pc.kind == CLAUSE_IS_UNDEFINED) {
		rule->clauses[rule->count++] = pc;
		return true;
	}
	if (!has_clause(state, UNWIND_CFA) || cfa->kind == CLAUSE_UNSUPPORTED || pc.kind == CLAUSE_UNSUPPORTED ||
	    (cfa->kind == CLAUSE_IS_SUM && cfa->base == REGISTER_NONE) || pc.base == REGISTER_NONE)
		return false;
	rule->clauses[rule->count++] = *cfa;
	for (uint64_t left = state->present & ((1ULL << REGISTER_COUNT) - 1); left; left &= left - 1) {
		struct unwind_clause clause = state->clauses[__builtin_ctzll(left)];

		if (clause.kind == CLAUSE_UNSUPPORTED || clause.base == REGISTER_NONE)
			clause.kind = CLAUSE_IS_UNDEFINED;
		rule->clauses[rule->count++] = clause;
	}
	/* Code that is called through another register, such as RISC-V's millicode, leaves the link register alone. */
	if (link != REGISTER_NONE && link != program->return_register && !has_clause(state, link))
		rule_add_sum(rule, link, CLAUSE_IS_SUM, link, 0);
	rule->clauses[rule->count++] = pc;
	return true;
}

static void advance(struct program *program, uint64_t distance)
{
	uint64_t start = program->range.start;
	struct unwind_rule rule;

	program->range.start += min_u64(distance, program->range.end - start);
	if (program->range.start > start && make_rule(program, &rule))
		unwind_rules_cover(program->rules, start, program->range.start,
				   unwind_rules_intern(program->rules, &rule, program->section->origin));
}

static void set_clause(struct program *program, struct unwind_clause clause)
{
	if (clause.target == REGISTER_NONE)
		return;
	program->state.clauses[clause.target] = clause;
	program->state.present |= 1ULL << clause.target;
}

static void set_sum(struct program *program, unsigned target, enum clause_kind kind, unsigned base, uint64_t offset)
{
	bool fits = sign_extend(offset, 32) == offset || program->section->architecture->address_size == 4;

	set_clause(program, (struct unwind_clause){ .target = (uint8_t)target,
						    .kind = (uint8_t)(fits ? kind : CLAUSE_UNSUPPORTED),
						    .base = (uint8_t)base,
						    .offset = (int32_t)offset });
}

/* The base and offset stay, since a later instruction may return the CFA to one of them. */
static void set_expression(struct program *program, unsigned target, enum clause_kind kind)
{
	uint64_t size = cursor_uleb128(&program->code);
	struct unwind_clause clause =
		target == UNWIND_CFA ? program->state.clauses[target] : (struct unwind_clause){ 0 };

	clause.target = (uint8_t)target;
	clause.expression = cursor_bytes(&program->code, size);
	clause.expression_size = (uint8_t)size;
	clause.kind = (uint8_t)(clause.expression && size <= MAX_UNWIND_EXPRESSION ? kind : CLAUSE_UNSUPPORTED);
	set_clause(program, clause);
}

static void clear_clause(struct program *program, unsigned target)
{
	if (target != REGISTER_NONE)
		program->state.present &= ~(1ULL << target);
}

static void restore_clause(struct program *program, unsigned target)
{
	clear_clause(program, target);
	if (target != REGISTER_NONE && has_clause(&program->cie->initial, target))
		set_clause(program, program->cie->initial.clauses[target]);
}

static unsigned read_register(struct program *program)
{
	return register_of_dwarf_number(program->section->architecture, cursor_uleb128(&program->code));
}

static uint64_t read_factored(struct program *program, bool is_signed)
{
	return cursor_leb128(&program->code, is_signed) * program->cie->data_factor;
}

/* The instructions whose first operand is a register. False for any other. */
static bool run_register_instruction(struct program *program, unsigned opcode)
{
	unsigned target = target_of(program, cursor_uleb128(&program->code));

	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		set_sum(program, target, CLAUSE_AT_SUM, UNWIND_CFA,
			read_factored(program, opcode == DW_CFA_offset_extended_sf));
		return true;
	case DW_CFA_GNU_negative_offset_extended:
		set_sum(program, target, CLAUSE_AT_SUM, UNWIND_CFA, -read_factored(program, false));
		return true;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		set_sum(program, target, CLAUSE_IS_SUM, UNWIND_CFA,
			read_factored(program, opcode == DW_CFA_val_offset_sf));
		return true;
	case DW_CFA_register:
		set_sum(program, target, CLAUSE_IS_SUM, read_register(program), 0);
		return true;
	case DW_CFA_undefined:
		set_sum(program, target, CLAUSE_IS_UNDEFINED, 0, 0);
		return true;
	case DW_CFA_same_value:
		clear_clause(program, target);
		return true;
	case DW_CFA_restore_extended:
		restore_clause(program, target);
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		set_expression(program, target,
			       opcode == DW_CFA_expression ? CLAUSE_AT_EXPRESSION : CLAUSE_IS_EXPRESSION);
		return true;
	default:
		return false;
	}
}

static bool run_extended_instruction(struct program *program, unsigned opcode)
{
	const struct unwind_clause *cfa = &program->state.clauses[UNWIND_CFA];
	struct cursor *code = &program->code;
	unsigned base;

	switch (opcode) {
	case DW_CFA_nop:
	/* A signature is stripped from every return address, so it does not matter which ones have one. */
	case DW_CFA_GNU_window_save:
	case AARCH64_NEGATE_RA_STATE_WITH_PC:
		return true;
	case DW_CFA_GNU_args_size:
		cursor_uleb128(code);
		return true;
	case DW_CFA_set_loc:
		advance(program, read_encoded_address(program->section, code, program->cie->address_encoding) -
					 program->range.start);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(program,
			cursor_unsigned(code, 1U << (opcode - DW_CFA_advance_loc1)) * program->cie->code_factor);
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
		base = read_register(program);
		set_sum(program, UNWIND_CFA, CLAUSE_IS_SUM, base,
			opcode == DW_CFA_def_cfa ? cursor_uleb128(code) : read_factored(program, true));
		return true;
	case DW_CFA_def_cfa_register:
		set_sum(program, UNWIND_CFA, CLAUSE_IS_SUM, read_register(program), (uint64_t)(int64_t)cfa->offset);
		return true;
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		set_sum(program, UNWIND_CFA, cfa->expression ? CLAUSE_UNSUPPORTED : CLAUSE_IS_SUM, cfa->base,
			opcode == DW_CFA_def_cfa_offset ? cursor_uleb128(code) : read_factored(program, true));
		return true;
	case DW_CFA_def_cfa_expression:
		set_expression(program, UNWIND_CFA, CLAUSE_IS_EXPRESSION);
		return true;
	case DW_CFA_remember_state:
		if (program->depth == MAX_REMEMBERED_STATES)
			return false;
		program->remembered[program->depth++] = program->state;
		return true;
	case DW_CFA_restore_state:
		if (!program->depth)
			return false;
		program->state = program->remembered[--program->depth];
		return true;
	default:
		return run_register_instruction(program, opcode);
	}
}

static bool run(struct program *program)
{
	struct cfi_state remembered[MAX_REMEMBERED_STATES];
	bool is_valid = true;

	program->remembered = remembered;
	program->return_register = find_return_register(program->section->architecture, program->cie->return_column);
	while (is_valid && cursor_left(&program->code)) {
		unsigned opcode = cursor_byte(&program->code);
		unsigned operand = opcode & ~PRIMARY_OPCODE_MASK;

		switch (opcode & PRIMARY_OPCODE_MASK) {
		case DW_CFA_advance_loc:
			advance(program, operand * program->cie->code_factor);
			break;
		case DW_CFA_offset:
			set_sum(program, target_of(program, operand), CLAUSE_AT_SUM, UNWIND_CFA,
				read_factored(program, false));
			break;
		case DW_CFA_restore:
			restore_clause(program, target_of(program, operand));
			break;
		default:
			is_valid = run_extended_instruction(program, opcode);
		}
	}
	program->remembered = NULL;
	return is_valid && !program->code.has_overrun;
}

bool run_cie_instructions(const struct cfi_section *section, struct cursor instructions, struct cie *cie)
{
	struct program program = { .section = section, .cie = cie, .code = instructions };
	bool is_valid = run(&program);

	cie->initial = program.state;
	return is_valid;
}

bool run_fde_instructions(const struct cfi_section *section, const struct cie *cie, struct cursor instructions,
			  struct interval range, struct unwind_rules *rules)
{
	struct program program = { .section = section,
				   .cie = cie,
				   .rules = rules,
				   .code = instructions,
				   .range = range,
				   .state = cie->initial };

	if (!run(&program))
		return false;
	advance(&program, UINT64_MAX);
	return true;
}
