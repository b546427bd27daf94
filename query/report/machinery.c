#include "query/report/machinery.h"

/* What is defined in these files serves all callers alike, and changes with the architecture and the version. */
static const char *const helper_files_of_programs[] = { "/include/c++/",
							"/usr/include/",
							"-linux-gnu/include/",
							"-linux-gnueabihf/include/",
							"/sysdeps/",
							"stdio-common/",
							"libio/",
							"nptl/",
							"/libstdc++-v3/",
							"/libgcc/",
							"/libsanitizer/",
							"/compiler-rt/lib/",
							"vg_replace_",
							"_intercepts.c",
							"/rustc/",
							NULL };
static const char *const helper_files_of_kernels[] = { "/include/asm/",
						       "include/asm-generic/",
						       "include/linux/",
						       "include/vdso/",
						       "kernel/locking/",
						       "kernel/kcsan/",
						       "kernel/sched/wait",
						       "kernel/sched/swait.c",
						       "kernel/sched/completion.c",
						       "mm/kasan/",
						       "mm/kfence/",
						       "mm/kmsan/",
						       "mm/slab",
						       "mm/slub.c",
						       "mm/page_alloc.c",
						       "lib/debugobjects.c",
						       "lib/list_debug.c",
						       "lib/string.c",
						       "lib/vsprintf.c",
						       "lib/ubsan.c",
						       "lib/delay.c",
						       "/rustlib/src/",
						       "/rustc/",
						       NULL };

unsigned machinery_of(const struct source_frame *frame, bool is_kernel)
{
	const char *function = or_empty(frame->function);
	unsigned roles = function_roles(((struct span){ function, strlen(function) }), is_kernel);

	if (roles & IS_OWN)
		return NO_MACHINERY;
	if (roles >= GENERAL_HELPER)
		return 1U << (bit_width(roles) - 1);
	if (starts_with(function, "operator new") || starts_with(function, "operator delete"))
		return GENERAL_HELPER;
	for (const char *const *part = is_kernel ? helper_files_of_kernels : helper_files_of_programs; *part; part++)
		if (strstr(or_empty(frame->file), *part))
			return GENERAL_HELPER;
	return frame->is_in_c_library || has_role(frame->object, is_kernel, SYSTEM_LIBRARY) ? GENERAL_HELPER
											    : NO_MACHINERY;
}

void mark_static_c_library(struct source_stack *stack)
{
	bool is_called_by_library = false;

	for (size_t i = stack->is_kernel ? 0 : stack->count; i--;) {
		struct source_frame *frame = &stack->frames[i];
		const char *name = or_empty(frame->function);

		/* Where the program has no lines either, what the library calls may be the program's callback. */
		frame->is_in_c_library = !frame->file && (has_user_role(name + strspn(name, "_"), IN_C_LIBRARY) ||
							  (is_called_by_library && frame->object_has_lines));
		is_called_by_library =
			frame->is_in_c_library && !has_user_role(name, SYSTEM_CALLER) && !frame->is_stopped;
	}
}

void assume_signal_frame(struct source_stack *stack)
{
	size_t trampoline = 0;

	for (size_t i = 0; i < stack->count && !stack->is_kernel; i++) {
		const struct source_frame *frame = &stack->frames[i];

		if (frame->is_stopped || has_user_role(frame->function, SYSTEM_CALLER | ENTRY_POINT))
			return;
		if (machinery_of(frame, false) != NO_MACHINERY) {
			if (!trampoline && !frame->function && !frame->index)
				trampoline = i;
		} else if (trampoline) {
			stack->frames[trampoline + 1].is_stopped = true;
			return;
		}
	}
	/* backtrace() ends there after a call through a null pointer. */
	if (trampoline && trampoline == stack->count - 1)
		stack->frames[trampoline].is_stopped = true;
}
