#include "query/lib/expression.h"

#include <dwarf.h>

#include "common/cursor.h"
#include "common/error.h"

#define MAX_STACK_DEPTH 64
#define MAX_OPERATIONS 1024 /* an expression can loop */

struct evaluation {
	const struct machine *machine;
	const struct symq_registers *registers;
	struct cursor whole, code;
	uint64_t stack[MAX_STACK_DEPTH];
	unsigned depth;
	bool is_invalid;
};

bool register_get(const struct machine *machine, const struct symq_registers *registers, unsigned number,
		  uint64_t *value)
{
	const char *name = number < REGISTER_COUNT ? machine->architecture->register_names[number] : NULL;

	if (!register_is_known(registers, number))
		return fail("the value of %s is not known", name ?: "a special register");
	*value = registers->values[number];
	return true;
}

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->depth == MAX_STACK_DEPTH)
		evaluation->is_invalid = true;
	else
		evaluation->stack[evaluation->depth++] = value & address_mask(evaluation->machine->architecture);
}

static uint64_t peek(struct evaluation *evaluation, unsigned distance)
{
	evaluation->is_invalid |= distance >= evaluation->depth;
	return evaluation->is_invalid ? 0 : evaluation->stack[evaluation->depth - 1 - distance];
}

static uint64_t pop(struct evaluation *evaluation)
{
	uint64_t value = peek(evaluation, 0);

	evaluation->depth -= evaluation->depth > 0;
	return value;
}

static int64_t as_signed(const struct evaluation *evaluation, uint64_t value)
{
	return evaluation->machine->architecture->address_size == 8 ? (int64_t)value : (int32_t)value;
}

static uint64_t combine(struct evaluation *evaluation, unsigned opcode, uint64_t left, uint64_t right)
{
	int64_t signed_left = as_signed(evaluation, left);
	int64_t signed_right = as_signed(evaluation, right);

	switch (opcode) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return (uint64_t)(signed_left >> min_u64(right, 63));
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_lt:
		return signed_left < signed_right;
	case DW_OP_le:
		return signed_left <= signed_right;
	case DW_OP_gt:
		return signed_left > signed_right;
	case DW_OP_ge:
		return signed_left >= signed_right;
	default:
		break;
	}
	if (opcode == DW_OP_mod && right)
		return left % right;
	if (opcode == DW_OP_div && right)
		return signed_right == -1 ? -left : (uint64_t)(signed_left / signed_right);
	evaluation->is_invalid = true;
	return 0;
}

static bool push_register(struct evaluation *evaluation, uint64_t dwarf_number)
{
	const struct architecture *architecture = evaluation->machine->architecture;
	/* The rule of x86's PLT reads the instruction pointer, which is register 16, or 8 on i386. */
	bool is_pc = architecture->link_register == REGISTER_NONE && dwarf_number == 2ULL * architecture->address_size;
	uint64_t value = evaluation->registers->pc;

	if (!is_pc && !register_get(evaluation->machine, evaluation->registers,
				    register_of_dwarf_number(architecture, dwarf_number), &value))
		return false;
	push(evaluation, value + (uint64_t)cursor_sleb128(&evaluation->code));
	return true;
}

static bool push_memory(struct evaluation *evaluation, unsigned size)
{
	uint64_t value = pop(evaluation);

	evaluation->is_invalid |= !size || size > sizeof(value);
	if (!evaluation->is_invalid && !memory_integer(evaluation->machine, value, size, &value))
		return false;
	push(evaluation, value);
	return true;
}

static void jump_if(struct evaluation *evaluation, bool condition)
{
	int64_t distance = cursor_signed(&evaluation->code, 2);

	if (condition && !evaluation->code.has_overrun)
		evaluation->code = cursor_at(evaluation->whole,
					     (uint64_t)(evaluation->code.next - evaluation->whole.next + distance));
}

