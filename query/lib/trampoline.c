/*
 * The code that a signal handler returns to. Several vDSOs, qemu-user's page and some C libraries have no unwind rule
 * for it, or one that leads nowhere.
 */
#include "query/lib/expression.h"
#include "query/lib/saved_registers.h"

#define MAX_TRAMPOLINE_SIZE 12

struct trampoline {
	enum architecture_id architecture;
	uint16_t registers_offset; /* from the stack pointer to the saved registers */
	uint8_t unit;              /* of `code`, in bytes */
	uint8_t count;             /* of units */
	uint32_t code[9];
	bool is_return_only; /* a thread that was stopped at such code is in the middle of another trampoline */
	const char *symbol;  /* in a C library or Go's runtime, whose code a core does not hold */
};

static const struct trampoline trampolines[] = {
	{ ARCH_X86_64, 40, 1, 9, { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 }, .symbol = "__restore_rt" },
	{ ARCH_X86_64, 40, .symbol = "runtime.sigreturn__sigaction.abi0" },
	{ ARCH_X86_64, 40, .symbol = "runtime.sigreturn.abi0" },
	/* A stripped Go program's table has no suffixes. */
	{ ARCH_X86_64, 40, .symbol = "runtime.sigreturn__sigaction" },
	{ ARCH_X86_64, 40, .symbol = "runtime.sigreturn" },
	{ ARCH_I386, 4, 1, 8, { 0x58, 0xb8, 0x77, 0, 0, 0, 0xcd, 0x80 }, .symbol = "__restore" },
	{ ARCH_I386, 160, 1, 7, { 0xb8, 0xad, 0, 0, 0, 0xcd, 0x80 }, .symbol = "__restore_rt" },
	{ ARCH_AARCH64, 312, 4, 2, { 0xd2801168, 0xd4000001 }, .symbol = "__restore_rt" },
	{ ARCH_ARM, 32, 4, 2, { 0xe3a07077, 0xef900077 }, .symbol = "__default_sa_restorer" },
	{ ARCH_ARM, 160, 4, 2, { 0xe3a070ad, 0xef9000ad }, .symbol = "__default_rt_sa_restorer" },
	{ ARCH_PPC64LE, 360, 4, 3, { 0x38210080, 0x380000ac, 0x44000002 } },
	{ ARCH_PPC64, 360, 4, 3, { 0x38210080, 0x380000ac, 0x44000002 } },
	/* qemu-user's */
	{ ARCH_PPC64LE, 376, 4, 2, { 0x380000ac, 0x44000002 }, true },
	{ ARCH_PPC64, 376, 4, 2, { 0x380000ac, 0x44000002 }, true },
	{ ARCH_S390X, 176, 2, 1, { 0x0a77 }, .symbol = "__restore" },
	{ ARCH_S390X, 336, 2, 1, { 0x0aad }, .symbol = "__restore_rt" },
	{ ARCH_RISCV64, 304, 4, 2, { 0x08b00893, 0x00000073 }, .symbol = "__restore_rt" },
	{ ARCH_RISCV32, 288, 4, 2, { 0x08b00893, 0x00000073 }, .symbol = "__restore_rt" },
};

static bool has_code(const struct machine *machine, uint64_t pc, const struct trampoline *trampoline)
{
	uint8_t bytes[MAX_TRAMPOLINE_SIZE];
	size_t size = (size_t)trampoline->unit * trampoline->count;
	struct cursor code = cursor_over(bytes, size, machine->architecture->is_big_endian);

	if (!size || !memory_read(machine, pc, bytes, size))
		return false;
	for (unsigned i = 0; i < trampoline->count; i++)
		if (cursor_unsigned(&code, trampoline->unit) != trampoline->code[i])
			return false;
	return true;
}

static enum step_result step_through(const struct machine *machine, const struct trampoline *trampoline,
				     struct symq_registers *registers)
{
	uint64_t stack;

	return register_get(machine, registers, machine->architecture->stack_pointer, &stack) &&
			       load_signal_registers(machine, stack + trampoline->registers_offset, registers)
		       ? STEP_DONE
		       : STEP_FAILED;
}

enum step_result unwind_signal_trampoline(const struct machine *machine, const char *symbol,
					  struct symq_registers *registers)
{
	bool is_return = registers->flags & SYMQ_PC_IS_RETURN;

	array_each (row, trampolines)
		if (row->architecture == machine->architecture->id && (is_return || !row->is_return_only) &&
		    ((symbol && row->symbol && equal(symbol, row->symbol)) || has_code(machine, registers->pc, row)))
			return step_through(machine, row, registers);
	return STEP_NO_RULE;
}

enum step_result unwind_signal_frame(const struct machine *machine, unsigned layout, struct symq_registers *registers)
{
	const struct architecture *architecture = machine->architecture;

	array_each (row, trampolines)
		if (row->architecture == architecture->id && row->count && !row->is_return_only && !layout--)
			return step_through(machine, row, registers);
	return STEP_NO_RULE;
}
