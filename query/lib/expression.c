#include "query/lib/expression.h"

#include <dwarf.h>

#include "common/cursor.h"
#include "common/error.h"
#include "schema/variables.h"

#define MAX_STACK_DEPTH 64
#define MAX_OPERATIONS 1024 /* an expression can loop */

/* Of an address's size. It counts as signed, but for shifts and remainders. */
#define GENERIC_TYPE 0

/* A value that is absent goes through the operations all the same, so that only its own piece is lost. */
struct operand {
	uint64_t bits; /* zero-extended */
	uint64_t type; /* see enum operand_kind */
	enum absence absence;
};

struct evaluation {
	const struct evaluator *evaluator;
	const struct architecture *architecture;
	struct cursor whole, code;
	struct operand stack[MAX_STACK_DEPTH];
	unsigned depth;
	struct piece piece; /* once an operation has said that this piece is not in memory */
	bool has_piece;
	enum absence failure; /* of the whole expression */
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

static void require(struct evaluation *evaluation, bool condition)
{
	if (!condition && !evaluation->failure)
		evaluation->failure = NOT_COMPUTED;
}

static enum operand_kind kind_of(uint64_t type)
{
	return type & ((1 << OPERAND_KIND_BITS) - 1);
}

static uint64_t size_of(const struct evaluation *evaluation, uint64_t type)
{
	return type == GENERIC_TYPE ? evaluation->architecture->address_size : type >> OPERAND_KIND_BITS;
}

static void push_operand(struct evaluation *evaluation, struct operand operand)
{
	uint64_t size = size_of(evaluation, operand.type);

	if (!size || size > sizeof(operand.bits) || kind_of(operand.type) == OPERAND_OTHER)
		operand = (struct operand){ .absence = operand.absence ?: NOT_COMPUTED };
	else
		operand.bits &= UINT64_MAX >> (64 - 8 * size);
	require(evaluation, evaluation->depth < MAX_STACK_DEPTH);
	if (!evaluation->failure)
		evaluation->stack[evaluation->depth++] = operand;
}

static void push(struct evaluation *evaluation, uint64_t value)
{
	push_operand(evaluation, (struct operand){ value });
}

static struct operand peek(struct evaluation *evaluation, unsigned distance)
{
	require(evaluation, distance < evaluation->depth);
	return evaluation->failure ? (struct operand){ 0 } : evaluation->stack[evaluation->depth - 1 - distance];
}

static struct operand pop(struct evaluation *evaluation)
{
	struct operand operand = peek(evaluation, 0);

	evaluation->depth -= evaluation->depth > 0;
	return operand;
}

/* Floating-point numbers are only moved, never computed with. */
static struct operand pop_integer(struct evaluation *evaluation)
{
	struct operand operand = pop(evaluation);

	if (kind_of(operand.type) == OPERAND_FLOAT && !operand.absence)
		operand.absence = NOT_COMPUTED;
	return operand;
}

static int64_t as_signed(const struct evaluation *evaluation, struct operand operand)
{
	return (int64_t)sign_extend(operand.bits, 8 * (unsigned)size_of(evaluation, operand.type));
}

static bool is_signed(struct operand operand)
{
	return operand.type == GENERIC_TYPE || kind_of(operand.type) == OPERAND_SIGNED;
}

static bool is_less(const struct evaluation *evaluation, struct operand left, struct operand right)
{
	return is_signed(left) ? as_signed(evaluation, left) < as_signed(evaluation, right) : left.bits < right.bits;
}

static uint64_t divide(const struct evaluation *evaluation, bool wants_remainder, struct operand left,
		       struct operand right)
{
	int64_t dividend = as_signed(evaluation, left);
	int64_t divisor = as_signed(evaluation, right);

