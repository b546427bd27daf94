#include "query/crash/function_roles.h"

#include <fnmatch.h>
#include <pthread.h>

#include "common/memory.h"

enum {
	USER = 1,
	KERNEL = 2,
	BOTH = USER | KERNEL
};

/* Blank-separated names, as source_level_name() gives them, in which `*` stands for any characters. */
static const struct {
	unsigned spaces;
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
	/* Go's mcall() moves to the start of the scheduler's stack. */
	{ USER, STARTS_THREAD | ENDS_TRACE,
	  "clone makecontext __makecontext runtime.clone runtime.clone.abi0 runtime.mcall runtime.mcall.abi0" },
	{ USER, STARTS_THREAD | ENDS_TRACE | SYSTEM_CALLER | IS_RETURNED_TO,
	  "__start_context __startcontext __makecontext_ret make_fcontext runtime.goexit runtime.goexit.abi0" },
	{ USER, ENDS_TRACE | SYSTEM_CALLER,
	  "__libc_start_call_main __libc_init start_thread __start_thread* _dl_start*" },
	{ USER, SYSTEM_CALLER,
	  "execute_native_thread_routine asan_thread_start __tsan_thread_start_func g_thread_proxy "
	  "QThreadPrivate::start thread_native_entry std::rt::lang_start*" },
	{ USER, ENDS_TRACE | ENTRY_POINT, "main main.main" },

	/* The C and C++ libraries. */
	{ USER, STOPS_PROGRAM, "abort" },
	{ USER, STOPS_PROGRAM | AWAITS_SIGNAL, "raise gsignal kill tgkill pthread_kill __pthread_kill*" },
	{ USER, AWAITS_SIGNAL,
	  "pause __libc_pause sleep usleep nanosleep __nanosleep* clock_nanosleep __clock_nanosleep* sigsuspend "
	  "__sigsuspend poll __poll ppoll select __select epoll_wait read __libc_read wait4 __wait4 pthread_join "
	  "pthread_cond_* __futex_*" },
	{ USER, WRITES_REPORT,
	  "backtrace __backtrace __libc_message* __assert_fail_base __cxxabiv1::__terminate std::__terminate "
	  "std::terminate __gnu_cxx::__verbose_terminate_handler demangling_terminate_handler abort_message "
	  "__abort_message std::*__libcpp_verbose_abort" },
	{ USER, REPORTS_CALLER,
	  "__assert_fail __assert_perror_fail __libc_assert_fail __malloc_assert __assert __assert2 __stack_chk_fail* "
	  "__fortify_fail* __chk_fail __libc_fatal malloc_printerr __cxa_throw __cxa_rethrow __cxa_pure_virtual "
	  "__cxa_call_terminate __cxa_call_unexpected __cxa_bad_* __cxa_throw_bad_* __cxxabiv1::__cxa_* "
	  "std::rethrow_exception std::*__throw_* std::__glibcxx_assert_fail std::__replacement_assert "
	  "__gnu_debug::_Error_formatter::_M_error __clang_call_terminate __gxx_personality_v0 "
	  "__cxxabiv1::__gxx_personality_v0 _Unwind_RaiseException* _Unwind_Resume* boost::throw_exception "
	  "boost::assertion_failed*" },
	{ USER, GENERAL_HELPER,
	  "memcpy memmove memset memcmp memchr mempcpy bcmp strlen strnlen strcpy stpcpy strncpy strcat strcmp "
	  "strncmp strchr strrchr strdup strstr __mem* __str* __stp* __wcs* __wmem* __rawmemchr* malloc calloc "
	  "realloc free cfree _int_* __libc_malloc __libc_calloc __libc_realloc __libc_free unlink_chunk "
	  "malloc_consolidate munmap_chunk tcache_get* tcache_put* __kernel_vsyscall printf fprintf sprintf snprintf "
	  "asprintf vprintf vfprintf vsprintf vsnprintf vasprintf __*printf_chk __*printf_internal __printf_* "
	  "__vfprintf* printf_positional printf_core buffered_vfprintf _IO_* __lll_* lll_* futex_wait __futex_* "
	  "__pthread_* ___pthread_* __syscall_cancel* __internal_syscall_cancel std::* __gnu_cxx::* __gthread_*" },

	/* Sanitizers and valgrind. */
	{ USER, WRITES_REPORT, "__asan::* __ubsan::* __tsan::* __msan::* __lsan::* __hwasan::* __sanitizer*" },
	{ USER, REPORTS_CALLER,
	  "__asan_* __ubsan_* __tsan_read* __tsan_write* __tsan_atomic* __tsan_unaligned_* __msan_* __lsan_* "
	  "__hwasan_*" },
	{ USER, GENERAL_HELPER, "_vgr* _vgw* printf_common MemcmpInterceptorCommon" },

	/* Rust, in programs and in the kernel, and Go. */
	{ BOTH, WRITES_REPORT,
	  "rust_helper_BUG rust_begin_unwind rust_panic __rust_start_panic __rust_abort __rustc::* "
	  "__rust_foreign_exception rust_oom __rg_oom __rdl_oom panic_abort::* panic_unwind::* std::process::abort "
	  "std::sys*::abort_internal std::panicking::begin_panic* std::panicking::rust_panic* std::panicking::panic_* "
	  "std::panicking::default_hook* std::sys*::__rust_end_short_backtrace std::backtrace* core::panicking::*" },
	{ BOTH, REPORTS_CALLER,
	  "core::option::*_failed core::result::unwrap_failed core::slice::*_fail* core::str::slice_error_fail* "
	  "core::cell::panic_* alloc::alloc::handle_alloc_error alloc::raw_vec::capacity_overflow "
	  "alloc::raw_vec::handle_error std::panic::panic_any" },
	{ BOTH, GENERAL_HELPER,
	  "core::ptr::* core::slice::* core::str::* core::ops::* core::fmt::* core::iter::* core::option::* "
	  "core::result::* core::cell::* core::num::* core::mem::* core::sync::* core::intrinsics::* core::hint::* "
	  "core::array::* core::cmp::* core::ub_checks::* alloc::alloc::* alloc::vec::* alloc::raw_vec::* "
	  "alloc::string::* alloc::sync::* alloc::rc::* alloc::boxed::* alloc::collections::* alloc::fmt::* "
	  "alloc::slice::* hashbrown::* <core::* <alloc::* <std::* <hashbrown::* <usize* <&T* __rust_alloc* "
	  "__rust_dealloc __rust_realloc __rust_try rust_helper_*" },
	{ USER, WRITES_REPORT, "panic runtime.gopanic runtime.throw runtime.fatal*" },
	{ USER, GENERAL_HELPER,
	  "runtime.* runtime/* internal/runtime/* internal/sync.* internal/bytealg.* sync.* sync/atomic.* reflect.* "
	  "log.Panic* log.(*Logger).Panic*" },

	/* The fatal calls of libraries and of well-known programs, which mostly return for a milder message. */
	{ USER, WRITES_REPORT,
	  "google::LogMessage::* google::logging_fail google::DumpStackTrace* google::glog_internal_namespace_::* "
	  "DumpStackTraceAndExit nglog::LogMessage::* absl::*log_internal::* logging::LogMessage::* base::debug::* "
	  "base::ImmediateCrash folly::symbolizer::* folly::LogCategory::* folly::LogStreamProcessor::* _g_log_abort "
	  "g_abort g_log_default_handler g_log_writer_default g_log_structured_array g_logv g_assertion_message "
	  "qAbort qt_message* qt_maybe_message_fatal os::abort os::die VMError::report* node::Abort "
	  "node::DumpNativeBacktrace node::DumpBacktrace v8::base::OS::Abort v8::base::debug::* my_print_stacktrace "
	  "my_write_core _Py_DumpStack fatal_error_exit boost::stacktrace::* StackTrace::* ceph::BackTrace::* "
	  "ceph::ClibBackTrace::* reraise_fatal" },
	{ USER, REPORTS_CALLER,
	  "google::LogMessageFatal::* google::ErrnoLogMessage::* google::NullStreamFatal::* google::RawLog__ "
	  "nglog::LogMessageFatal::* google::protobuf::internal::Log* absl::*log_internal::LogMessage*Fatal::* "
	  "absl::*raw_log*internal::* absl::*ThrowStd* absl::*internal_statusor::* logging::*Error::~* "
	  "logging::LogMessageFatal::* logging::*LogMessage::~* folly::LogStreamVoidify::* "
	  "folly::detail::safe_assert_terminate* folly::throw_exception folly::terminate_with g_log g_log_structured "
	  "g_log_structured_standard g_log_variant g_error g_assertion_message_* g_assert_warning "
	  "g_return_if_fail_warning g_warn_message QMessageLogger::* QDebug::~QDebug qt_assert qt_assert_x qFatal "
	  "qTerminate "
	  "qBadAlloc qt_check_pointer ExceptionalCondition errfinish elog_finish pg_re_throw report_vm_error "
	  "report_vm_status_error report_vm_out_of_memory report_fatal report_should_not_* report_unimplemented "
	  "report_untested report_java_out_of_memory vm_abort jni_FatalError ReportJNIFatalError node::Assert "
	  "node::OnFatalError node::OOMErrorHandler v8::Utils::Report*Failure v8::internal::*FatalProcessOutOfMemory "
	  "V8_Fatal V8_Dcheck Py_FatalError _Py_FatalError* _PyObject_AssertFailed ut_dbg_assertion_failed "
	  "ib::fatal::~fatal ib::fatal_or_error::~fatal_or_error DB::abortOnFailedAssertion DB::Exception::Exception "
	  "ceph::__ceph_assert* ceph::__ceph_abort* _serverAssert* _serverPanic log_assert_failed* mozalloc_abort "
	  "llvm::report_fatal_error llvm::llvm_unreachable_internal rb_bug rb_assert_failure*" },
	{ USER, HANDLES_FAULT,
	  "FailureSignalHandler google::*FailureSignalHandler absl::*FailureSignalHandler AbslFailureSignalHandler "
	  "StackDumpSignalHandler base::debug::StackDumpSignalHandler folly::symbolizer::*ignalHandler "
	  "signalHandler innerSignalHandler handle_fatal_signal handle_oneshot_fatal_signal faulthandler_fatal_error "
	  "JVM_handle_linux_signal sigsegvHandler" },
	{ USER, GENERAL_HELPER,
	  "g_malloc* g_realloc* g_free g_slice_* g_str* g_mutex_* g_rec_mutex_* g_cond_* g_hash_table_* g_object_ref "
	  "g_object_unref g_type_check_* g_*printf QMutex::* QBasicMutex::* QWaitCondition::* absl::*Mutex::* "
	  "absl::*synchronization_internal::* palloc* repalloc* pfree MemoryContextAlloc* AllocSet* pg_*printf dopr" },

	/* Whether the inner functions of these have names depends on what is indexed. */
	{ USER, SYSTEM_LIBRARY,
	  "libc.so* libc-2.* libm.so* libm-2.* libpthread.so* libpthread-2.* libdl.so* libdl-2.* librt.so* librt-2.* "
	  "ld-linux* ld-2.* ld.so* ld64.so* ld-musl* libc.musl* libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* "
	  "libasan.so* libubsan.so* libtsan.so* liblsan.so* libhwasan.so* libclang_rt.* libjemalloc.so* libtcmalloc* "
	  "libmimalloc* libunwind* vgpreload_* linux-vdso* linux-gate* [vdso]" },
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
	  "__irq_usr __dabt_usr __pabt_usr __ret_from_fork secondary_start* start_secondary "
	  "smp_start_secondary __secondary_switched __primary_switched start_here_common handle_exception* "
	  "handle_syscall syscall_common restart_int_handler startup_continue" },
	{ KERNEL, ENDS_TRACE | ENTRY_POINT, "start_kernel" },
	{ KERNEL, ENTRY_POINT, "sys_*" },
	{ KERNEL, SYSTEM_CALLER, "kthread" },
	{ KERNEL, STARTS_PROCESS | ENDS_TRACE, "secondary_startup_64* common_startup_64 start_cpu" },
	{ KERNEL, STARTS_THREAD, "ret_from_fork ret_from_fork_asm" },

	/* Faults, and the interrupts that find a processor stuck or stop it. */
	{ KERNEL, HANDLES_FAULT,
	  "oops_end die die_addr __die die_kernel_fault __do_kernel_fault arm64_notify_die arm_notify_die "
	  "page_fault_oops no_context kernelmode_fixup_or_oops report_bug handle_bug bug_handler bug_brk_handler "
	  "exc_invalid_op exc_double_fault exc_general_protection do_trap do_error_trap handle_stack_overflow "
	  "panic_bad_stack handle_bad_stack bad_page_fault __bad_page_fault program_check_exception "
	  "kfence_handle_page_fault do_tag_check_fault arm64_serror_panic do_serror mce_panic do_machine_check "
	  "nmi_panic unknown_nmi_error io_check_error pci_serr_error" },
	{ KERNEL, HANDLES_FAULT,
	  "watchdog_timer_fn watchdog_overflow_callback watchdog_hardlockup_check soft_nmi_interrupt "
	  "rcu_dump_cpu_stacks print_cpu_stall print_other_cpu_stall check_cpu_stall rcu_sched_clock_irq "
	  "rcu_check_callbacks nmi_cpu_backtrace nmi_cpu_backtrace_handler stop_this_cpu smp_stop_nmi_callback "
	  "crash_nmi_callback local_cpu_stop ipi_cpu_stop ipi_cpu_crash_stop" },
	{ KERNEL, PANICS, "panic vpanic" },

	/* Reports, and the checks that make them. */
	{ KERNEL, WRITES_REPORT,
	  "dump_stack* __dump_stack show_stack show_regs dump_backtrace unwind_backtrace walk_stackframe "
	  "sched_show_task crash_kexec __crash_kexec machine_kexec crash_setup_regs __warn __warn_printk "
	  "check_panic_on_warn kasan_* __kasan_report print_report print_address_description end_report kmsan_report "
	  "kcsan_report* ubsan_* kfence_report_error print_circular_bug* print_deadlock_bug print_usage_bug "
	  "print_bad_irq_dependency print_irq_inversion_bug print_unlock_imbalance_bug print_lock_* "
	  "print_held_locks_bug print_freed_lock_bug check_noncircular check_prev_add* check_irq_usage check_deadlock "
	  "validate_chain mark_lock* __lock_acquire spin_dump spin_bug rwlock_bug debug_print_object print_trailer "
	  "slab_err __slab_err object_err check_bytes_and_report check_object check_slab bad_page print_bad_pte "
	  "dump_header oom_kill_process check_panic_on_oom out_of_memory mem_cgroup_out_of_memory warn_alloc "
	  "spl_dumpstack spl_debug_dumpstack libcfs_call_trace libcfs_debug_dumpstack vcmn_err" },
	{ KERNEL, REPORTS_CALLER,
	  "warn_slowpath* __stack_chk_fail fortify_panic __fortify_panic __fortify_report __kasan_check_* "
	  "__kasan_slab_free __kasan_kfree_large kasan_check_range __asan_* __hwasan_* check_memory_region* "
	  "check_region_inline __msan_* kmsan_internal_check_memory kcsan_setup_watchpoint kcsan_found_watchpoint "
	  "__tsan_* __ubsan_* __might_sleep ___might_sleep __might_resched __might_fault __cant_sleep __cant_migrate "
	  "__schedule_bug refcount_warn_saturate __list_add_valid* __list_del_entry_valid* usercopy_abort "
	  "__check_object_size __copy_overflow check_preemption_disabled lockdep_rcu_suspicious lock_acquire "
	  "lock_release debug_check_no_locks_* debug_check_no_obj_freed debug_object_* __debug_object_init skb_panic "
	  "skb_over_panic skb_under_panic alloc_debug_processing free_debug_processing free_to_partial_list "
	  "__alloc_pages_slowpath try_charge_memcg try_charge assfail asswarn assertfail btrfs_assertfail spl_panic "
	  "spl_debug_bug spl_assert cmn_err zfs_panic_recover lbug_with_loc __ext4_error* __ext4_std_error "
	  "__btrfs_panic "
	  "xfs_error_report xfs_corruption_error" },

	/* Strings, lists and memory. */
	{ KERNEL, HIDES_CALLEES, "vsnprintf bstr_printf vsscanf" },
	{ KERNEL, GENERAL_HELPER,
	  "memcpy* memmove* memset* __memcpy* __memmove* __memset* memcmp bcmp memchr* strlen strnlen strcpy strncpy "
	  "strlcpy strscpy* sized_strscpy strcat strlcat strcmp strncmp strcasecmp strncasecmp strchr strrchr strstr "
	  "kstrdup* kstrndup kmemdup* snprintf scnprintf sprintf vscnprintf vsprintf kasprintf kvasprintf* sscanf "
	  "seq_printf seq_vprintf seq_puts seq_buf_*printf sysfs_emit* printk _printk vprintk* dev_printk* "
	  "dev_vprintk* _dev_* __dev_printk __dynamic_*_dbg __dynamic_pr_debug rep_movs_alternative "
	  "copy_user_*_string copy_user_generic* _copy_to_user _copy_from_user __arch_copy_*_user list_add "
	  "list_add_tail __list_add list_del list_del_init __list_del* list_move* __refcount_* refcount_* "
	  "instrument_* __kasan_* kmsan_* kcsan_* kfence_* __kfence_*" },
	{ KERNEL, GENERAL_HELPER,
	  "__alloc_pages* __alloc_frozen_pages* alloc_pages* alloc_frozen_pages* get_page_from_freelist "
	  "__get_free_pages get_free_pages get_zeroed_page __folio_alloc* folio_alloc* vma_alloc_folio folio_prealloc "
	  "alloc_anon_folio alloc_zeroed_user_highpage* filemap_alloc_folio __page_cache_alloc __mem_cgroup_charge* "
	  "mem_cgroup_charge* mem_cgroup_try_charge* charge_memcg __memcg_kmem_charge* obj_cgroup_charge* "
	  "__memcg_slab_post_alloc_hook __kmalloc* ___kmalloc* kmalloc* __do_kmalloc* kvmalloc* __kvmalloc* krealloc* "
	  "__do_krealloc vmalloc* vzalloc* __vmalloc* mempool_alloc* kmem_cache_alloc* __kmem_cache_alloc* "
	  "slab_alloc* __slab_alloc* ___slab_alloc new_slab* allocate_slab alloc_slab_page cache_grow_begin "
	  "cache_alloc_refill kfree kvfree vfree kfree_sensitive __kmem_cache_free kmem_cache_free slab_free* "
	  "__slab_free do_slab_free set_freepointer" },

	/* Timers, work and pages, which object debugging checks. */
	{ KERNEL, GENERAL_HELPER,
	  "debug_*activate debug_*_init debug_rcu_head_* timer_fixup_* work_fixup_* init_timer* timer_init_key* "
	  "add_timer* "
	  "mod_timer* __mod_timer enqueue_timer del_timer* timer_delete* __timer_delete* __try_to_del_timer_sync "
	  "hrtimer_start* hrtimer_cancel hrtimer_try_to_cancel __init_work insert_work __queue_work queue_work_on "
	  "__queue_delayed_work queue_delayed_work_on try_to_grab_pending call_rcu __call_rcu* kvfree_call_rcu "
	  "might_alloc "
	  "prepare_alloc_pages slab_pre_alloc_hook fs_reclaim_acquire __free_pages* free_pages* free_unref_page* "
	  "__free_frozen_pages free_pcp_prepare free_page_is_bad* check_free_page* check_new_page*" },

	/* Locks and waits. */
	{ KERNEL, GENERAL_HELPER,
	  "spin_lock* spin_unlock* _raw_spin_* __raw_spin_* do_raw_spin_* _raw_read_* _raw_write_* do_raw_read_* "
	  "do_raw_write_* queued_spin_* queued_read_lock* queued_write_lock* native_queued_spin_* __pv_queued_spin_* "
	  "pv_wait* kvm_wait arch_spin_lock_* osq_lock mutex_lock* mutex_trylock* mutex_unlock __mutex_* "
	  "mutex_spin_on_owner mutex_optimistic_spin __ww_mutex_* ww_mutex_* rt_mutex_* __rt_mutex_* rt_spin_* "
	  "rt_read_* rt_write_* rtlock_* rwbase_* down down_* __down* up up_read up_write __up_* rwsem_* __rwsem_* "
	  "call_rwsem_* percpu_down_* __percpu_down_* percpu_rwsem_wait debug_mutex_* debug_spin_* lockdep_* "
	  "lock_is_held* lock_acquired lock_contended register_lock_class look_up_lock_class check_flags "
	  "trace_hardirqs_* debug_smp_processor_id preempt_count_* __local_bh_*" },
	{ KERNEL, GENERAL_HELPER,
	  "context_switch __switch_to* finish_task_switch __schedule __schedule_loop schedule schedule_timeout* "
	  "schedule_hrtimeout* schedule_preempt_disabled schedule_rtlock schedule_debug io_schedule* "
	  "preempt_schedule* __cond_resched* _cond_resched yield wait_for_common* __wait_for_common "
	  "do_wait_for_common wait_for_completion* wait_woken prepare_to_wait* finish_wait __wait_on_bit* "
	  "out_of_line_wait_on_bit* bit_wait* __wait_on_buffer __lock_buffer folio_wait_* wait_on_page_* "
	  "__folio_lock* __lock_page* __lock_sock lock_sock_nested rtnl_lock* submit_bio_wait blk_wait_io flush_work "
	  "__flush_work flush_delayed_work flush_workqueue __flush_workqueue drain_workqueue cancel_work_sync "
	  "cancel_delayed_work_sync __cancel_work_timer __cancel_work_sync synchronize_rcu* synchronize_sched* "
	  "synchronize_srcu* __synchronize_srcu __wait_rcu_gp rcu_barrier msleep* usleep_range* delay_tsc delay_loop "
	  "delay_halt* delay_mwaitx __delay __udelay __ndelay __const_udelay udelay __timer_delay read_current_timer "
	  "cv_wait_common __cv_*wait*" },
};

