#include "query/parse/known_names.h"

bool is_interrupt_entry(struct span name)
{
	static const char *const in_x86[] = { "asm_common_interrupt", "asm_spurious_interrupt", "apic_timer_interrupt",
					      "ret_from_intr",        "end_repeat_nmi",         NULL };
	static const char *const in_arm[] = { "el1h_64_irq", "el1h_64_fiq", "el1h_64_sync", "el1h_64_error", "el1_irq",
					      "el1_sync",    "__irq_svc",   "__dabt_svc",   "__pabt_svc",    NULL };
	static const char *const prefixes[] = { "asm_sysvec_",          "asm_exc_", "__und_svc", "runtime.sigpanic",
						"runtime.asyncPreempt", NULL };

	return name.length &&
	       (is_among(name, in_x86) || is_among(name, in_arm) || starts_with_any(name.start, prefixes));
}

bool is_signal_trampoline(const char *name)
{
	static const char *const prefixes[] = {
		"__restore_rt",       "__default_sa_restorer", "__default_rt_sa_restorer", "__kernel_rt_sigreturn",
		"__kernel_sigreturn", "__kernel_sigtramp",     "__vdso_rt_sigreturn",      NULL
	};

	return starts_with_any(name, prefixes) || equal(or_empty(name), "__restore");
}

bool is_kernel_landing(const char *name)
{
	static const char *const names[] = {
		"ret_fast_syscall",     "ret_from_exception",      "ret_from_fork",
		"ret_from_fork_asm",    "ret_from_kernel_thread",  "ret_from_syscall",
		"ret_to_user",          "return_to_handler",       "__kretprobe_trampoline",
		"kretprobe_trampoline", "arch_rethook_trampoline", NULL
	};

	return is_among(span_of_name(name), names);
}

bool is_coroutine_landing(const char *name)
{
	static const char *const prefixes[] = { "runtime.goexit", "make_fcontext", "__start_context", "__startcontext",
						NULL };

	return starts_with_any(name, prefixes);
}
