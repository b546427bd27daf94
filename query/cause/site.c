#include "query/cause/site.h"

#define MAX_DISTANCE (1ULL << 24)
/* No expression but the register plus a constant comes near this. */
#define MARK 0x5a17c3e900000000ULL

struct question {
	const struct fault *fault;
	uint64_t key;
	const struct symq_registers *registers;
	struct expression frame_base;
};

static enum absence answer_question(void *context, enum frame_fact fact, struct expression operand, uint64_t *value)
{
	struct question inner = *(const struct question *)context;
	struct expression frame_base = inner.frame_base;

	(void)operand;
	inner.frame_base.size = 0;
	if (fact == FRAME_BASE)
		return evaluate_number(
			&(struct evaluator){ &inner.fault->scene->machine, inner.registers, answer_question, &inner },
			frame_base, value);
	*value = fact == FRAME_CFA
			 ? cfa_by_rule(inner.fault->index, inner.key, inner.fault->architecture, inner.registers)
			 : 0;
	return *value ? PRESENT : NOT_SAVED;
}

void place_by_registers(const struct fault *fault, uint64_t key, const struct variables *variables,
			const struct variable *variable, const struct symq_registers *registers, struct place *place)
{
	struct question question = { fault, key, registers, variables->frame_base };

	evaluate_place(&(struct evaluator){ &fault->scene->machine, registers, answer_question, &question },
		       variable->place, place);
}

void find_tenants(const struct fault *fault, uint64_t key, unsigned number, struct site *site)
{
	struct symq_registers marked = { 0 };
	struct place place;

	if (!fault->answer || !fault->function.index || !variables_at(&fault->function, key, &site->variables))
		return;
	register_set(&marked, number, MARK);
	for (size_t i = site->variables.list.count; i--;) {
		const struct variable *variable = &site->variables.list.items[i];
		uint64_t bits = 0;

		place_by_registers(fault, key, &site->variables, variable, &marked, &place);
		for (const struct piece *piece = place.pieces; piece < place.pieces + place.count;
		     bits += piece++->bit_size)
			if (*variable->name && piece->kind != PIECE_ABSENT && piece->kind != PIECE_BYTES &&
			    piece->number - MARK + MAX_DISTANCE < 2 * MAX_DISTANCE &&
			    (piece->kind != PIECE_MEMORY || place.count == 1))
				vector_push(&site->tenants, (struct tenant){ variable, bits / 8, piece->number - MARK,
									     piece->kind == PIECE_MEMORY });
	}
}
