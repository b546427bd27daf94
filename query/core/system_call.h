/* The arguments of the system call in which a thread was stopped. */
#pragma once

#include "common/arch.h"
#include "query/crash/frame_state.h"

/* `number` counts from 0 to 2. The first may have given way to the result, unless the call is to be restarted. */
static inline uint64_t system_call_argument(const struct architecture *architecture, const struct frame_state *state,
					    unsigned number)
{
	static const uint8_t registers[ARCH_COUNT][3] = {
		[ARCH_X86_64] = { 5, 4, 1 }, [ARCH_I386] = { 3, 1, 2 },       [ARCH_AARCH64] = { 0, 1, 2 },
		[ARCH_ARM] = { 0, 1, 2 },    [ARCH_PPC64LE] = { 3, 4, 5 },    [ARCH_PPC64] = { 3, 4, 5 },
		[ARCH_S390X] = { 2, 3, 4 },  [ARCH_RISCV64] = { 10, 11, 12 }, [ARCH_RISCV32] = { 10, 11, 12 },
	};

	return frame_registers(state).values[registers[architecture->id][number]];
}
