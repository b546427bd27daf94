/* shape.h explains the notation, and docs/log-shapes.md lists the reports. */
#include "query/parse/report_forms.h"

#define LINES(...)                                                                                                     \
	(const struct dialect[])                                                                                       \
	{                                                                                                              \
		__VA_ARGS__,                                                                                           \
		{                                                                                                      \
			NULL                                                                                           \
		}                                                                                                      \
	}
#define PANICKED "Kernel panic - not syncing: "
#define TELLS (EXPLAINS | TEXT_FOLLOWS)

/* clang-format off */

/* The kernel's die() counts its calls, in a line that differs between architectures. */
#define DIE_SEQUEL { "[#{decimal}]", SEQUEL, UNTIL_TRACE | DIES }
#define LOCKDEP_TRACE { "stack backtrace:", CRASHED_HEADING }

#define GO_TRACES \
	{ "^runtime stack:$", HEADING, BYSTANDER }, \
	{ "^goroutine 0 {...}]:$", HEADING, BYSTANDER }, \
	{ "^goroutine {id} {...}]:$", HEADING }, \
	{ "^created by {word}", STACK_END }, \
	{ "^created by {word}", OTHER_FRAME, IN_STACK }, \
	{ "^`{function}`(...)$", INLINED, IN_STACK }, \
	{ "^`{function}`({...})$", FRAME, IN_STACK, ROLE_RETURN, USER_ADDRESS }, \
	{ "^{long_source}:{line}~$", SOURCE_LINE, IN_STACK }, \
	{ "^{long_source}:{line} +0x", SOURCE_LINE, IN_STACK }, \
	{ "^{long_source}:{line} fp=0x", SOURCE_LINE, IN_STACK }, \
	{ "frames elided...$", OTHER_FRAME, IN_STACK }

#define RUST_TRACES \
	{ "^stack backtrace:$", HEADING }, \
	{ "^{decimal}: 0x0 - <unknown>", OTHER_FRAME }, \
	{ "^{number}: `0x{address}` - {name}$", FRAME, 0, ROLE_RETURN, USER_ADDRESS }, \
	{ "^{number}: `{name}`$", FRAME, IN_STACK, ROLE_RETURN, USER_ADDRESS }, \
	{ "^at {long_source}:{line}$", SOURCE_LINE }, \
	{ "^{word}::{...}$", UNREAD, IN_STACK }, \
	{ "[... omitted {decimal} frame", OTHER_FRAME, IN_STACK }, \
	{ "note: Some details are omitted", STACK_END }

