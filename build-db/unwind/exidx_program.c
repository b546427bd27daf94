/* The unwinding instructions of ARM's exception-handling ABI. Each undoes one step of a prologue. */
#include "build-db/unwind/arm_frame.h"

#define IS_COMPACT (1U << 31)
#define MAX_EXTRA_WORDS 255
#define MAX_FRAME_SIZE (1 << 28)
#define FINISH 0xb0

static void pop(struct arm_frame *frame, uint32_t registers)
{
	frame->saved |= registers;
	for (; registers; registers &= registers - 1, frame->size += 4)
		frame->slots[__builtin_ctz(registers)] = frame->size;
}

/* How many bytes of floating-point or vector registers an instruction pops; 0 if it is none of those. */
static unsigned coprocessor_bytes(unsigned opcode, struct cursor *program)
{
	if (opcode == 0xb3)
		return 8 * (cursor_byte(program) & 15U) + 12;
	if (opcode == 0xc6 || opcode == 0xc8 || opcode == 0xc9)
		return 8 * (cursor_byte(program) & 15U) + 8;
	if (opcode == 0xc7)
		return 4 * (unsigned)__builtin_popcount(cursor_byte(program) & 15U);
	if (opcode >> 3 == 0xb8 >> 3)
		return 8 * (opcode & 7) + 12;
	return opcode >> 3 == 0xc0 >> 3 || opcode >> 3 == 0xd0 >> 3 ? 8 * (opcode & 7) + 8 : 0;
}

static bool run_instruction(unsigned opcode, struct cursor *program, struct arm_frame *frame)
{
	/* What follows a popped stack pointer would lie relative to that. */
	if (frame->saved >> ARM_SP & 1)
		return false;
	if (opcode < 0x80) {
		frame->size += (int32_t)(4 * (opcode & 0x3f) + 4) * (opcode & 0x40 ? -1 : 1);
	} else if (opcode < 0x90) {
		uint32_t registers = ((opcode & 15) << 8 | cursor_byte(program)) << 4;

		pop(frame, registers);
		return registers;
	} else if (opcode < 0xa0) {
		/* The new base must still have the callee's value, and no slot may count from the old one. */
		bool is_possible = !frame->saved && (opcode & 15) != ARM_SP && (opcode & 15) != ARM_PC;

		*frame = (struct arm_frame){ .base = opcode & 15 };
		return is_possible;
	} else if (opcode < 0xb0) {
		pop(frame, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << ARM_LR : 0));
	} else if (opcode == 0xb1) {
		uint32_t registers = cursor_byte(program);

		pop(frame, registers & 15);
		return registers && registers <= 15;
	} else if (opcode == 0xb2) {
		frame->size += 0x204 + 4 * (int32_t)min_u64(cursor_uleb128(program), MAX_FRAME_SIZE / 4);
	} else {
		unsigned size = coprocessor_bytes(opcode, program);

		frame->size += (int32_t)size;
		return size;
	}
	return true;
}

/* Instructions fill a word from its top. */
static size_t unpack_word(uint32_t word, unsigned count, uint8_t *bytes)
{
	for (unsigned i = 0; i < count; i++)
		bytes[i] = (uint8_t)(word >> 8 * (count - 1 - i));
	return count;
}

bool run_exidx_program(uint32_t word, struct cursor extab, struct arm_frame *frame)
{
	uint8_t bytes[4 * (MAX_EXTRA_WORDS + 1)];
	unsigned first_count = 3;
	unsigned extra_words = 0;

	if (!(word & IS_COMPACT))
		word = (uint32_t)cursor_unsigned(&extab, 4);
	if (!(word & IS_COMPACT)) {
		/* That was a language's personality routine. Those of gcc, clang and Rust keep the instructions so. */
		word = (uint32_t)cursor_unsigned(&extab, 4);
		extra_words = word >> 24;
	} else if (word >> 24 == 0x81 || word >> 24 == 0x82) {
		first_count = 2;
		extra_words = word >> 16 & 0xff;
	} else if (word >> 24 != 0x80) {
		return false;
	}

	size_t size = unpack_word(word, first_count, bytes);

	while (extra_words--)
		size += unpack_word((uint32_t)cursor_unsigned(&extab, 4), 4, bytes + size);

	struct cursor program = cursor_over(bytes, size, false);

	*frame = (struct arm_frame){ .base = ARM_SP };
	for (unsigned opcode; cursor_left(&program) && (opcode = cursor_byte(&program)) != FINISH;)
		if (!run_instruction(opcode, &program, frame) || frame->size > MAX_FRAME_SIZE)
			return false;
	return !extab.has_overrun && !program.has_overrun;
}
