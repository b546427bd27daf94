#include "query/crash/function_roles.h"

#include <pthread.h>

#include "common/memory.h"

#define KERNEL true
#define USER false

/* Blank-separated names. One that ends in `*` stands for all that start so. */
static const struct {
	bool is_kernel;
	unsigned roles;
	const char *names;
} rows[] = {
	{ USER, INTERRUPTS_CALLER, "runtime.sigpanic* runtime.asyncPreempt*" },
	{ USER, RETURNS_FROM_SIGNAL,
	  "__restore_rt __restore __default_sa_restorer* __default_rt_sa_restorer* __kernel_rt_sigreturn* "
	  "__kernel_sigreturn __kernel_sigtramp* __kernel_start_sigtramp_rt64 __vdso_rt_sigreturn rt_sigreturn" },
	{ USER, STARTS_PROCESS | ENDS_TRACE | SYSTEM_CALLER, "_start _dl_start_user __libc_start_main*" },
	{ USER, STARTS_THREAD | ENDS_TRACE | SYSTEM_CALLER,
	  "clone3 __clone* __GI___clone* thread_start __thread_start" },
	{ USER, STARTS_THREAD | ENDS_TRACE, "clone makecontext __makecontext runtime.clone.abi0" },
	{ USER, STARTS_THREAD | ENDS_TRACE | SYSTEM_CALLER | IS_RETURNED_TO,
	  "__start_context __startcontext __makecontext_ret make_fcontext runtime.goexit runtime.goexit.abi0" },
	{ USER, ENDS_TRACE | SYSTEM_CALLER,
	  "__libc_start_call_main __libc_init start_thread __start_thread* _dl_start*" },
	{ USER, SYSTEM_CALLER, "execute_native_thread_routine asan_thread_start" },
	{ USER, ENDS_TRACE | ENTRY_POINT, "main" },
	{ USER, REPORTS_CALLER,
	  "__assert_fail* __assert_perror_fail __libc_assert_fail __assert __assert2 __stack_chk_fail* __fortify_fail* "
	  "__chk_fail __libc_message* __libc_fatal malloc_printerr __cxa_throw __cxa_rethrow __cxa_pure_virtual "
	  "__cxa_call_terminate __cxa_call_unexpected __cxa_bad_* __cxa_throw_bad_* __cxxabiv1::__terminate "
	  "std::terminate std::rethrow_exception std::__throw_* std::__glibcxx_assert_fail __clang_call_terminate "
	  "__gnu_cxx::__verbose_terminate_handler __gxx_personality_v0 _Unwind_RaiseException* _Unwind_Resume* "
	  "__asan* __ubsan* __tsan* __msan* __lsan* __hwasan* __sanitizer* g_assertion_message* "
	  "core::panicking::* std::panicking::begin_panic* std::panicking::rust_panic* rust_begin_unwind rust_panic "
	  "core::option::unwrap_failed core::option::expect_failed core::result::unwrap_failed "
	  "ceph::__ceph_assert* ceph::__ceph_abort* _serverAssert* _serverPanic" },
	{ USER, STOPS_PROGRAM, "abort raise gsignal kill tgkill pthread_kill __pthread_kill* std::process::abort" },
	{ USER, PRINTS_TRACE, "backtrace __backtrace" },
	{ USER, GENERAL_HELPER,
	  "memcpy memmove memset memcmp memchr mempcpy bcmp strlen strnlen strcpy stpcpy strncpy strcat strcmp strncmp "
	  "strchr strrchr strdup strstr __mem* __str* __stp* __wcs* __wmem* __rawmemchr* malloc calloc realloc free "
	  "cfree _int_* __libc_malloc __libc_calloc __libc_realloc __libc_free unlink_chunk malloc_consolidate "
	  "munmap_chunk __kernel_vsyscall std::* __gnu_cxx::* "
	  "core::ptr::* core::slice::* core::str::* core::ops::* core::fmt::* core::iter::* core::option::* "
	  "core::result::* core::cell::* runtime.*" },
	/* Whether their inner functions have names depends on what is indexed. */
	{ USER, SYSTEM_LIBRARY,
	  "libc.so* libc-2.* libm.so* libm-2.* libpthread.so* libpthread-2.* libdl.so* libdl-2.* librt.so* librt-2.* "
	  "ld-linux* ld-2.* ld.so* ld64.so* ld-musl* libc.musl* libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* "
	  "libasan.so* libubsan.so* libtsan.so* liblsan.so* libhwasan.so* libclang_rt.* libjemalloc.so* libtcmalloc* "
	  "linux-vdso* linux-gate* [vdso]" },
	{ USER, IN_C_LIBRARY,
	  "IO_* libc_* pthread_* isoc99_* isoc23_* dl_* sem_* printf* fprintf* sprintf* snprintf* asprintf* dprintf* "
	  "vprintf* vfprintf* vsprintf* vsnprintf* vasprintf* vdprintf* sscanf fscanf vfscanf* puts fputs fputc putc "
	  "fgets* fgetc getc getline getdelim fopen* fclose fread* fwrite* fflush fseek* ftell* feof ferror fileno "
	  "readdir* closedir atoi atol atoll atof strto* strncat strcasecmp* strncasecmp* strndup strspn strcspn "
	  "strsep "
	  "strftime* localtime* gmtime* mktime time gettimeofday clock_get* getenv qsort* msort_with_tmp bsearch exit "
	  "run_exit_handlers dynamic_cast" },

	{ KERNEL, INTERRUPTS_CALLER,
	  "asm_common_interrupt asm_spurious_interrupt asm_sysvec_* asm_exc_* apic_timer_interrupt ret_from_intr "
	  "end_repeat_nmi el1h_64_irq el1h_64_fiq el1h_64_sync el1h_64_error el1_irq el1_sync __irq_svc __dabt_svc "
	  "__pabt_svc __und_svc*" },
	{ KERNEL, IS_RETURNED_TO,
	  "return_to_handler __kretprobe_trampoline kretprobe_trampoline arch_rethook_trampoline" },
	{ KERNEL, IS_RETURNED_TO | ENDS_TRACE,
	  "ret_fast_syscall ret_from_exception ret_from_fork ret_from_fork_asm ret_from_kernel_thread ret_from_syscall "
	  "ret_to_user" },
	{ KERNEL, ENDS_TRACE,
	  "ret_from_* ret_to_user_* entry_SYS* entry_INT80* asm_int80* system_call* el0t_* el0_sync* "
	  "__sys_trace_return* "
	  "__irq_usr __dabt_usr __pabt_usr __ret_from_fork secondary_start* common_startup_64 start_secondary "
	  "smp_start_secondary __secondary_switched __primary_switched start_here_common handle_exception* "
	  "handle_syscall syscall_common restart_int_handler startup_continue" },
	{ KERNEL, ENDS_TRACE | ENTRY_POINT, "start_kernel" },
	{ KERNEL, ENTRY_POINT, "sys_*" },
	{ KERNEL, SYSTEM_CALLER, "kthread" },
	{ KERNEL, HANDLES_FAULT,
	  "oops_end die die_addr __die die_kernel_fault arm64_notify_die page_fault_oops no_context report_bug "
	  "handle_bug bug_handler bug_brk_handler exc_invalid_op do_trap do_error_trap handle_stack_overflow "
	  "panic_bad_stack program_check_exception watchdog_timer_fn watchdog_overflow_callback "
	  "watchdog_hardlockup_check rcu_dump_cpu_stacks rcu_sched_clock_irq rcu_check_callbacks "
	  "nmi_cpu_backtrace_handler kfence_handle_page_fault nmi_panic" },
	{ KERNEL, REPORTS_CALLER,
	  "__warn warn_slowpath* __warn_printk check_panic_on_warn __stack_chk_fail fortify_panic __fortify_panic "
	  "kasan_* __kasan_* __asan_* __hwasan_* check_memory_region* check_region_inline kmsan_* __msan_* kcsan_* "
	  "__tsan_* ubsan_* __ubsan_* kfence_* __might_sleep ___might_sleep __might_resched __might_fault "
	  "__schedule_bug refcount_warn_saturate __list_add_valid* __list_del_entry_valid* usercopy_abort "
	  "__check_object_size check_preemption_disabled lockdep_rcu_suspicious __lock_acquire lock_acquire "
	  "lock_release skb_panic skb_over_panic skb_under_panic assfail asswarn warn_alloc slab_err object_err" },
	{ KERNEL, PANICS, "panic vpanic" },
	{ KERNEL, PRINTS_TRACE,
	  "dump_stack* __dump_stack show_stack dump_backtrace unwind_backtrace walk_stackframe "
	  "crash_kexec __crash_kexec machine_kexec crash_setup_regs" },
	{ KERNEL, GENERAL_HELPER,
	  "memcpy* memmove* memset* __memcpy* __memmove* __memset* memcmp strlen strnlen strcpy strscpy strcmp strncmp "
	  "__alloc_pages* __alloc_frozen_pages* alloc_pages* __kmalloc* ___kmalloc* kmalloc* __do_kmalloc* kvmalloc* "
	  "__kvmalloc* kmem_cache_alloc* __kmem_cache_alloc* slab_alloc* __slab_alloc* ___slab_alloc "
	  "kfree __kmem_cache_free kmem_cache_free slab_free* __slab_free do_slab_free set_freepointer "
	  "list_add list_add_tail __list_add list_del list_del_init __list_del* list_move* __refcount_* refcount_* "
	  "spin_lock* spin_unlock* _raw_spin_* __raw_spin_* do_raw_spin_* queued_spin_* native_queued_spin_* "
	  "mutex_lock* mutex_unlock __mutex_* down_read down_write instrument_* "
	  "context_switch __switch_to __schedule __schedule_loop schedule schedule_* io_schedule*" },
};

