/* DWARF expressions. The expected values are worked out from the DWARF 5 standard, sections 2.5 and 2.6. */
#include "query/lib/expression.h"

#include <dwarf.h>

#include "schema/variables.h"
#include "tests/unit/unit.h"

#define OPS(...) ((struct expression){ (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }) })
#define TYPE(kind, size) ((size) << OPERAND_KIND_BITS | OPERAND_##kind)

#define MEMORY 0x1000
#define CFA 0x1010
#define BIAS 0x1000
#define PASSED_IN_5 77

/* 256 bytes, each of which holds its offset. */
static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	(void)context;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)buffer)[i] = (uint8_t)(address + i);
	error_set(0, "no such memory");
	return address >= MEMORY && address + size <= MEMORY + 256;
}

static enum absence ask(void *context, enum frame_fact fact, struct expression operand, uint64_t *value)
{
	(void)context;
	if (fact == FRAME_ENTRY_VALUE && (operand.size != 1 || *operand.bytes != DW_OP_reg5))
		return NOT_SAVED;
	*value = fact == FRAME_ADDRESS ? *value + BIAS : fact == FRAME_ENTRY_VALUE ? PASSED_IN_5 : CFA;
	return PRESENT;
}

static struct machine machine = { .read = read_memory };
static const struct symq_registers registers = { .pc = 0x4006,
						 .known = 1 << 0 | 1 << 3,
						 .values = { [0] = 0x11223344fffffffe, [3] = MEMORY } };
static const struct evaluator evaluator = { &machine, &registers, ask };

static uint64_t number(struct expression expression)
{
	uint64_t value;

	assert_int_equal(evaluate_number(&evaluator, expression, &value), PRESENT);
	return value;
}

static enum absence read_part(struct expression expression, unsigned whole, unsigned offset, unsigned size,
			      uint64_t *value)
{
	struct place place;
	uint8_t bytes[8] = { 0 };

	evaluate_place(&evaluator, expression, &place);

	enum absence absence = read_place(&machine, &place, whole, offset, size, bytes);

	*value = load_integer(bytes, size, machine.architecture->is_big_endian);
	return absence;
}

static uint64_t variable(struct expression expression, unsigned size)
{
	uint64_t value;

	assert_int_equal(read_part(expression, size, 0, size, &value), PRESENT);
	return value;
}

static enum absence absence_of(struct expression expression)
{
	return read_part(expression, 8, 0, 8, &(uint64_t){ 0 });
}

static int on_x86_64(void **state)
{
	(void)state;
	machine.architecture = &architectures[ARCH_X86_64];
	return 0;
}

static void arithmetic_follows_the_standard(void **state)
{
	(void)state;
	assert_int_equal(number(OPS(DW_OP_lit9, DW_OP_lit4, DW_OP_minus, DW_OP_lit3, DW_OP_mul)), 15);
	assert_int_equal(number(OPS(DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_div)), -3);
	assert_int_equal(number(OPS(DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_mod)), 1);
	assert_int_equal(number(OPS(DW_OP_const2s, 0xf0, 0xff, DW_OP_lit2, DW_OP_shra)), -4);
	assert_int_equal(number(OPS(DW_OP_consts, 0x70, DW_OP_const1u, 60, DW_OP_shr)), 15);
	assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_const1u, 64, DW_OP_shl)), 0);
	assert_int_equal(number(OPS(DW_OP_const4u, 1, 2, 3, 0x84, DW_OP_plus_uconst, 0x80, 1)), 0x84030281);
	assert_int_equal(number(OPS(DW_OP_lit12, DW_OP_lit10, DW_OP_and, DW_OP_lit1, DW_OP_or, DW_OP_lit3, DW_OP_xor)),
			 10);
	assert_int_equal(number(OPS(DW_OP_lit5, DW_OP_not, DW_OP_abs, DW_OP_neg)), -6);
	for (uint8_t opcode = DW_OP_eq; opcode != DW_OP_ne + 1; opcode++) {
		/* In the order eq, ge, gt, le, lt, ne. */
		assert_int_equal(number(OPS(DW_OP_consts, 0x7f, DW_OP_lit1, opcode)),
				 "000111"[opcode - DW_OP_eq] - '0');
		assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_lit1, opcode)), "110100"[opcode - DW_OP_eq] - '0');
	}
}

static void the_stack_and_branches_follow_the_standard(void **state)
{
	(void)state;
	assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot)), 2);
	assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2)), 3);
	assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus)), 4);
	assert_int_equal(number(OPS(DW_OP_lit1, DW_OP_lit5, DW_OP_over, DW_OP_dup, DW_OP_drop)), 1);
	assert_int_equal(number(OPS(DW_OP_lit7, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_neg)), 7);
	assert_int_equal(number(OPS(DW_OP_lit7, DW_OP_lit0, DW_OP_bra, 1, 0, DW_OP_neg)), -7);
}

