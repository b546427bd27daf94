/* Decoded here, since capstone 4 lacks the atomic instructions. */
#include "common/bytes.h"
#include "query/cause/step.h"
#include "query/lib/unwind.h"

/* The same number means zero in most places, and the stack pointer as a base. */
#define ZERO 31

static unsigned field(uint32_t word, unsigned lowest, unsigned width)
{
	return word >> lowest & ((1U << width) - 1);
}

static uint8_t register_at(uint32_t word, unsigned lowest)
{
	return field(word, lowest, 5) == ZERO ? REGISTER_NONE : (uint8_t)field(word, lowest, 5);
}

/* `option` is that of an extended register. An unsigned half is taken for a signed one, which it mostly equals. */
static void take_index(uint32_t word, unsigned option, unsigned shift, struct sum *sum)
{
	sum->index = register_at(word, 16);
	sum->index_bits = (option & 3) == 3 ? 64 : 32;
	sum->scale = option & 2 ? 1ULL << shift : 0;
}

static void take_access(uint32_t word, unsigned shift, bool is_load, struct step *step)
{
	bool is_vector = field(word, 26, 1);

	step->sum.base = (uint8_t)field(word, 5, 5);
	step->access_size = 1U << shift;
	step->is_store = !is_load;
	step->results[0] = is_load && !is_vector ? register_at(word, 0) : REGISTER_NONE;
	step->written = register_bit(step->results[0]);
	step->kind = step->results[0] != REGISTER_NONE && shift == 3 ? STEP_LOAD : STEP_OTHER;
}

/* Mode 1 adds the offset to the base afterwards, and mode 3 before. */
static void take_offset(unsigned mode, uint64_t offset, struct step *step)
{
	step->sum.displacement = mode == 1 ? 0 : offset;
	if (!(mode & 1))
		return;
	step->written |= register_bit(step->sum.base);
	step->advanced = step->sum.base;
	step->advance = offset;
}

static void take_single(uint32_t word, struct step *step)
{
	bool is_vector = field(word, 26, 1);
	unsigned operation = field(word, 22, 2);
	unsigned shift = is_vector && operation & 2 ? 4 : field(word, 30, 2);
	bool is_atomic = (word & 0x01200c00) == 0x00200000;

	if (!is_vector && !is_atomic && shift == 3 && operation == 2) /* prfm */
		return;
	take_access(word, shift, is_atomic || (is_vector ? operation & 1 : operation), step);
	if (field(word, 24, 1)) {
		step->sum.displacement = (uint64_t)field(word, 10, 12) << shift;
	} else if (!field(word, 21, 1)) {
		take_offset(field(word, 10, 2), sign_extend(word >> 12, 9), step);
	} else if (is_atomic) {
		step->is_store = field(word, 12, 4) != 12; /* ldapr */
	} else if (field(word, 10, 2) == 2) {
		take_index(word, field(word, 13, 3), field(word, 12, 1) ? shift : 0, &step->sum);
	} else { /* with pointer authentication */
		*step = empty_step(step->address, step->size);
		step->written = register_bit(register_at(word, 0)) | register_bit(register_at(word, 5));
	}
}

static void take_pair(uint32_t word, struct step *step)
{
	bool is_vector = field(word, 26, 1);
	unsigned shift = 2 + (is_vector ? field(word, 30, 2) : field(word, 31, 1));

	take_access(word, shift, field(word, 22, 1), step);
	take_offset(field(word, 23, 2), sign_extend(word >> 15, 7) << shift, step);
	step->is_pair = true;
	step->results[1] = !step->is_store && !is_vector ? register_at(word, 10) : REGISTER_NONE;
	step->written |= register_bit(step->results[1]);
}

/* Exclusive and ordered accesses, and compare and swap. */
static void take_exclusive(uint32_t word, struct step *step)
{
	bool is_plain = !field(word, 21, 1);

	take_access(word, field(word, 30, 2), is_plain && field(word, 22, 1), step);
	step->written |= register_bit(register_at(word, 16));
	if (!is_plain)
		step->written |= register_bit(register_at(word, 0)) | register_bit(register_at(word, 10));
}

