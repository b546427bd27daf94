#include "query/crash/report_kind.h"

const char *report_kind_name(enum report_kind kind)
{
	static const char *const names[] = {
		[REPORT_TRACE] = "trace",
		[REPORT_OOPS] = "oops",
		[REPORT_PANIC] = "panic",
		[REPORT_WARNING] = "warning",
		[REPORT_HUNG_TASK] = "hung_task",
		[REPORT_RCU_STALL] = "rcu_stall",
		[REPORT_SOFT_LOCKUP] = "soft_lockup",
		[REPORT_HARD_LOCKUP] = "hard_lockup",
		[REPORT_WORKQUEUE_LOCKUP] = "workqueue_lockup",
		[REPORT_OUT_OF_MEMORY] = "out_of_memory",
		[REPORT_LOCKING] = "locking",
		[REPORT_CORRUPTION] = "corruption",
		[REPORT_HARDWARE] = "hardware",
		[REPORT_SANITIZER] = "sanitizer",
		[REPORT_SIGNAL] = "signal",
		[REPORT_KILLED] = "killed",
		[REPORT_ASSERTION] = "assertion",
		[REPORT_LANGUAGE_PANIC] = "language_panic",
		[REPORT_TASK_DUMP] = "task_dump",
	};

	return names[kind];
}
