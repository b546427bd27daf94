/* The orders in which Linux saves a thread's registers. */
#pragma once

#include "common/cursor.h"
#include "query/lib/unwind.h"

/* From a `pr_reg`, as in NT_PRSTATUS. False if it is too short. */
bool load_thread_registers(const struct architecture *architecture, struct cursor saved,
			   struct symq_registers *registers);
/* Adds those of NT_FPREGSET that unwinding needs. */
void load_floating_registers(const struct architecture *architecture, struct cursor saved,
			     struct symq_registers *registers);
/* From the registers of a `struct sigcontext` in memory. */
bool load_signal_registers(const struct machine *machine, uint64_t address, struct symq_registers *registers);