	if (!is_signed(left) || (wants_remainder && left.type == GENERIC_TYPE))
		return wants_remainder ? left.bits % right.bits : left.bits / right.bits;
	if (divisor == -1)
		return wants_remainder ? 0 : -left.bits;
	return (uint64_t)(wants_remainder ? dividend % divisor : dividend / divisor);
}

static uint64_t combine_bits(struct evaluation *evaluation, unsigned opcode, struct operand left, struct operand right)
{
	switch (opcode) {
	case DW_OP_and:
		return left.bits & right.bits;
	case DW_OP_or:
		return left.bits | right.bits;
	case DW_OP_xor:
		return left.bits ^ right.bits;
	case DW_OP_plus:
		return left.bits + right.bits;
	case DW_OP_minus:
		return left.bits - right.bits;
	case DW_OP_mul:
		return left.bits * right.bits;
	case DW_OP_div:
	case DW_OP_mod:
		return right.bits ? divide(evaluation, opcode == DW_OP_mod, left, right) : 0;
	case DW_OP_shl:
		return right.bits < 64 ? left.bits << right.bits : 0;
	case DW_OP_shr:
		return right.bits < 64 ? left.bits >> right.bits : 0;
	case DW_OP_shra:
		return (uint64_t)(as_signed(evaluation, left) >> min_u64(right.bits, 63));
	case DW_OP_eq:
	case DW_OP_ne:
		return (left.bits == right.bits) == (opcode == DW_OP_eq);
	case DW_OP_lt:
	case DW_OP_ge:
		return is_less(evaluation, left, right) == (opcode == DW_OP_lt);
	case DW_OP_gt:
	case DW_OP_le:
		return is_less(evaluation, right, left) == (opcode == DW_OP_gt);
	default:
		require(evaluation, false);
		return 0;
	}
}

static void combine(struct evaluation *evaluation, unsigned opcode)
{
	struct operand right = pop_integer(evaluation);
	struct operand left = pop_integer(evaluation);
	bool is_comparison = opcode >= DW_OP_eq && opcode <= DW_OP_ne;
	bool is_shift = opcode >= DW_OP_shl && opcode <= DW_OP_shra;
	struct operand result = { combine_bits(evaluation, opcode, left, right),
				  is_comparison ? GENERIC_TYPE : left.type, left.absence ?: right.absence };

	if (!result.absence && (((opcode == DW_OP_div || opcode == DW_OP_mod) && !right.bits) ||
				(!is_shift && size_of(evaluation, left.type) != size_of(evaluation, right.type))))
		result.absence = NOT_COMPUTED;
	push_operand(evaluation, result);
}

static struct operand read_register(const struct evaluation *evaluation, uint64_t dwarf_number)
{
	const struct architecture *architecture = evaluation->architecture;
	const struct evaluator *evaluator = evaluation->evaluator;
	const struct vector_registers *vectors = evaluator->vectors;
	unsigned number = register_of_dwarf_number(architecture, dwarf_number);
	struct operand operand = { evaluator->registers->pc };

	/* The rule of x86's PLT reads the instruction pointer, which is register 16, or 8 on i386. */
	if (architecture->link_register == REGISTER_NONE && dwarf_number == 2ULL * architecture->address_size)
		return operand;
	if (vectors && dwarf_number - vectors->first_dwarf_number < vectors->count)
		return (struct operand){ vectors->values[dwarf_number - vectors->first_dwarf_number] };
	if (!register_get(evaluator->machine, evaluator->registers, number, &operand.bits))
		operand.absence =
			number < REGISTER_COUNT && architecture->register_names[number] ? NOT_SAVED : IN_OTHER_REGISTER;
	return operand;
}

static void push_sum(struct evaluation *evaluation, struct operand base)
{
	base.bits += (uint64_t)cursor_sleb128(&evaluation->code);
	push_operand(evaluation, base);
}

static void push_memory(struct evaluation *evaluation, uint64_t size, uint64_t type)
{
	const struct machine *machine = evaluation->evaluator->machine;
	struct operand address = pop_integer(evaluation);
	struct operand operand = { .type = type, .absence = address.absence };

	/* clang reads a whole vector register that it has spilled, for the number in its low bytes. */
	if (type == GENERIC_TYPE && !evaluation->architecture->is_big_endian)
		size = min_u64(size, sizeof(operand.bits));
	if (!operand.absence && (!size || size > sizeof(operand.bits)))
		operand.absence = NOT_COMPUTED;
	if (!operand.absence && !evaluation->failure &&
	    !(machine->read && memory_integer(machine, address.bits, size, &operand.bits)))
		operand.absence = NOT_IN_MEMORY;
	push_operand(evaluation, operand);
}

static struct operand ask(struct evaluation *evaluation, enum frame_fact fact, struct cursor argument, uint64_t bits)
{
	const struct evaluator *evaluator = evaluation->evaluator;
	struct expression expression = { argument.next, cursor_left(&argument) };
	struct operand operand = { bits };

