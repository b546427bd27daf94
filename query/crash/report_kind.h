/* What sort of trouble a crash reports. query/parse/report_forms.c has the lines by which a log tells each. */
#pragma once

enum report_kind {
	REPORT_TRACE, /* a stack that nothing explains */
	REPORT_OOPS,  /* a fault or a BUG() in the kernel */
	REPORT_PANIC, /* the kernel's, where no other report caused it */
	REPORT_WARNING,
	REPORT_HUNG_TASK,
	REPORT_RCU_STALL,
	REPORT_SOFT_LOCKUP,
	REPORT_HARD_LOCKUP,
	REPORT_WORKQUEUE_LOCKUP,
	REPORT_OUT_OF_MEMORY,
	REPORT_LOCKING,    /* lockdep, lock debugging, and sleeping where that is forbidden */
	REPORT_CORRUPTION, /* found by the kernel's checks of slabs and pages */
	REPORT_HARDWARE,   /* a machine check, an SError, an interrupt that no driver claims */
	REPORT_SANITIZER,  /* the kernel's or a program's; also valgrind and kmemleak */
	REPORT_SIGNAL,
	REPORT_KILLED,         /* by a signal that its stack did not cause: from a watchdog, a user or a timer */
	REPORT_ASSERTION,      /* a check of the program's own, or of a module's such as ZFS */
	REPORT_LANGUAGE_PANIC, /* Go's, Rust's, or an uncaught exception */
	REPORT_TASK_DUMP,      /* nothing has crashed */
};

/* As JSON gives it. */
const char *report_kind_name(enum report_kind kind);
