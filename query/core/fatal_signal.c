/* Signals and their codes have the same numbers on every architecture of common/arch.h. */
#include "query/core/fatal_signal.h"

#include <inttypes.h>
#include <signal.h>

#define MAX_FAULT_CODES 10
/* A stack that overflows faults within one frame of the stack pointer. */
#define LARGEST_FRAME (1U << 20)

/* The signals that a fault raises, with the kernel's codes from 1. These come with an address. */
static const struct fault {
	int signal;
	const char *codes[MAX_FAULT_CODES];
} faults[] = {
	{ SIGSEGV,
	  { "SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR", "SEGV_PKUERR", NULL, NULL, NULL, "SEGV_MTEAERR",
	    "SEGV_MTESERR", "SEGV_CPERR" } },
	{ SIGBUS, { "BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO" } },
	{ SIGILL,
	  { "ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC", "ILL_PRVREG", "ILL_COPROC",
	    "ILL_BADSTK" } },
	{ SIGFPE,
	  { "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES", "FPE_FLTINV",
	    "FPE_FLTSUB" } },
	{ SIGTRAP, { "TRAP_BRKPT", "TRAP_TRACE", "TRAP_BRANCH", "TRAP_HWBKPT" } },
	{ SIGSYS, { "SYS_SECCOMP", "SYS_USER_DISPATCH" } },
};

bool has_crashed(const struct process *process)
{
	/* A debugger stops a process with SIGSTOP when it attaches. */
	return process->signal.number && process->signal.number != SIGSTOP;
}

static void put_cause(text *title, const struct process *process)
{
	const struct fatal_signal *signal = &process->signal;

	if (signal->code == SI_USER || signal->code == SI_TKILL || signal->code == SI_QUEUE) {
		if (signal->sender == process->id)
			put(title, ", sent by the process itself");
		else
			put_format(title, ", sent by process %" PRIu32, signal->sender);
		return;
	}
	array_each (fault, faults) {
		if (fault->signal != signal->number || signal->code < 0)
			continue;
		/* As for x86's general protection fault. */
		if (signal->code == SI_KERNEL) {
			put(title, ", SI_KERNEL, which gives no address");
			return;
		}
		if (signal->code <= MAX_FAULT_CODES && fault->codes[signal->code - 1])
			put_format(title, ", %s", fault->codes[signal->code - 1]);
		put_format(title, " at 0x%" PRIx64, signal->address);
	}
}

bool faulted_far_from_stack(const struct process *process, uint64_t stack_pointer)
{
	const struct fatal_signal *signal = &process->signal;

	if (!signal->has_details || signal->code <= 0 || signal->code == SI_KERNEL)
		return false;
	return signal->number != SIGSEGV ||
	       max_u64(signal->address, stack_pointer) - min_u64(signal->address, stack_pointer) > LARGEST_FRAME;
}

char *core_title(const struct process *process)
{
	int number = process->signal.number;
	auto_text text title = { 0 };

	if (!has_crashed(process))
		put(&title, "No signal: a snapshot of a running process");
	else if (sigabbrev_np(number))
		put_format(&title, "SIG%s (%s)", sigabbrev_np(number), sigdescr_np(number));
	else
		put_format(&title, "Signal %d", number);
	if (has_crashed(process) && process->signal.has_details)
		put_cause(&title, process);
	if (*process->name)
		put_format(&title, ", in %s", process->name);
	return must_copy(text_string(&title));
}