static void typed_numbers_have_their_own_width_and_sign(void **state)
{
	(void)state;
	assert_int_equal(number(OPS(DW_OP_regval_type, 0, TYPE(SIGNED, 4), DW_OP_convert, TYPE(SIGNED, 8))), -2);
	assert_int_equal(number(OPS(DW_OP_regval_type, 0, TYPE(UNSIGNED, 4), DW_OP_convert, 0)), 0xfffffffe);
	assert_int_equal(number(OPS(DW_OP_regval_type, 0, TYPE(UNSIGNED, 4), DW_OP_const_type, TYPE(UNSIGNED, 4), 4, 2,
				    0, 0, 0, DW_OP_div)),
			 0x7fffffff);
	assert_int_equal(
		number(OPS(DW_OP_breg3, 1, DW_OP_deref_type, 4, TYPE(FLOAT, 4), DW_OP_reinterpret, TYPE(SIGNED, 4))),
		0x04030201);
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_convert, TYPE(FLOAT, 8), DW_OP_stack_value)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_regval_type, 0, TYPE(FLOAT, 8), DW_OP_neg, DW_OP_stack_value)),
			 NOT_COMPUTED);
	assert_int_equal(
		absence_of(OPS(DW_OP_lit1, DW_OP_convert, TYPE(SIGNED, 16), DW_OP_convert, 0, DW_OP_stack_value)),
		NOT_COMPUTED);
}

static void variables_are_read_from_each_kind_of_place(void **state)
{
	(void)state;
	assert_int_equal(variable(OPS(DW_OP_reg0), 4), 0xfffffffe);
	assert_int_equal(variable(OPS(DW_OP_regx, 3), 8), MEMORY);
	assert_int_equal(variable(OPS(DW_OP_breg3, 4), 2), 0x0504);
	assert_int_equal(variable(OPS(DW_OP_fbreg, 0x78), 1), 8);
	assert_int_equal(variable(OPS(DW_OP_call_frame_cfa, DW_OP_stack_value), 8), CFA);
	assert_int_equal(variable(OPS(DW_OP_addr, 0x20, 0, 0, 0, 0, 0, 0, 0), 1), 0x20);
	assert_int_equal(variable(OPS(DW_OP_bregx, 3, 2, DW_OP_deref_size, 2, DW_OP_stack_value), 4), 0x0302);
	assert_int_equal(variable(OPS(DW_OP_implicit_value, 2, 0xcd, 0xab), 2), 0xabcd);
	assert_int_equal(variable(OPS(DW_OP_entry_value, 1, DW_OP_reg5, DW_OP_plus_uconst, 1, DW_OP_stack_value), 4),
			 PASSED_IN_5 + 1);
	assert_int_equal(variable(OPS(DW_OP_reg0, DW_OP_piece, 1, DW_OP_breg3, 9, DW_OP_piece, 2, DW_OP_reg0,
				      DW_OP_bit_piece, 8, 32),
				  4),
			 0x440a09fe);
}

static void a_piece_that_is_lost_costs_only_itself(void **state)
{
	struct expression pieces = OPS(DW_OP_piece, 2, DW_OP_breg1, 0, DW_OP_deref, DW_OP_stack_value, DW_OP_piece, 2,
				       DW_OP_lit6, DW_OP_stack_value, DW_OP_piece, 2);
	uint64_t value;

	(void)state;
	assert_int_equal(read_part(pieces, 8, 0, 2, &value), OPTIMIZED_OUT);
	assert_int_equal(read_part(pieces, 8, 2, 2, &value), NOT_SAVED);
	assert_int_equal(read_part(pieces, 8, 4, 4, &value), OPTIMIZED_OUT);
	assert_int_equal(read_part(pieces, 8, 4, 2, &value), PRESENT);
	assert_int_equal(value, 6);
}

/* As a flexible array of a structure in a register would. */
static void nothing_is_read_past_a_register(void **state)
{
	(void)state;
	assert_int_equal(read_part(OPS(DW_OP_reg0), 4, 3, 1, &(uint64_t){ 0 }), PRESENT);
	assert_int_equal(read_part(OPS(DW_OP_reg0), 4, 4, 1, &(uint64_t){ 0 }), NOT_COMPUTED);
	assert_int_equal(read_part(OPS(DW_OP_reg0), 8, 64, 8, &(uint64_t){ 0 }), NOT_COMPUTED);
}

