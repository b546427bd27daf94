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

static const struct fault *fault_of(int number)
{
	array_each (fault, faults)
		if (fault->signal == number)
			return fault;
	return NULL;
}

bool is_fault_number(int number)
{
	return fault_of(number);
}

bool is_fault(const struct fatal_signal *signal)
{
	return signal->has_details && fault_of(signal->number) && signal->code > 0 &&
	       (signal->code <= MAX_FAULT_CODES || signal->code == UNKNOWN_FAULT_CODE || signal->code == SI_KERNEL);
}

bool is_memory_fault(const struct fatal_signal *signal)
{
	return is_fault(signal) && (signal->number == SIGSEGV || signal->number == SIGBUS) && signal->code != SI_KERNEL;
}

bool faulted_far_from_stack(const struct fatal_signal *signal, uint64_t stack_pointer)
{
	if (!is_fault(signal) || signal->code == SI_KERNEL)
		return false;
	return signal->number != SIGSEGV ||
	       max_u64(signal->address, stack_pointer) - min_u64(signal->address, stack_pointer) > LARGEST_FRAME;
}

static void put_cause(text *title, const struct process *process, const struct fatal_signal *signal)
{
	const struct fault *fault = fault_of(signal->number);

	if (signal->code == SI_USER || signal->code == SI_TKILL || signal->code == SI_QUEUE) {
		if (signal->sender == process->id)
			put(title, ", sent by the process itself");
		else
			put_format(title, ", sent by process %" PRIu32, signal->sender);
	} else if (fault && signal->code == SI_KERNEL) {
		/* As for x86's general protection fault. */
		put(title, ", SI_KERNEL, which gives no address");
	} else if (fault && signal->code > 0) {
		if (signal->code <= MAX_FAULT_CODES && fault->codes[signal->code - 1])
			put_format(title, ", %s", fault->codes[signal->code - 1]);
		put_format(title, " at 0x%" PRIx64, signal->address);
	}
}

static void put_signal(text *title, const struct process *process, const struct fatal_signal *signal)
{
	if (sigabbrev_np(signal->number))
		put_format(title, "SIG%s (%s)", sigabbrev_np(signal->number), sigdescr_np(signal->number));
	else
		put_format(title, "Signal %d", signal->number);
	if (signal->has_details)
		put_cause(title, process, signal);
}

char *core_title(const struct process *process, const struct culprit *culprit)
{
	const struct fatal_signal *last = &process->signal;
	const struct fatal_signal *first = culprit->signal.number ? &culprit->signal : last;
	auto_text text title = { 0 };

	if (!has_crashed(process)) {
		put(&title, "No signal: a snapshot of a running process");
	} else if (first == last && culprit->was_killed) {
		put_signal(&title, process, &(struct fatal_signal){ last->number });
		put(&title, ", sent by the handler of an earlier signal");
	} else {
		put_signal(&title, process, first);
	}
	if (*process->name)
		put_format(&title, ", in %s", process->name);
	if (culprit->was_caught && first != last && (first->number != last->number || is_fault(last))) {
		put(&title, "; then, in its handler, ");
		put_signal(&title, process, last);
	}
	return must_copy(text_string(&title));
}
