#include "query/lib/saved_registers.h"

#include <inttypes.h>

#include "common/error.h"

#define PC UNWIND_PC
#define SKIP REGISTER_NONE
#define EIGHT_FROM(first)                                                                                              \
	(first), (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5, (first) + 6, (first) + 7
#define ALL_32 EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)

#define MAX_SAVED_WORDS 48
#define ORDER(...)                                                                                                     \
	{                                                                                                              \
		sizeof((uint8_t[]){ __VA_ARGS__ }),                                                                    \
		{                                                                                                      \
			__VA_ARGS__                                                                                    \
		}                                                                                                      \
	}

/* Which register each word holds. */
struct order {
	uint8_t count;
	uint8_t registers[MAX_SAVED_WORDS];
};

#define PPC64_ORDER ORDER(ALL_32, PC, SKIP, SKIP, SKIP, REGISTER_EXTRA)
#define RISCV_ORDER ORDER(PC, 1, 2, 3, 4, 5, 6, 7, EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24))
#define S390X_GENERAL SKIP, PC, EIGHT_FROM(0), EIGHT_FROM(8)
/* The control word, then f0 to f15, whose DWARF numbers are shuffled. */
#define S390X_FLOATING SKIP, 16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31

static const struct order thread_orders[ARCH_COUNT] = {
	[ARCH_X86_64] = ORDER(15, 14, 13, 12, 6, 3, 11, 10, 9, 8, 0, 2, 1, 4, 5, SKIP, PC, SKIP, SKIP, 7),
	[ARCH_I386] = ORDER(3, 1, 2, 6, 7, 5, 0, SKIP, SKIP, SKIP, SKIP, SKIP, PC, SKIP, SKIP, 4),
	[ARCH_AARCH64] = ORDER(ALL_32, PC),
	[ARCH_ARM] = ORDER(EIGHT_FROM(0), 8, 9, 10, 11, 12, 13, 14, PC),
	[ARCH_PPC64LE] = PPC64_ORDER,
	[ARCH_PPC64] = PPC64_ORDER,
	[ARCH_S390X] = ORDER(S390X_GENERAL),
	[ARCH_RISCV64] = RISCV_ORDER,
	[ARCH_RISCV32] = RISCV_ORDER,
};

/* Where a signal frame differs from those. */
static const struct order signal_orders[ARCH_COUNT] = {
	[ARCH_X86_64] = ORDER(EIGHT_FROM(8), 5, 4, 6, 3, 1, 0, 2, 7, PC),
	[ARCH_I386] = ORDER(SKIP, SKIP, SKIP, SKIP, 7, 6, 5, 4, 3, 2, 1, 0, SKIP, SKIP, PC),
	[ARCH_S390X] = ORDER(S390X_GENERAL, SKIP, SKIP, SKIP, SKIP, SKIP, SKIP, SKIP, SKIP, S390X_FLOATING),
};

static bool load(const struct architecture *architecture, const struct order *order, struct cursor saved,
		 struct symq_registers *registers)
{
	if (cursor_left(&saved) / architecture->address_size < order->count)
		return false;
	for (unsigned i = 0; i < order->count; i++) {
		uint64_t value = cursor_unsigned(&saved, architecture->address_size);

		if (order->registers[i] == PC)
			registers->pc = value;
		else if (order->registers[i] != SKIP)
			register_set(registers, order->registers[i], value);
	}
	return true;
}

bool load_thread_registers(const struct architecture *architecture, struct cursor saved,
			   struct symq_registers *registers)
{
	*registers = (struct symq_registers){ 0 };
	return load(architecture, &thread_orders[architecture->id], saved, registers);
}

void load_floating_registers(const struct architecture *architecture, struct cursor saved,
			     struct symq_registers *registers)
{
	static const struct order s390x = ORDER(S390X_FLOATING);

	if (architecture->id == ARCH_S390X)
		load(architecture, &s390x, saved, registers);
}

bool load_signal_registers(const struct machine *machine, uint64_t address, struct symq_registers *registers)
{
	const struct architecture *architecture = machine->architecture;
	const struct order *order = &signal_orders[architecture->id];
	uint8_t bytes[MAX_SAVED_WORDS * sizeof(uint64_t)];

	if (!order->count)
		order = &thread_orders[architecture->id];
	size_t size = (size_t)order->count * architecture->address_size;

	if (!memory_read(machine, address, bytes, size))
		return fail("the signal frame at 0x%" PRIx64 " cannot be read", address);
	/* A signal does not change aarch64's vector length, which only the thread's own registers tell. */
	registers->known &= 1ULL << REGISTER_EXTRA;
	registers->flags = 0;
	return load(architecture, order, cursor_over(bytes, size, architecture->is_big_endian), registers);
}
