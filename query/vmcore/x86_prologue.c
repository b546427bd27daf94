/*
 * ORC leaves out __crash_kexec(), where kdump saves the registers of every crash. A vmlinux has CFI for it, but a boot
 * image and a dump do not, so its rule is made from its first instructions.
 */
#include "query/vmcore/frames.h"

#define WORD 8
#define LONGEST_PROLOGUE 64
#define CALL_SIZE 5
#define MAX_PUSHES 6

enum {
	OPCODE_XOR = 0x31,
	OPCODE_PUSH = 0x50,
	OPCODE_ARITHMETIC_32 = 0x81,
	OPCODE_MOVE = 0x89,
	OPCODE_MOVE_CONSTANT = 0xb8,
	OPCODE_CALL = 0xe8,
	MODRM_SUBTRACT_FROM_RSP = 0xec
};

/* The function pushes registers and then makes room. False at any instruction that might do something else. */
static bool read_prologue(struct cursor code, struct unwind_rule *rule)
{
	static const uint8_t dwarf_numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	int32_t depth = WORD;

	if (memcmp(code.next, "\xf3\x0f\x1e\xfa", 4) == 0 || memcmp(code.next, "\x66\x0f\x1f\x00", 4) == 0 ||
	    memcmp(code.next, "\x0f\x1f\x40\xd6", 4) == 0)
		cursor_bytes(&code, 4); /* endbr64, or what the kernel has sealed it with */
	if (*code.next == OPCODE_CALL || memcmp(code.next, "\x0f\x1f\x44\0\0", CALL_SIZE) == 0)
		cursor_bytes(&code, CALL_SIZE); /* ftrace's */
	rule_at_entry(&architectures[ARCH_X86_64], rule);
	for (unsigned pushes = 0; pushes <= MAX_PUSHES;) {
		unsigned rex = cursor_left(&code) && *code.next >> 4 == 4 ? cursor_byte(&code) : 0;
		unsigned opcode = cursor_byte(&code);

		if ((opcode & ~7U) == OPCODE_PUSH) {
			pushes++;
			depth += WORD;
			rule_add_sum(rule, dwarf_numbers[(rex & 1) << 3 | (opcode & 7)], CLAUSE_AT_SUM, UNWIND_CFA,
				     -depth);
		} else if ((opcode & ~7U) == OPCODE_MOVE_CONSTANT) {
			cursor_bytes(&code, rex & 8 ? 8 : 4);
		} else if (opcode == OPCODE_ARITHMETIC_32 && cursor_byte(&code) == MODRM_SUBTRACT_FROM_RSP) {
			rule->clauses[0].offset = depth + (uint16_t)cursor_unsigned(&code, 4);
			return true;
		} else if ((opcode != OPCODE_MOVE && opcode != OPCODE_XOR) || cursor_byte(&code) >> 6 != 3) {
			return false;
		}
	}
	return false;
}

/* The result counts only if it returns to a call of this very function. */
bool leave_crash_kexec(const struct kernel *kernel, struct symq_registers *registers)
{
	struct symq_registers caller = *registers;
	struct unwind_rule rule = { 0 };
	uint8_t code[LONGEST_PROLOGUE];
	uint64_t start;

	if (!is_in_function(kernel, frame_address(registers), ANY_OF("__crash_kexec")) ||
	    !kernel_symbol(kernel, "__crash_kexec", &start) ||
	    !memory_read(kernel->memory, start, code, sizeof(code)) ||
	    !read_prologue(cursor_over(code, sizeof(code), false), &rule) ||
	    unwind_by_rule(kernel->memory, &rule, &caller) != STEP_DONE ||
	    !memory_read(kernel->memory, caller.pc - CALL_SIZE, code, CALL_SIZE) || *code != OPCODE_CALL ||
	    caller.pc + sign_extend(load_le32(code + 1), 32) != start)
		return false;
	*registers = caller;
	return true;
}