const struct report_form report_forms[] = {
	/* crash quotes the title of the dump that it has opened. */
	{ REPORT_PANIC, FIRST_STACK, LINES(
		{ "PANIC: \"`{name}`\"", FATAL_TITLE }) },

	{ REPORT_HUNG_TASK, NAMED_SUSPECT, LINES(
		{ "INFO: task {task}:{id} blocked", FATAL_TITLE },
		{ "INFO: task {task}:{id} can't die", FATAL_TITLE },
		{ "INFO: `task {...} blocked on a{...}`$", DETAIL, EXPLAINS },
		{ "held by {...}/{decimal}", DETAIL },
		{ PANICKED "hung_task", CONSEQUENCE, IS_PANIC | BYSTANDER }) },

	{ REPORT_RCU_STALL, NAMED_SUSPECT, LINES(
		{ "INFO: {word} {...}detected {...}stall{...} on CPU{word} {suspects}$", FATAL_TITLE },
		{ "INFO: {word} {...}detected stall on CPU {suspects}$", FATAL_TITLE },
		{ "INFO: {word} {...}detected stall", FATAL_TITLE },
		{ "{cpu}-{word}: ({decimal} ", DETAIL },
		{ "{cpu}: ({decimal} ", DETAIL },
		{ "Tasks blocked on level-{...}): {suspects}$", DETAIL },
		{ "{word} kthread starved for ", HEADING, BYSTANDER | EXPLAINS },
		{ "{word} kthread timer wakeup didn't happen", DETAIL, EXPLAINS },
		{ "All QSes seen, ", HEADING, BYSTANDER | EXPLAINS },
		{ "Stack dump where RCU GP kthread last ran", HEADING },
		{ PANICKED "RCU Stall", CONSEQUENCE, IS_PANIC | BYSTANDER }) },

	{ REPORT_SOFT_LOCKUP, NAMED_SUSPECT, LINES(
		{ "BUG: soft lockup - CPU#{cpu} stuck for {word} [{task}:{id}]", FATAL_TITLE },
		{ "BUG: soft lockup", FATAL_TITLE },
		{ "csd: Detected non-responsive CSD lock {...} for CPU#{cpu} ", FATAL_TITLE },
		{ PANICKED "softlockup", CONSEQUENCE, IS_PANIC }) },

	{ REPORT_HARD_LOCKUP, NAMED_SUSPECT, LINES(
		{ PANICKED "Hard LOCKUP", CONSEQUENCE, IS_PANIC },
		{ PANICKED "Watchdog detected hard LOCKUP on cpu {cpu}", CONSEQUENCE, IS_PANIC },
		{ "Watchdog detected hard LOCKUP on cpu {cpu}", FATAL_TITLE },
		{ "Watchdog detected hard LOCKUP", FATAL_TITLE },
		{ "NMI Watchdog detected LOCKUP", FATAL_TITLE },
		{ "CPU {cpu} self-detected hard LOCKUP", FATAL_TITLE },
		{ "CPU {decimal} detected hard LOCKUP on other CPUs {suspects}$", FATAL_TITLE },
		{ "CPU {cpu} Hard LOCKUP", HEADING },
		{ "CPU:{cpu} Hard LOCKUP", HEADING },
		{ "Watchdog CPU:{decimal} detected Hard LOCKUP other CPUS:{suspects}$", FATAL_TITLE },
		{ "Watchdog CPU:{cpu} Hard LOCKUP", FATAL_TITLE },
		{ "WARNING: {...}watchdog", SEQUEL, UNTIL_TRACE | TRAPS }) },

	{ REPORT_WORKQUEUE_LOCKUP, FIRST_STACK, LINES(
		{ "BUG: workqueue lockup", FATAL_TITLE },
		{ "BUG: workqueue lockup", SEQUEL, ADJOINS | EXPLAINS },
		{ "in-flight: ", DETAIL, EXPLAINS }) },

	{ REPORT_OUT_OF_MEMORY, REPORTING_TASK, LINES(
		{ "^{task} invoked oom-killer", FATAL_TITLE },
		{ PANICKED "{...}panic_on_oom", CONSEQUENCE, IS_PANIC },
		{ PANICKED "System is deadlocked on memory", CONSEQUENCE, IS_PANIC },
		{ PANICKED "Out of memory and no killable", CONSEQUENCE, IS_PANIC },
		{ "Memory cgroup out of memory: Kill", CONSEQUENCE, EXPLAINS },
		{ "Out of memory{...}: Kill{...} process {decimal}", CONSEQUENCE, EXPLAINS },
		/* The list of tasks may have thousands of lines. */
		{ "{decimal}] {decimal} {decimal} {decimal} {decimal} ", DETAIL }), .is_long = true },

	{ REPORT_OUT_OF_MEMORY, REPORTING_TASK, LINES(
		{ "{comm}: page allocation failure", FATAL_TITLE },
		{ "{comm}: page allocation stall", FATAL_TITLE },
		{ "{comm}: vmalloc error: ", FATAL_TITLE },
		{ "{comm}: vmalloc: allocation failure", FATAL_TITLE }) },

	{ REPORT_LOCKING, REPORTING_TASK, LINES(
		{ "{word}: possible {...}lock{...} detected", FATAL_TITLE, EXPLAINS },
		{ "{word}: {word}-safe -> {word}-unsafe lock order detected", FATAL_TITLE, EXPLAINS },
		{ "{word}: inconsistent lock state", FATAL_TITLE, EXPLAINS },
		{ "{word}: suspicious RCU usage", FATAL_TITLE, EXPLAINS },
		{ "{word}: bad unlock balance detected", FATAL_TITLE, EXPLAINS },
		{ "{word}: bad contention detected", FATAL_TITLE, EXPLAINS },
		{ "{word}: held lock freed!", FATAL_TITLE, EXPLAINS },
		{ "{word}: {word} still has locks held!", FATAL_TITLE, EXPLAINS },
		{ "{word}: lock held when returning to user space", FATAL_TITLE, EXPLAINS },
		{ "{word}: Nested lock was not taken", FATAL_TITLE, EXPLAINS },
		{ "BUG: Invalid wait context", FATAL_TITLE, EXPLAINS },
		{ "BUG: MAX_{word} too low!", FATAL_TITLE, EXPLAINS },
		{ "INFO: trying to register non-static key", FATAL_TITLE, EXPLAINS },
		{ "BUG: spinlock {...} on CPU#{cpu}", FATAL_TITLE, EXPLAINS },
		{ "BUG: rwlock {...} on CPU#{cpu}", FATAL_TITLE, EXPLAINS },
		{ "BUG: sleeping function called from invalid context", FATAL_TITLE, TEXT_FOLLOWS },
		{ "BUG: scheduling while atomic", FATAL_TITLE },
		{ "BUG: using {word} in preemptible", FATAL_TITLE },
		{ "BUG: workqueue leaked ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "{word} is trying to {...}lock{...}:$", DETAIL, TELLS },
		{ "but task is already holding", DETAIL, TELLS },
		{ "and this task is already holding", DETAIL, TELLS },
		{ "{word} just changed the state of lock", DETAIL, TELLS },
		{ "{word} is freeing memory ", DETAIL, TELLS },
		{ "inconsistent {word} -> {word} usage", DETAIL, EXPLAINS },
		{ "{word}:{decimal} {...}RCU{...}!$", DETAIL, EXPLAINS },
		{ "{word}:{decimal} suspicious ", DETAIL, EXPLAINS },
		{ "{word} code is fine but needs lockdep", DETAIL, EXPLAINS },
		{ "you didn't initialize this object", DETAIL, EXPLAINS },
		{ "lock: {...}.owner: ", DETAIL, EXPLAINS },
		LOCKDEP_TRACE,
		{ PANICKED "scheduling while atomic", CONSEQUENCE, IS_PANIC }), .is_long = true },

	{ REPORT_CORRUPTION, REPORTING_TASK, LINES(
		{ "BUG {word} (Not tainted): ", FATAL_TITLE },
		{ "BUG {word} (Tainted: {...}): ", FATAL_TITLE },
		{ "BUG: Bad page {word} in process ", FATAL_TITLE },
		{ "BUG: Bad rss-counter state ", FATAL_TITLE },
		{ "BUG: Bad rss-counter state ", SEQUEL, ADJOINS | EXPLAINS },
		{ "BUG: non-zero pgtables_bytes ", SEQUEL, ADJOINS | EXPLAINS },
		{ "Slab corruption", FATAL_TITLE },
		{ "[{...}] 0x{hex}-0x{hex} @offset=", NOTICE },
		{ "0x{hex}-0x{hex}{...} First byte ", DETAIL, EXPLAINS },
		{ "page dumped because: ", DETAIL, EXPLAINS },
		{ "Allocated in {...} cpu={cpu} pid={id}", HEADING },
		{ "Freed in {...} cpu={cpu} pid={id}", HEADING },
		/* From Linux 6.15 on, a slab's report ends in a WARN. */
		{ "WARNING: {...}mm/slub.c", SEQUEL, UNTIL_TRACE | TRAPS },
		{ "FIX {word}: ", CRASH_END }), .is_long = true },

	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "BUG: K{word}: ", FATAL_TITLE },
		{ "UBSAN: {word} in ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "UBSAN: Undefined behaviour", FATAL_TITLE, TEXT_FOLLOWS },
		{ "{word} of size {decimal} at addr ", DETAIL, EXPLAINS },
		{ "{word} {word} at 0x{hex} ({...}kfence-#", HEADING, EXPLAINS },
		{ "The buggy address is located ", DETAIL, EXPLAINS },
		{ "^================================", CRASH_END }) },

	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "unreferenced object 0x", TITLE },
		{ "comm \"{task}\", pid {id}", HEADING }) },

	{ REPORT_HARDWARE, FIRST_STACK, LINES(
		{ "SError Interrupt on CPU{cpu}", FATAL_TITLE },
		{ "SError Interrupt on CPU{decimal}", SEQUEL, UNTIL_TRACE },
		{ "CPU {cpu}: Machine Check Exception", FATAL_TITLE },
		{ "CPU {cpu}: Machine Check", TITLE },
		{ "CPU {decimal}: Machine Check Exception", SEQUEL, UNTIL_TRACE },
		{ "unchecked MSR access error", TITLE },
		{ "irq {decimal}: nobody cared", FATAL_TITLE },
		{ PANICKED "Asynchronous SError", CONSEQUENCE, IS_PANIC },
		{ PANICKED "Timeout: {...}CPU", CONSEQUENCE, IS_PANIC },
		{ PANICKED "{...}achine check", CONSEQUENCE, IS_PANIC }) },

	{ REPORT_LANGUAGE_PANIC, FIRST_STACK, LINES(
		{ "rust_kernel: panicked at ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "kernel BUG at ", SEQUEL, UNTIL_TRACE | TRAPS },
		DIE_SEQUEL) },

	/* ZFS, and Lustre. */
	{ REPORT_ASSERTION, FIRST_STACK, LINES(
		{ "VERIFY{...}({...}) failed", NOTICE },
		{ "ASSERT{...}({...}) failed", NOTICE },
		{ "PANIC at {word}:{decimal}:", FATAL_TITLE },
		{ "PANIC: zfs: ", FATAL_TITLE, EXPLAINS },
		{ "^PANIC: {word}: ", TITLE, EXPLAINS },
		{ "SPLError: {...} SPL PANIC", FATAL_TITLE },
		{ "`ASSERTION( {...} ) failed`", NOTICE },
		{ "LustreError: {...} LBUG$", FATAL_TITLE },
		{ PANICKED "LBUG", CONSEQUENCE, IS_PANIC },
		{ "Showing stack for process {id}", HEADING }) },

	{ REPORT_PANIC, FIRST_STACK, LINES(
		{ PANICKED "{...}Fatal exception", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "Fatal ", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "{...}Oops", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "Attempted to kill ", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "bad mode", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "Machine halted", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "Unrecoverable ", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "Aiee, ", CONSEQUENCE, IS_PANIC | AFTER_OOPS },
		{ PANICKED "{...}panic_on_", CONSEQUENCE, IS_PANIC | AFTER_ANY },
		{ PANICKED "{...}warn_limit", CONSEQUENCE, IS_PANIC | AFTER_ANY },
		{ PANICKED "{...}oops_limit", CONSEQUENCE, IS_PANIC | AFTER_ANY },
		{ PANICKED "{...}fault=panic", CONSEQUENCE, IS_PANIC | AFTER_ANY },
		{ PANICKED "{message}$", FATAL_TITLE, IS_PANIC | EXPLAINS },
		{ "Kernel panic - not syncing", FATAL_TITLE, IS_PANIC }) },

	{ REPORT_WARNING, FIRST_STACK, LINES(
		/* Old kernels report a hard lockup by a WARN. */
		{ "WARNING: {...}watchdog_overflow_callback", FATAL_TITLE, TRAPS | PROVISIONAL },
		{ "WARNING: CPU: {cpu} PID: {id} ", FATAL_TITLE, TRAPS | TEXT_FOLLOWS },
		{ "WARNING: {...}, CPU#{cpu}: {task}/{id}$", FATAL_TITLE, TRAPS | TEXT_FOLLOWS },
		{ "WARNING: at {word}:{decimal}", FATAL_TITLE, TRAPS | TEXT_FOLLOWS },
		{ "Badness at {word}:{decimal}", FATAL_TITLE, TRAPS },
		{ "Hardware name: ", DETAIL },
		{ "Modules linked in:", NOTHING }) },

	{ REPORT_OOPS, FIRST_STACK, LINES(
		{ "list_{word} corruption", NOTICE },
		{ "list_add double add", NOTICE },
		{ "usercopy: Kernel memory ", NOTICE },
		{ "skb_{word}_panic: ", NOTICE },
		{ "{...}detected buffer overflow", NOTICE },
		{ "page dumped because: ", NOTICE },
		{ "XFS: Assertion failed: ", NOTICE },
		{ "assertion failed: {...}, in {word}:{decimal}", NOTICE },
		{ "kernel tried to execute ", NOTICE },
		{ "unable to execute userspace code", NOTICE },
		{ "BUG: key {hex} ", NOTICE },
		{ "BUG: Dentry {...} still in use", NOTICE },
		{ "kernel BUG at ", FATAL_TITLE, TRAPS },
		{ "Kernel BUG at ", FATAL_TITLE, TRAPS },
		{ "BUG: unable to handle ", FATAL_TITLE },
		{ "BUG: Unable to handle ", FATAL_TITLE },
		{ "BUG: {word} NULL pointer dereference", FATAL_TITLE },
		{ "BUG: {...}stack guard page", FATAL_TITLE },
		{ "Unable to handle kernel ", FATAL_TITLE },
		{ "Unhandled fault", FATAL_TITLE },
		{ "Unhandled {word} el1{word} {word} exception on CPU{cpu}", FATAL_TITLE },
		{ "Bad mode in {...} handler detected", FATAL_TITLE },
		{ "Insufficient stack space to handle exception", FATAL_TITLE },
		{ "PANIC: double fault", FATAL_TITLE },
		{ "CFI failure at ", FATAL_TITLE },
		{ "^{...}: {hex} [#{decimal}]", FATAL_TITLE, DIES },
		{ "^{...} ilc:{decimal} [#{decimal}]", FATAL_TITLE, DIES },
		{ "Oops{...}[#{decimal}]", FATAL_TITLE, DIES },
		{ "^{...}[#{decimal}]:$", FATAL_TITLE, DIES },
		{ "Kernel BUG [#{decimal}]", FATAL_TITLE, DIES },
		DIE_SEQUEL,
		{ "BUG: {...}stack guard page", SEQUEL, ADJOINS },
		{ "WARNING: {...}__cfi_", SEQUEL, UNTIL_TRACE | TRAPS },
		{ "KASAN: {...} in range [", DETAIL, EXPLAINS },
		/* Some handlers print the registers and then panic, and only the panic has the trace. */
		{ PANICKED, SEQUEL, UNTIL_TRACE | IS_PANIC }) },

	{ REPORT_TASK_DUMP, FIRST_STACK, LINES(
		{ "sysrq: {...}Show ", TITLE },
		{ "SysRq : Show ", TITLE }) },

	/* Go, whose `runtime error` is not UBSan's. */
	{ REPORT_LANGUAGE_PANIC, FIRST_STACK, LINES(
		{ "panic: runtime error: ", FATAL_TITLE, EXPLAINS },
		{ "^panic: {message}$", TITLE, EXPLAINS },
		{ "^fatal error: {message}$", TITLE, EXPLAINS },
		{ "http: panic serving {word}: {message}$", TITLE, EXPLAINS },
		{ "^runtime: goroutine stack exceeds ", NOTICE },
		{ "^panic: {message}$", SEQUEL, UNTIL_TRACE | EXPLAINS },
		{ "[signal SIG", DETAIL, EXPLAINS },
		GO_TRACES), .is_by_program = true },
	{ REPORT_SIGNAL, FIRST_STACK, LINES(
		{ "^SIG{word}: {word}", TITLE },
		GO_TRACES), .is_by_program = true },
	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "WARNING: DATA RACE", TITLE },
		{ "^{...} at 0x{hex} by {...}:$", HEADING, EXPLAINS },
		{ "^Goroutine {id} ({word}) created at:$", HEADING },
		{ "^==================$", CRASH_END },
		GO_TRACES), .is_by_program = true },
	{ REPORT_TRACE, FIRST_STACK, LINES(
		{ "^goroutine {id} {...}]:$", TITLE },
		GO_TRACES), .is_by_program = true },

	/* Sanitizers, and valgrind. */
	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "ERROR: {word}Sanitizer: ", FATAL_TITLE },
		{ "WARNING: {word}Sanitizer: ", TITLE },
		{ "{word}:{decimal}: runtime error: {message}$", FATAL_TITLE, EXPLAINS },
		{ "{word} of size {decimal} at 0x", DETAIL, EXPLAINS },
		{ "0x{hex} is located ", DETAIL, EXPLAINS },
		{ "The signal is caused by ", DETAIL, EXPLAINS }), .is_by_program = true },

	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "== `Invalid {word} of size {...}`$", TITLE },
		{ "== `Jump to the invalid address {...}`$", TITLE },
		{ "Address 0x{hex} is ", DETAIL, EXPLAINS },
		{ "Process terminating with {...}(SIGSEGV)", HEADING, EXPLAINS },
		{ "Process terminating with {...}(SIGBUS)", HEADING, EXPLAINS }), .is_by_program = true },

	{ REPORT_SANITIZER, FIRST_STACK, LINES(
		{ "== `Invalid {...}`$", TITLE },
		{ "== `Mismatched {...}`$", TITLE },
		{ "== `Source and destination overlap {...}`$", TITLE },
		{ "== `Syscall param {...}`$", TITLE },
		{ "== `{...}uninitialised value{...}`$", TITLE },
		{ "== `{...} in loss record {...}`$", TITLE },
		{ "Address 0x{hex} is ", DETAIL, EXPLAINS }), .is_by_program = true },

	/* Rust, and C++. */
	{ REPORT_LANGUAGE_PANIC, FIRST_STACK, LINES(
		{ "thread '{task}' {...}panicked at '{message}', {word}$", FATAL_TITLE, EXPLAINS },
		{ "thread '{task}' ({id}) panicked at ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "thread '{task}' panicked at ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "thread '{task}' {...}has overflowed its stack", FATAL_TITLE },
		{ "^memory allocation of {decimal} bytes failed$", FATAL_TITLE },
		/* A panic that cannot unwind causes a second. */
		{ "panicked at {...}core/src/panicking.rs:", SEQUEL, TEXT_FOLLOWS },
		{ "^left: ", DETAIL, EXPLAINS | UNTIL_TRACE },
		{ "^right: ", DETAIL, EXPLAINS | UNTIL_TRACE },
		RUST_TRACES), .is_by_program = true },
	{ REPORT_TRACE, FIRST_STACK, LINES(
		{ "^stack backtrace:$", TITLE },
		{ "^Stack backtrace:$", TITLE },
		RUST_TRACES), .is_by_program = true },
	{ REPORT_LANGUAGE_PANIC, FIRST_STACK, LINES(
		{ "terminate called ", FATAL_TITLE, EXPLAINS },
		{ "terminating {...} uncaught exception of type ", FATAL_TITLE, EXPLAINS },
		{ "what(): ", DETAIL, EXPLAINS }), .is_by_program = true, .prints_own_trace = true },

	/* Python's own frames have no place in machine code, so the innermost one is given as the message. */
	{ REPORT_SIGNAL, FIRST_STACK, LINES(
		{ "Fatal Python error: {message}$", FATAL_TITLE, EXPLAINS },
		{ "Current thread 0x", DETAIL, TEXT_FOLLOWS }), .is_by_program = true, .is_long = true },

	/* Checks of programs and libraries. */
	{ REPORT_ASSERTION, FIRST_STACK, LINES(
		{ "TRAP: failed Assert(", FATAL_TITLE, EXPLAINS },
		{ "TRAP: {word}(\"{...}, File: ", FATAL_TITLE, EXPLAINS },
		{ "] `PANIC: {message}`$", TITLE, EXPLAINS },
		{ "F{decimal} {decimal}:{decimal}:{word} {word} {word}:{decimal}] {message}$", FATAL_TITLE, EXPLAINS },
		{ "FATAL:{word}] {message}$", FATAL_TITLE, EXPLAINS },
		{ "{word}.{word}:{decimal}:{...} Assertion {...} failed.", FATAL_TITLE, EXPLAINS },
		{ "Assertion '{...}' failed at ", FATAL_TITLE, EXPLAINS },
		{ "ERROR:{word}:{decimal}:{...} assertion failed", FATAL_TITLE, EXPLAINS },
		{ "ASSERT: \"{...}\" in file ", FATAL_TITLE, EXPLAINS },
		{ "{word}/{word}:{decimal}:{...} Assertion {...} failed.", FATAL_TITLE, EXPLAINS },
		{ "InnoDB: Assertion failure in ", FATAL_TITLE, EXPLAINS },
		{ "FAILED ceph_assert(", TITLE, EXPLAINS },
		{ "=== ASSERTION FAILED ===", FATAL_TITLE, TEXT_FOLLOWS },
		{ "Guru Meditation: {message}$", FATAL_TITLE, EXPLAINS },
		{ "^FATAL ERROR: {message}$", TITLE, EXPLAINS },
		{ "# Fatal error in ", FATAL_TITLE, TEXT_FOLLOWS },
		{ "# Assertion failed: ", TITLE, EXPLAINS },
		{ "# `Internal Error ({...}), pid={decimal}, tid={id}`", FATAL_TITLE, TEXT_FOLLOWS },
		{ "*** {...} detected ***", FATAL_TITLE, EXPLAINS },
		{ "*** Error in {...}: 0x{hex} ***", FATAL_TITLE, EXPLAINS },
		{ "^{word}(): invalid pointer$", FATAL_TITLE, EXPLAINS },
		{ "^{word}(): invalid {...}size", FATAL_TITLE, EXPLAINS },
		{ "^malloc(): {...}corrupt", FATAL_TITLE, EXPLAINS },
		{ "^malloc(): unaligned ", FATAL_TITLE, EXPLAINS },
		{ "^free(): double free detected", FATAL_TITLE, EXPLAINS },
		{ "^double free or corruption (", FATAL_TITLE, EXPLAINS },
		{ "^corrupted size vs. prev_size", FATAL_TITLE, EXPLAINS },
		{ "^corrupted double-linked list", FATAL_TITLE, EXPLAINS },
		{ "InnoDB: Failing assertion: ", DETAIL, EXPLAINS },
		{ "*** Check failure stack trace: ***", HEADING },
		{ "- Native stack trace -", HEADING },
		GO_TRACES), .is_by_program = true, .prints_own_trace = true },

	/* Signals that a program's own handler reports. */
	{ REPORT_SIGNAL, FIRST_STACK, LINES(
		{ "*** Aborted at {decimal} (", FATAL_TITLE, PROVISIONAL },
		{ "*** SIG{word} {...}received ", FATAL_TITLE },
		{ "*** Signal {decimal} (SIG{...}(linux TID {id})", FATAL_TITLE },
		{ "*** Signal {decimal} (SIG", FATAL_TITLE },
		{ "`(from thread {id}) Received signal {decimal}{...}`$", FATAL_TITLE, PROVISIONAL },
		{ "(from thread {id}) {...}`Received signal {...}`$", FATAL_TITLE },
		{ "^Received signal {decimal}", TITLE },
		{ "{word} got signal {decimal} ;", FATAL_TITLE },
		{ "{word} {word} crashed by signal: ", FATAL_TITLE },
		{ "Caught {...}, suspect faulting address", FATAL_TITLE },
		{ "Caught signal (", TITLE },
		{ "*** Process received signal ***", FATAL_TITLE },
		{ "^Signal: {...} ({decimal})$", DETAIL, EXPLAINS },
		{ "> BaseDaemon: `Address: {...}`$", DETAIL, EXPLAINS },
		{ "Attempting backtrace", DETAIL },
		{ "^addr2line: ", OTHER_FRAME, IN_STACK }), .is_by_program = true, .prints_own_trace = true },

	/* Signals that the kernel, a debugger or a virtual machine reports. */
	{ REPORT_SIGNAL, FIRST_STACK, LINES(
		{ "{comm}[{id}]: segfault ", FATAL_TITLE },
		{ "traps: {task}[{id}] ", FATAL_TITLE },
		{ "Process {id} ({task}) of user {decimal} dumped core", FATAL_TITLE },
		{ "Thread {number} \"{task}\" received signal ", TITLE, NAMES_THREAD },
		{ "Thread {word} \"{task}\" received signal ", TITLE },
		{ "Program received signal ", TITLE },
		{ "Program terminated with signal ", TITLE },
		{ "SIG{word} (0x{hex}) at pc=0x{hex}, pid={decimal}, tid={id}", FATAL_TITLE },
		{ "signal {decimal} (SIG{word}), code ", TITLE },
		{ "Process terminating with ", TITLE },
		{ "Abort message: '{message}'$", DETAIL, EXPLAINS }), .is_by_program = true },

	/* Whatever else the kernel calls so. Programs use these words too. */
	{ REPORT_WARNING, FIRST_STACK, LINES(
		{ "WARNING: ", TITLE, TRAPS },
		{ "BUG: ", TITLE },
		{ "UBSAN: ", TITLE },
		{ "INFO: {word} {...}detected ", TITLE },
		LOCKDEP_TRACE) },
};
/* clang-format on */

const size_t report_form_count = ARRAY_COUNT(report_forms);
