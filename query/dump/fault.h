/* What a dump tells of the instruction that faulted. */
#pragma once

#include "query/crash/crash.h"
#include "query/lib/unwind.h"

/* Gives the crash the registers that are known, by their names. */
void add_fault_registers(const struct architecture *architecture, const struct symq_registers *registers,
			 struct crash *crash);
/* Gives the crash the code around `pc`, as far as the dump has it. */
void add_faulting_code(const struct machine *machine, uint64_t pc, struct crash *crash);