/* Moves the top of the stack down, below the next `count` values. */
static void rotate(struct evaluation *evaluation, unsigned count)
{
	uint64_t top = peek(evaluation, 0);

	peek(evaluation, count);
	if (evaluation->is_invalid)
		return;
	uint64_t *lowest = &evaluation->stack[evaluation->depth - 1 - count];

	memmove(lowest + 1, lowest, count * sizeof(*lowest));
	*lowest = top;
}

/* The operations that need neither a register nor memory. */
static void compute(struct evaluation *evaluation, unsigned opcode)
{
	struct cursor *code = &evaluation->code;
	uint64_t top;

	switch (opcode) {
	case DW_OP_nop:
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		push(evaluation, opcode - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_const8s: {
		unsigned size = opcode <= DW_OP_const1s   ? 1
				: opcode <= DW_OP_const2s ? 2
				: opcode <= DW_OP_const4s ? 4
							  : 8;

		/* The odd opcodes are the signed ones. */
		push(evaluation, opcode & 1 ? (uint64_t)cursor_signed(code, size) : cursor_unsigned(code, size));
		break;
	}
	case DW_OP_constu:
	case DW_OP_consts:
		push(evaluation, cursor_leb128(code, opcode == DW_OP_consts));
		break;
	case DW_OP_dup:
		push(evaluation, peek(evaluation, 0));
		break;
	case DW_OP_over:
		push(evaluation, peek(evaluation, 1));
		break;
	case DW_OP_pick:
		push(evaluation, peek(evaluation, cursor_byte(code)));
		break;
	case DW_OP_drop:
		pop(evaluation);
		break;
	case DW_OP_swap:
		rotate(evaluation, 1);
		break;
	case DW_OP_rot:
		rotate(evaluation, 2);
		break;
	case DW_OP_neg:
		push(evaluation, -pop(evaluation));
		break;
	case DW_OP_not:
		push(evaluation, ~pop(evaluation));
		break;
	case DW_OP_abs:
		top = pop(evaluation);
		push(evaluation, as_signed(evaluation, top) < 0 ? -top : top);
		break;
	case DW_OP_plus_uconst:
		push(evaluation, pop(evaluation) + cursor_uleb128(code));
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		jump_if(evaluation, opcode == DW_OP_skip || pop(evaluation));
		break;
	default:
		top = pop(evaluation);
		push(evaluation, combine(evaluation, opcode, pop(evaluation), top));
	}
}

/* False if a register or memory is missing. */
static bool operate(struct evaluation *evaluation, unsigned opcode)
{
	switch (opcode) {
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(evaluation, opcode - DW_OP_breg0);
	case DW_OP_bregx:
		return push_register(evaluation, cursor_uleb128(&evaluation->code));
	case DW_OP_deref:
		return push_memory(evaluation, evaluation->machine->architecture->address_size);
	case DW_OP_deref_size:
		return push_memory(evaluation, cursor_byte(&evaluation->code));
	default:
		compute(evaluation, opcode);
		return true;
	}
}

bool evaluate_expression(const struct machine *machine, const struct symq_registers *registers,
			 const struct unwind_clause *clause, const uint64_t *cfa, uint64_t *value)
{
	struct cursor code =
		cursor_over(clause->expression, clause->expression_size, machine->architecture->is_big_endian);
	struct evaluation evaluation = { .machine = machine, .registers = registers, .whole = code, .code = code };

	if (cfa)
		push(&evaluation, *cfa);
	for (unsigned count = 0; count < MAX_OPERATIONS && cursor_left(&evaluation.code) && !evaluation.is_invalid;
	     count++)
		if (!operate(&evaluation, cursor_byte(&evaluation.code)))
			return false;
	*value = pop(&evaluation);
	if (evaluation.is_invalid || evaluation.code.has_overrun || cursor_left(&evaluation.code))
		return fail("its unwind rule has an expression that cannot be evaluated");
	return true;
}