	require(evaluation, evaluator->ask && !evaluation->code.has_overrun);
	if (evaluator->ask && !evaluation->failure)
		operand.absence = evaluator->ask(evaluator->context, fact, expression, &operand.bits);
	return operand;
}

static void jump_if(struct evaluation *evaluation, struct operand condition)
{
	int64_t distance = cursor_signed(&evaluation->code, 2);

	evaluation->failure = evaluation->failure ?: condition.absence;
	if (condition.bits && !evaluation->code.has_overrun)
		evaluation->code = cursor_at(evaluation->whole,
					     (uint64_t)(evaluation->code.next - evaluation->whole.next + distance));
}

/* Moves the top of the stack down, below the next `count` values. */
static void rotate(struct evaluation *evaluation, unsigned count)
{
	struct operand top = peek(evaluation, 0);

	peek(evaluation, count);
	if (evaluation->failure)
		return;

	struct operand *lowest = &evaluation->stack[evaluation->depth - 1 - count];

	memmove(lowest + 1, lowest, count * sizeof(*lowest));
	*lowest = top;
}

static void change_top(struct evaluation *evaluation, unsigned opcode)
{
	struct operand top = pop_integer(evaluation);

	if (opcode == DW_OP_plus_uconst)
		top.bits += cursor_uleb128(&evaluation->code);
	else if (opcode == DW_OP_not)
		top.bits = ~top.bits;
	else if (opcode == DW_OP_neg || (is_signed(top) && as_signed(evaluation, top) < 0))
		top.bits = -top.bits;
	push_operand(evaluation, top);
}

/* The operations that need nothing of the frame. */
static void compute(struct evaluation *evaluation, unsigned opcode)
{
	struct cursor *code = &evaluation->code;

	switch (opcode) {
	case DW_OP_nop:
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		push(evaluation, opcode - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_const8s: {
		unsigned size = opcode < DW_OP_const2u   ? 1
				: opcode < DW_OP_const4u ? 2
				: opcode < DW_OP_const8u ? 4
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
	case DW_OP_over:
	case DW_OP_pick:
		push_operand(evaluation,
			     peek(evaluation, opcode == DW_OP_pick ? cursor_byte(code) : opcode == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(evaluation);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		rotate(evaluation, opcode == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_neg:
	case DW_OP_not:
	case DW_OP_abs:
	case DW_OP_plus_uconst:
		change_top(evaluation, opcode);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		jump_if(evaluation, opcode == DW_OP_skip ? (struct operand){ 1 } : pop_integer(evaluation));
		break;
	default:
		combine(evaluation, opcode);
	}
}

/* A number of the generic type is extended as unsigned. */
static void convert(struct evaluation *evaluation, uint64_t type)
{
	struct operand operand = pop_integer(evaluation);

	if (kind_of(operand.type) == OPERAND_SIGNED)
		operand.bits = (uint64_t)as_signed(evaluation, operand);
	if (kind_of(type) == OPERAND_FLOAT && !operand.absence)
		operand.absence = NOT_COMPUTED;
	operand.type = type;
	push_operand(evaluation, operand);
}

static void operate_with_type(struct evaluation *evaluation, unsigned opcode)
{
	struct cursor *code = &evaluation->code;
	struct operand operand = { 0 };
	uint64_t size = opcode == DW_OP_deref_type ? cursor_byte(code) : 0;

	if (opcode == DW_OP_regval_type)
		operand = read_register(evaluation, cursor_uleb128(code));
	else if (opcode == DW_OP_reinterpret)
		operand = pop(evaluation);

	uint64_t type = cursor_uleb128(code);

	if (opcode == DW_OP_convert) {
		convert(evaluation, type);
	} else if (opcode == DW_OP_deref_type) {
		push_memory(evaluation, size, type);
	} else {
		if (opcode == DW_OP_const_type) {
			struct cursor constant = cursor_part(code, size = cursor_byte(code));

			operand.bits = cursor_unsigned(&constant, (unsigned)min_u64(size, sizeof(operand.bits)));
		} else if (size_of(evaluation, type) > size_of(evaluation, operand.type) && !operand.absence) {
			operand.absence = NOT_COMPUTED;
		}
		operand.type = type;
		push_operand(evaluation, operand);
	}
}

static void set_piece(struct evaluation *evaluation, enum piece_kind kind, struct operand operand)
{
	evaluation->piece = (struct piece){ .kind = operand.absence ? PIECE_ABSENT : kind,
					    .absence = operand.absence,
					    .number = operand.bits,
					    .available = size_of(evaluation, operand.type) };
	evaluation->has_piece = true;
}

/* The operations that say where a piece is, if that is not in memory. False for any other. */
static bool locate(struct evaluation *evaluation, unsigned opcode)
{
	struct cursor *code = &evaluation->code;
	uint64_t number;

	switch (opcode) {
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		number = opcode == DW_OP_regx ? cursor_uleb128(code) : opcode - DW_OP_reg0;
		set_piece(evaluation, PIECE_REGISTER, read_register(evaluation, number));
		evaluation->piece.register_number = register_of_dwarf_number(evaluation->architecture, number);
		return true;
	case DW_OP_stack_value:
		set_piece(evaluation, PIECE_NUMBER, pop(evaluation));
		return true;
	case DW_OP_implicit_value:
		set_piece(evaluation, PIECE_BYTES, (struct operand){ 0 });
		evaluation->piece.available = cursor_uleb128(code);
		evaluation->piece.bytes = cursor_bytes(code, evaluation->piece.available);
		return true;
	case DW_OP_implicit_pointer: /* to what has no address */
	case DW_OP_GNU_uninit:
		set_piece(evaluation, PIECE_ABSENT, (struct operand){ .absence = OPTIMIZED_OUT });
		return true;
	default:
		return false;
	}
}

static void operate(struct evaluation *evaluation, unsigned opcode)
{
	static const struct cursor nothing;
	struct cursor *code = &evaluation->code;
	struct cursor operation = { code->next - 1 };
	unsigned address_size = evaluation->architecture->address_size;

	switch (opcode) {
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		push_sum(evaluation, read_register(evaluation, opcode == DW_OP_bregx ? cursor_uleb128(code)
										     : opcode - DW_OP_breg0));
		break;
	case DW_OP_fbreg:
		push_sum(evaluation, ask(evaluation, FRAME_BASE, nothing, 0));
		break;
	case DW_OP_call_frame_cfa:
		push_operand(evaluation, ask(evaluation, FRAME_CFA, nothing, 0));
		break;
	case DW_OP_addr:
		push_operand(evaluation, ask(evaluation, FRAME_ADDRESS, nothing, cursor_unsigned(code, address_size)));
		break;
	case DW_OP_entry_value:
		push_operand(evaluation,
			     ask(evaluation, FRAME_ENTRY_VALUE, cursor_part(code, cursor_uleb128(code)), 0));
		break;
	case DW_OP_GNU_parameter_ref:
		cursor_uleb128(code);
		operation.end = code->next;
		push_operand(evaluation, ask(evaluation, FRAME_ENTRY_VALUE, operation, 0));
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push_memory(evaluation, opcode == DW_OP_deref ? address_size : cursor_byte(code), GENERIC_TYPE);
		break;
	case DW_OP_const_type ... DW_OP_deref_type:
	case DW_OP_convert:
	case DW_OP_reinterpret:
		operate_with_type(evaluation, opcode);
		break;
	default:
		compute(evaluation, opcode);
	}
}

/* A piece of which nothing was said is optimized out. */
static void end_piece(struct evaluation *evaluation, uint64_t bit_size, uint64_t bit_offset, struct place *place)
{
	if (!evaluation->has_piece)
		set_piece(evaluation, PIECE_MEMORY,
			  evaluation->depth ? pop_integer(evaluation) : (struct operand){ .absence = OPTIMIZED_OUT });
	evaluation->piece.bit_size = bit_size;
	evaluation->piece.bit_offset = bit_offset;
	evaluation->has_piece = false;
	evaluation->depth = 0;
	require(evaluation, bit_size <= UINT32_MAX && bit_offset <= UINT32_MAX);
	/* Those past the limit read as optimized out. */
	if (place->count < MAX_PIECES)
		place->pieces[place->count++] = evaluation->piece;
}

/* `first` is NULL, or is on the stack from the start. */
static void evaluate(const struct evaluator *evaluator, struct expression expression, const uint64_t *first,
		     struct place *place)
{
	struct cursor whole = memory_cursor(evaluator->machine, expression.bytes, expression.size);
	struct evaluation evaluation = { evaluator, evaluator->machine->architecture, whole, whole };
	struct cursor *code = &evaluation.code;

	place->count = 0;
	if (first)
		push(&evaluation, *first);
	for (unsigned count = 0; count < MAX_OPERATIONS && cursor_left(code) && !evaluation.failure; count++) {
		unsigned opcode = cursor_byte(code);

		if (opcode == DW_OP_piece || opcode == DW_OP_bit_piece) {
			uint64_t bit_size =
				min_u64(cursor_uleb128(code), UINT64_MAX / 8) * (opcode == DW_OP_piece ? 8 : 1);

			require(&evaluation, bit_size);
			end_piece(&evaluation, bit_size, opcode == DW_OP_piece ? 0 : cursor_uleb128(code), place);
		} else {
			require(&evaluation, !evaluation.has_piece || opcode == DW_OP_GNU_uninit);
			if (!locate(&evaluation, opcode))
				operate(&evaluation, opcode);
		}
	}
	require(&evaluation, !code->has_overrun && !cursor_left(code) &&
				     !(place->count && (evaluation.has_piece || evaluation.depth)));
	if (!place->count)
		end_piece(&evaluation, 0, 0, place);
	if (evaluation.failure)
		place_set_absent(place, evaluation.failure);
}

void evaluate_place(const struct evaluator *evaluator, struct expression expression, struct place *place)
{
	evaluate(evaluator, expression, NULL, place);
}

static enum absence number_of(const struct place *place, uint64_t *value)
{
	*value = place->pieces->number;
	return place->pieces->absence
		       ?: place->pieces->bit_size || place->pieces->kind == PIECE_BYTES ? NOT_COMPUTED
											: PRESENT;
}

enum absence evaluate_number(const struct evaluator *evaluator, struct expression expression, uint64_t *value)
{
	struct place place;

	evaluate(evaluator, expression, NULL, &place);
	return number_of(&place, value);
}

bool evaluate_expression(const struct machine *machine, const struct symq_registers *registers,
			 const struct unwind_clause *clause, const uint64_t *cfa, uint64_t *value)
{
	struct place place;

	evaluate(&(struct evaluator){ machine, registers },
		 (struct expression){ clause->expression, clause->expression_size }, cfa, &place);

	enum absence absence = number_of(&place, value);

	/* Reading the register or the memory has set the error. */
	if (absence == NOT_SAVED || absence == IN_OTHER_REGISTER || absence == NOT_IN_MEMORY)
		return false;
	return (!absence && place.pieces->kind == PIECE_MEMORY) ||
	       fail("its unwind rule has an expression that cannot be evaluated");
}
