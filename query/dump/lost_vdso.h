/* Signal frames in a core that lacks the vDSO, and so the trampoline's code. */
#pragma once

#include "query/dump/addresses.h"

/* The name of the IMAGE_MEMORY for a vDSO that was not dumped. */
#define LOST_VDSO "[vdso]"

/*
 * The vDSO calls nothing outside itself, so what returns to it from `callee` is a signal handler. STEP_NO_RULE unless
 * that is so, the core lacks the vDSO, and some layout of signal frame gives registers that make sense.
 */
enum step_result unwind_lost_trampoline(struct address_cache *cache, uint64_t callee, struct symq_registers *registers);