struct entry {
	struct span name;
	bool is_prefix;
	unsigned roles;
};

/* Every frame of a log is looked up, so the names are sorted by the first character that is no underscore. */
typedef VECTOR(struct entry) bucket;
static bucket buckets[2][32];

static bucket *bucket_of(struct span name, bool is_kernel)
{
	size_t first = 0;

	while (first + 1 < name.length && name.start[first] == '_')
		first++;
	return &buckets[is_kernel][name.start[first] & 31];
}

static void fill_buckets(void)
{
	array_each (row, rows) {
		struct span name;

		for (const char *next = row->names; scan_word(&next, &name);) {
			bool is_prefix = next[-1] == '*';

			name.length -= is_prefix;
			vector_push(bucket_of(name, row->is_kernel), (struct entry){ name, is_prefix, row->roles });
		}
	}
}

unsigned function_roles(struct span name, bool is_kernel)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	unsigned roles = 0;

	pthread_once(&once, fill_buckets);
	if (name.length)
		vector_each (entry, bucket_of(name, is_kernel))
			if ((entry->is_prefix ? entry->name.length <= name.length
					      : entry->name.length == name.length) &&
			    memcmp(entry->name.start, name.start, entry->name.length) == 0)
				roles |= entry->roles;
	return roles;
}
