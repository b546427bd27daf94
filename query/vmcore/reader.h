/* What the makers of a vmcore's stacks share. */
#pragma once

#include "query/vmcore/frames.h"
#include "query/vmcore/processors.h"
#include "query/vmcore/vmcore.h"

struct crash_reader {
	const struct vmcore *vmcore;
	const struct kernel *kernel;
	struct kernel_walk walk;
	processor_list processors;
	struct crash *crash;
};

/* sleepers.c: adds the tasks that were on no processor. All of them, or else those that bear on a hang. */
void add_sleepers(struct crash_reader *reader, bool all_tasks);

static inline bool is_hang(enum report_kind kind)
{
	return kind == REPORT_HUNG_TASK || kind == REPORT_RCU_STALL || kind == REPORT_SOFT_LOCKUP ||
	       kind == REPORT_HARD_LOCKUP || kind == REPORT_WORKQUEUE_LOCKUP;
}

static inline void walk_task(struct crash_reader *reader, uint64_t task, struct symq_registers registers,
			     struct stack *stack)
{
	walk_kernel_stack(&reader->walk, task, registers, stack);
	if (!stack->is_complete && reader->vmcore->advice) {
		free(stack->note);
		stack->note = must_copy(reader->vmcore->advice);
	}
}
