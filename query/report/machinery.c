#include "query/report/machinery.h"

/* Blank-separated names. One that ends in `*` stands for all that start so. */
struct name_class {
	enum machinery machinery;
	const char *names;
};

static const struct name_class in_user_space[] = {
	{ REPORTS_CALLER,
	  "__assert_fail* __assert_perror_fail __libc_assert_fail __assert __assert2 __stack_chk_fail* __fortify_fail* "
	  "__chk_fail __libc_message* __libc_fatal malloc_printerr __cxa_throw __cxa_rethrow __cxa_pure_virtual "
	  "__cxa_call_terminate __cxa_call_unexpected __cxa_bad_* __cxa_throw_bad_* __cxxabiv1::__terminate "
	  "std::terminate std::rethrow_exception std::__throw_* std::__glibcxx_assert_fail __clang_call_terminate "
	  "__gnu_cxx::__verbose_terminate_handler __gxx_personality_v0 _Unwind_RaiseException* _Unwind_Resume* "
	  "__asan* __ubsan* __tsan* __msan* __lsan* __hwasan* __sanitizer* g_assertion_message* "
	  "core::panicking::* std::panicking::begin_panic* std::panicking::rust_panic* rust_begin_unwind rust_panic "
	  "core::option::unwrap_failed core::option::expect_failed core::result::unwrap_failed "
	  "ceph::__ceph_assert* ceph::__ceph_abort* _serverAssert* _serverPanic" },
	{ STOPS_PROGRAM, "abort raise gsignal kill tgkill pthread_kill __pthread_kill* std::process::abort" },
	{ RETURNS_FROM_SIGNAL, "__restore_rt __restore __kernel_rt_sigreturn __kernel_sigreturn __kernel_sigtramp_rt64 "
			       "__kernel_start_sigtramp_rt64 rt_sigreturn" },
	{ PRINTS_TRACE, "backtrace __backtrace" },
	{ GENERAL_HELPER,
	  "memcpy memmove memset memcmp memchr mempcpy bcmp strlen strnlen strcpy stpcpy strncpy strcat strcmp strncmp "
	  "strchr strrchr strdup strstr __mem* __str* __stp* __wcs* __wmem* __rawmemchr* malloc calloc realloc free "
	  "cfree _int_* __libc_malloc __libc_calloc __libc_realloc __libc_free unlink_chunk malloc_consolidate "
	  "munmap_chunk __kernel_vsyscall std::* __gnu_cxx::* "
	  "core::ptr::* core::slice::* core::str::* core::ops::* core::fmt::* core::iter::* core::option::* "
	  "core::result::* core::cell::* runtime.*" },
};

static const struct name_class in_kernel[] = {
	{ HANDLES_FAULT,
	  "oops_end die die_addr __die die_kernel_fault arm64_notify_die page_fault_oops no_context report_bug "
	  "handle_bug bug_handler bug_brk_handler exc_invalid_op do_trap do_error_trap handle_stack_overflow "
	  "panic_bad_stack program_check_exception watchdog_timer_fn watchdog_overflow_callback "
	  "watchdog_hardlockup_check rcu_dump_cpu_stacks rcu_sched_clock_irq rcu_check_callbacks "
	  "nmi_cpu_backtrace_handler kfence_handle_page_fault nmi_panic" },
	{ REPORTS_CALLER,
	  "__warn warn_slowpath* __warn_printk check_panic_on_warn __stack_chk_fail fortify_panic __fortify_panic "
	  "kasan_* __kasan_* __asan_* __hwasan_* check_memory_region* check_region_inline kmsan_* __msan_* kcsan_* "
	  "__tsan_* ubsan_* __ubsan_* kfence_* __might_sleep ___might_sleep __might_resched __might_fault "
	  "__schedule_bug refcount_warn_saturate __list_add_valid* __list_del_entry_valid* usercopy_abort "
	  "__check_object_size check_preemption_disabled lockdep_rcu_suspicious __lock_acquire lock_acquire "
	  "lock_release skb_panic skb_over_panic skb_under_panic assfail asswarn warn_alloc slab_err object_err" },
	{ PANICS, "panic vpanic" },
	{ PRINTS_TRACE, "dump_stack* __dump_stack show_stack dump_backtrace unwind_backtrace walk_stackframe "
			"crash_kexec __crash_kexec machine_kexec crash_setup_regs" },
	{ GENERAL_HELPER,
	  "memcpy* memmove* memset* __memcpy* __memmove* __memset* memcmp strlen strnlen strcpy strscpy strcmp strncmp "
	  "__alloc_pages* __alloc_frozen_pages* alloc_pages* __kmalloc* ___kmalloc* kmalloc* __do_kmalloc* kvmalloc* "
	  "__kvmalloc* kmem_cache_alloc* __kmem_cache_alloc* slab_alloc* __slab_alloc* ___slab_alloc "
	  "kfree __kmem_cache_free kmem_cache_free slab_free* __slab_free do_slab_free set_freepointer "
	  "list_add list_add_tail __list_add list_del list_del_init __list_del* list_move* __refcount_* refcount_* "
	  "spin_lock* spin_unlock* _raw_spin_* __raw_spin_* do_raw_spin_* queued_spin_* native_queued_spin_* "
	  "mutex_lock* mutex_unlock __mutex_* down_read down_write instrument_* "
	  "context_switch __switch_to __schedule __schedule_loop schedule schedule_* io_schedule*" },
};