struct entry {
	struct span start; /* up to the first `*` */
	bool is_prefix;
	char *pattern; /* the whole name, if it goes on after that `*`; else NULL */
	unsigned roles;
	unsigned roles_from_here; /* of it and those after it in its bucket */
};

/* Every frame of a log is looked up, so the names are sorted by their first character that is no underscore. */
#define BUCKET_COUNT 32
static VECTOR(struct entry) buckets[2][BUCKET_COUNT];

static char first_character(struct span name)
{
	size_t first = 0;

	while (first + 1 < name.length && name.start[first] == '_')
		first++;
	return name.start[first];
}

static void add_entry(struct span name, unsigned spaces, unsigned roles)
{
	const char *star = memchr(name.start, '*', name.length);
	struct entry entry = { { name.start, star ? (size_t)(star - name.start) : name.length }, star, NULL, roles };
	bool is_in_all = first_character(name) == '*';
	unsigned first = is_in_all ? 0 : (unsigned char)first_character(name) % BUCKET_COUNT;

	if (entry.start.length + 1 < name.length)
		entry.pattern = must_copy_part(name.start, name.length);
	for (unsigned number = first; number < (is_in_all ? BUCKET_COUNT : first + 1); number++)
		for (unsigned is_kernel = 0; is_kernel < 2; is_kernel++)
			if (spaces & (is_kernel ? KERNEL : USER)) {
				size_t at = buckets[is_kernel][number].count;

				vector_push(&buckets[is_kernel][number], entry);
				for (at++; at-- && roles & ~buckets[is_kernel][number].items[at].roles_from_here;)
					buckets[is_kernel][number].items[at].roles_from_here |= roles;
			}
}

void add_function_roles(const char *name, unsigned roles)
{
	add_entry((struct span){ must_copy(name), strlen(name) }, BOTH, roles);
}

static void add_rows(void)
{
	struct span name;

	array_each (row, rows)
		for (const char *next = row->names; scan_word(&next, &name);)
			add_entry(name, row->spaces, row->roles);
}

static bool matches(const struct entry *entry, struct span name)
{
	if ((entry->is_prefix ? entry->start.length > name.length : entry->start.length != name.length) ||
	    memcmp(entry->start.start, name.start, entry->start.length) != 0)
		return false;

	auto_free char *whole = entry->pattern ? must_copy_part(name.start, name.length) : NULL;

	return !whole || fnmatch(entry->pattern, whole, FNM_NOESCAPE) == 0;
}

unsigned wanted_roles(struct span name, bool is_kernel, unsigned wanted)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	unsigned roles = 0;

	pthread_once(&once, add_rows);
	if (name.length)
		vector_each (entry, &buckets[is_kernel][(unsigned char)first_character(name) % BUCKET_COUNT]) {
			if (!(entry->roles_from_here & wanted))
				break;
			if (entry->roles & wanted && matches(entry, name))
				roles |= entry->roles;
		}
	return roles & wanted;
}