static void what_is_absent_has_its_reason(void **state)
{
	(void)state;
	assert_int_equal(absence_of((struct expression){ 0 }), OPTIMIZED_OUT);
	assert_int_equal(absence_of(OPS(DW_OP_implicit_pointer)), OPTIMIZED_OUT);
	assert_int_equal(absence_of(OPS(DW_OP_reg1)), NOT_SAVED);
	assert_int_equal(absence_of(OPS(DW_OP_entry_value, 1, DW_OP_reg4, DW_OP_stack_value)), NOT_SAVED);
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_breg1, 0, DW_OP_bra, 1, 0, DW_OP_neg, DW_OP_stack_value)),
			 NOT_SAVED);
	assert_int_equal(absence_of(OPS(DW_OP_reg17)), IN_OTHER_REGISTER);
	assert_int_equal(absence_of(OPS(DW_OP_breg0, 0)), NOT_IN_MEMORY);
	assert_int_equal(absence_of(OPS(DW_OP_lit8, DW_OP_deref, DW_OP_stack_value)), NOT_IN_MEMORY);
}

static void damage_gives_no_value(void **state)
{
	(void)state;
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_plus, DW_OP_stack_value)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_lit0, DW_OP_div, DW_OP_stack_value)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_const4u, 1)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_reg0, DW_OP_lit1)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_lit1, 0x01)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_skip, 0xfd, 0xff)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_lit1, DW_OP_skip, 0xfc, 0xff)), NOT_COMPUTED);
	assert_int_equal(absence_of(OPS(DW_OP_implicit_value, 8, 1)), NOT_COMPUTED);
}

static void widths_and_byte_order_are_the_machines(void **state)
{
	(void)state;
	machine.architecture = &architectures[ARCH_S390X];
	assert_int_equal(variable(OPS(DW_OP_reg0), 2), 0xfffe);
	assert_int_equal(variable(OPS(DW_OP_breg3, 4), 2), 0x0405);
	assert_int_equal(number(OPS(DW_OP_const2u, 1, 2)), 0x0102);
	machine.architecture = &architectures[ARCH_I386];
	assert_int_equal(number(OPS(DW_OP_breg0, 3)), 1);
	assert_int_equal(number(OPS(DW_OP_breg0, 0, DW_OP_lit0, DW_OP_lt)), 1);
	assert_int_equal(absence_of(OPS(DW_OP_reg0)), NOT_COMPUTED);
}

static void an_unwind_rule_starts_with_the_cfa_and_knows_no_frame(void **state)
{
	/* The rule of x86-64's PLT, with rbx for the stack pointer. */
	struct expression plt = OPS(DW_OP_breg3, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit6, DW_OP_ge,
				    DW_OP_lit3, DW_OP_shl, DW_OP_plus);
	struct unwind_clause clause = { .expression = plt.bytes, .expression_size = (uint8_t)plt.size };
	uint64_t value;

	(void)state;
	assert_true(evaluate_expression(&machine, &registers, &clause, NULL, &value));
	assert_int_equal(value, MEMORY + 16);
	clause = (struct unwind_clause){ .expression = (uint8_t[]){ DW_OP_plus_uconst, 8 }, .expression_size = 2 };
	assert_true(evaluate_expression(&machine, &registers, &clause, &(uint64_t){ CFA }, &value));
	assert_int_equal(value, CFA + 8);
	clause.expression = (uint8_t[]){ DW_OP_fbreg, 0 };
	assert_false(evaluate_expression(&machine, &registers, &clause, NULL, &value));
	clause.expression = (uint8_t[]){ DW_OP_breg1, 0 };
	assert_false(evaluate_expression(&machine, &registers, &clause, NULL, &value));
	assert_string_equal(error_message(), "the value of rdx is not known");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(arithmetic_follows_the_standard, on_x86_64),
		cmocka_unit_test_setup(the_stack_and_branches_follow_the_standard, on_x86_64),
		cmocka_unit_test_setup(typed_numbers_have_their_own_width_and_sign, on_x86_64),
		cmocka_unit_test_setup(variables_are_read_from_each_kind_of_place, on_x86_64),
		cmocka_unit_test_setup(a_piece_that_is_lost_costs_only_itself, on_x86_64),
		cmocka_unit_test_setup(nothing_is_read_past_a_register, on_x86_64),
		cmocka_unit_test_setup(what_is_absent_has_its_reason, on_x86_64),
		cmocka_unit_test_setup(damage_gives_no_value, on_x86_64),
		cmocka_unit_test(widths_and_byte_order_are_the_machines),
		cmocka_unit_test_setup(an_unwind_rule_starts_with_the_cfa_and_knows_no_frame, on_x86_64),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