/* False for other arithmetic. */
static bool take_sum(uint32_t word, struct step *step)
{
	struct sum *sum = &step->sum;

	step->results[0] = register_at(word, 0);
	if ((word & 0xbf800000) == 0x91000000) { /* add, sub */
		uint64_t amount = (uint64_t)field(word, 10, 12) << 12 * field(word, 22, 1);

		step->results[0] = (uint8_t)field(word, 0, 5);
		sum->base = (uint8_t)field(word, 5, 5);
		sum->displacement = field(word, 30, 1) ? -amount : amount;
		step->advanced = sum->base == step->results[0] ? sum->base : REGISTER_NONE;
		step->advance = sum->displacement;
	} else if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
		sum->base = register_at(word, 16);
	} else if ((word & 0xffe00000) == 0x8b000000) { /* add, shifted */
		sum->base = register_at(word, 5);
		take_index(word, 3, field(word, 10, 6), sum);
	} else if ((word & 0xffe00000) == 0x8b200000) { /* add, extended */
		sum->base = (uint8_t)field(word, 5, 5);
		take_index(word, field(word, 13, 3), field(word, 10, 3), sum);
	} else if ((word & 0xff408000) == 0x9b000000) { /* madd, smaddl, umaddl */
		sum->base = register_at(word, 10);
		sum->index = register_at(word, 5);
	} else if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
		uint64_t distance = sign_extend(field(word, 5, 19) << 2 | field(word, 29, 2), 21);

		sum->is_relative = true;
		sum->displacement =
			word >> 31 ? (step->address & ~0xfffULL) + (distance << 12) : step->address + distance;
	}
	step->written = register_bit(step->results[0]);
	return sum->base != REGISTER_NONE || sum->is_relative;
}

static void take_flow(uint32_t word, struct step *step)
{
	const struct architecture *architecture = &architectures[ARCH_AARCH64];

	step->has_target = true;
	step->kind = STEP_BRANCH;
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		step->kind = word >> 31 ? STEP_CALL : STEP_JUMP;
		step->target = step->address + 4 * sign_extend(word, 26);
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) { /* b.cond, cbz */
		step->target = step->address + 4 * sign_extend(word >> 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
		step->target = step->address + 4 * sign_extend(word >> 5, 14);
	} else if ((word & 0xfe000000) == 0xd6000000) { /* br, blr, ret */
		step->has_target = false;
		step->kind = field(word, 21, 3) == 1 ? STEP_CALL : STEP_JUMP;
		step->sum.base = field(word, 21, 3) < 2 ? register_at(word, 5) : REGISTER_NONE;
	} else { /* of the system */
		step->has_target = false;
		step->kind = STEP_OTHER;
		step->written = register_bit(register_at(word, 0)) | (field(word, 24, 8) == 0xd4);
	}
	if (step->kind == STEP_CALL)
		step->written = ~architecture->callee_saved & ~register_bit(architecture->stack_pointer);
}

void decode_aarch64_steps(const uint8_t *bytes, size_t size, uint64_t address, step_list *steps)
{
	for (size_t at = 0; at + 4 <= size; at += 4) {
		uint32_t word = load_le32(bytes + at);
		struct step step = empty_step(address + at, 4);

		if ((word & 0x3a000000) == 0x38000000)
			take_single(word, &step);
		else if ((word & 0x3a000000) == 0x28000000)
			take_pair(word, &step);
		else if ((word & 0x3f000000) == 0x08000000)
			take_exclusive(word, &step);
		else if ((word & 0x0a000000) == 0x08000000) /* any other access may write its base back */
			step.written = register_bit(register_at(word, 0)) | register_bit(register_at(word, 5));
		else if ((word & 0x1c000000) == 0x14000000)
			take_flow(word, &step);
		else if (take_sum(word, &step))
			step.kind = STEP_SUM;
		vector_push(steps, step);
	}
}