/* What is defined in these folders serves all callers alike, and changes with the architecture and the version. */
static const char *const helper_folders[] = {
	"/include/asm/",  "include/asm-generic/", "include/linux/", "/include/c++/",       "/usr/include/",
	"/libsanitizer/", "/compiler-rt/lib/",    "/rustc/",        "-linux-gnu/include/", "-linux-gnueabihf/include/"
};

/* The same for whole objects. Whether their inner functions have names depends on what is indexed. */
static const char system_libraries[] =
	"libc.so* libc-2.* libm.so* libm-2.* libpthread.so* libpthread-2.* libdl.so* libdl-2.* librt.so* librt-2.* "
	"ld-linux* ld-2.* ld.so* ld64.so* ld-musl* libc.musl* libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* "
	"libasan.so* libubsan.so* libtsan.so* liblsan.so* libhwasan.so* libclang_rt.* libjemalloc.so* libtcmalloc* "
	"linux-vdso* linux-gate* [vdso]";

/* In a static program, only these names and the lack of lines tell the C library. Leading underscores are left out. */
static const char c_library_functions[] =
	"IO_* libc_* pthread_* isoc99_* isoc23_* dl_* sem_* printf* fprintf* sprintf* snprintf* asprintf* dprintf* "
	"vprintf* vfprintf* vsprintf* vsnprintf* vasprintf* vdprintf* sscanf fscanf vfscanf* puts fputs fputc putc "
	"fgets* fgetc getc getline getdelim fopen* fclose fread* fwrite* fflush fseek* ftell* feof ferror fileno "
	"readdir* closedir atoi atol atoll atof strto* strncat strcasecmp* strncasecmp* strndup strspn strcspn strsep "
	"strftime* localtime* gmtime* mktime time gettimeofday clock_get* getenv qsort* msort_with_tmp bsearch exit "
	"run_exit_handlers dynamic_cast";

static bool is_listed(const char *names, const char *name)
{
	for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
		bool is_prefix = names[length - 1] == '*';

		if (*names == *name && strncmp(names, name, length - is_prefix) == 0 && (is_prefix || !name[length]))
			return true;
	}
	return false;
}

enum machinery machinery_of(const struct source_frame *frame, bool is_kernel)
{
	const struct name_class *classes = is_kernel ? in_kernel : in_user_space;
	size_t count = is_kernel ? ARRAY_COUNT(in_kernel) : ARRAY_COUNT(in_user_space);
	const char *function = or_empty(frame->function);

	for (size_t i = 0; i < count; i++)
		if (is_listed(classes[i].names, function))
			return classes[i].machinery;
	if (starts_with(function, "operator new") || starts_with(function, "operator delete"))
		return GENERAL_HELPER;
	array_each (folder, helper_folders)
		if (strstr(or_empty(frame->file), *folder))
			return GENERAL_HELPER;
	return !is_kernel && (frame->is_in_c_library || is_listed(system_libraries, or_empty(frame->object)))
		       ? GENERAL_HELPER
		       : NO_MACHINERY;
}

void mark_static_c_library(struct source_stack *stack)
{
	bool is_called_by_library = false;

	for (size_t i = stack->is_kernel ? 0 : stack->count; i--;) {
		struct source_frame *frame = &stack->frames[i];
		const char *name = or_empty(frame->function);

		/* Where the program has no lines either, what the library calls may be the program's callback. */
		frame->is_in_c_library = !frame->file && (is_listed(c_library_functions, name + strspn(name, "_")) ||
							  (is_called_by_library && frame->object_has_lines));
		is_called_by_library = frame->is_in_c_library && !is_system_caller(name) && !frame->is_stopped;
	}
}

void assume_signal_frame(struct source_stack *stack)
{
	size_t trampoline = 0;

	for (size_t i = 0; i < stack->count && !stack->is_kernel; i++) {
		const struct source_frame *frame = &stack->frames[i];

		if (frame->is_stopped || is_system_caller(or_empty(frame->function)) ||
		    is_entry_point(or_empty(frame->function)))
			return;
		if (machinery_of(frame, false) != NO_MACHINERY) {
			if (!trampoline && !frame->function && !frame->is_indexed)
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

bool is_entry_point(const char *function)
{
	return is_listed("main sys_* start_kernel", function);
}

bool is_system_caller(const char *function)
{
	return is_listed("_start __libc_start_* start_thread clone3 __clone* thread_start __start_context "
			 "__startcontext execute_native_thread_routine asan_thread_start kthread",
			 function);
}
