/* Signatures, the names that they are made of, folding, and the faulting instruction. */
#include "query/report/command_line.h"
#include "query/report/fold.h"
#include "query/report/function_names.h"
#include "query/report/instruction.h"
#include "query/report/short_name.h"
#include "query/report/signature.h"
#include "tests/unit/unit.h"

static void names_are_the_source_s_own(void **state)
{
	/* The demangled forms are c++filt's. */
	static const struct {
		const char *raw, *plain, *wanted;
	} rows[] = {
		{ "f.constprop.0.isra.0", NULL, "f" },
		{ "f.cold", NULL, "f" },
		{ "f.llvm.123456", NULL, "f" },
		{ "main.partition", NULL, "main.partition" },
		{ "main.(*Shop).Price", NULL, "main.(*Shop).Price" },
		{ "memcpy@@GLIBC_2.14", NULL, "memcpy" },
		{ "__GI_abort", NULL, "abort" },
		{ "__arm64_sys_write", NULL, "sys_write" },
		{ "__do_page_fault", NULL, "__do_page_fault" },
		{ "_ZN4shop5priceEi", "shop::price(int)", "shop::price" },
		{ "_ZN4shop5priceEi.cold", "shop::price(int) [clone .cold]", "shop::price" },
		{ "_ZNK4shop4Cart4nameB5cxx11Ev", "shop::Cart::name[abi:cxx11]() const", "shop::Cart::name" },
		{ "_ZN4shop3sumImEET_S1_", "unsigned long shop::sum<unsigned long>(unsigned long)", "shop::sum" },
		{ "_ZN4shop4CartltERKS0_", "shop::Cart::operator<(shop::Cart const&)", "shop::Cart::operator<" },
		{ "_ZN4shop4CartclEv", "shop::Cart::operator()()", "shop::Cart::operator()" },
		{ "_ZdlPv", "operator delete(void*)", "operator delete" },
		{ "_ZN4shopL3taxEi", "shop::tax(int)", "tax" },
		{ "_ZN12_GLOBAL__N_13taxEi", "(anonymous namespace)::tax(int)", "tax" },
		{ "_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()() const", "operator()" },
		{ "_ZZNK4shop4Cart5totalEvENKUliE_clEi",
		  "shop::Cart::total() const::{lambda(int)#1}::operator()(int) const", "operator()" },
		{ "_ZN4shop14apply_operatorIiEEvT_", "void shop::apply_operator<int>(int)", "shop::apply_operator" },
		{ "_ZN4shopL12get_operatorEv", "shop::get_operator()", "get_operator" },
		{ "_ZNK4shop4CartcvmEv", "shop::Cart::operator unsigned long() const",
		  "shop::Cart::operator unsigned long" },
		{ "_ZN4shop4CartlsIiEEvT_", "void shop::Cart::operator<< <int>(int)", "shop::Cart::operator<<" },
		{ "_ZN4shop3sumIiEEDTplfp_fp_ET_", "decltype ({parm#1}+{parm#1}) shop::sum<int>(int)", "shop::sum" },
		{ "_ZN4shop4passIiEEDcT_", "decltype(auto) shop::pass<int>(int)", "shop::pass" },
		{ "_ZN4shop5makerIiEEPFviET_", "void (*shop::maker<int>(int))(int)", "shop::maker" },
		{ "_ZN4shop5smallILi3EEENSt9enable_ifIXltT_Li9EEiE4typeEv",
		  "std::enable_if<(3)<(9), int>::type shop::small<3>()", "shop::small" },
		{ "_ZN4shop3bigILi3EEENSt9enable_ifIXgtT_Li1EEiE4typeEv",
		  "std::enable_if<((3)>(1)), int>::type shop::big<3>()", "shop::big" },
		{ "kmalloc_noprof", NULL, "kmalloc" },
		{ "shop::take::h0123456789abcdef", NULL, "shop::take" },
		{ "tax<long>", NULL, "tax" },
		{ "shop::price(int)", NULL, "shop::price" },
	};

	(void)state;
	array_each (row, rows) {
		auto_free char *name = source_level_name(row->raw, row->plain);

		assert_string_equal(name, row->wanted);
	}
}

static void long_names_lose_their_least_telling_parts_first(void **state)
{
	static const struct {
		const char *name;
		size_t room;
		const char *wanted;
	} rows[] = {
		{ "a::f<b<c<int>>>(d<int> const&)", 30, "a::f<b<c<int>>>(d<int> const&)" },
		{ "a::f<b<c<unsigned>>>(d<int>)", 24, "a::f<b<c<...>>>(d<int>)" },
		{ "a::f<b<c<unsigned>>>(d<int>)", 17, "a::f<...>(d<...>)" },
		{ "a::operator<<(stream<char>&, int)", 20, "a::operator<<(...)" },
		{ "a<long>::operator()(long, long)", 24, "a<...>::operator()(...)" },
		{ "very::long::scope::f()", 12, "...cope::f()" },
	};

	(void)state;
	array_each (row, rows) {
		auto_text text name = { 0 };

		put_short_name(&name, row->name, row->room);
		assert_string_equal(text_string(&name), row->wanted);
	}
}

/* Blank-separated names. `!` marks one that was stopped, `?` one without a name, and `0` an address in no object. */
static void assert_signature(bool is_kernel, const char *functions, const char *wanted)
{
	auto_free struct source_stack *stack = must_allocate(1, sizeof(*stack));
	auto_free char *words = must_copy(functions);
	struct signature signature = { 0 };
	char *rest = words;

	stack->is_kernel = is_kernel;
	for (char *word; (word = strsep(&rest, " "));) {
		bool is_stopped = *word == '!';

		word += is_stopped;
		stack->frames[stack->count++] = (struct source_frame){ .function = strchr("?0", *word) ? NULL : word,
								       .object = *word == '0' ? NULL : "libx.so",
								       .is_stopped = is_stopped };
	}
	make_signature(stack, &signature);
	assert_string_equal(text_string(&signature.words), wanted);
	text_free(&signature.words);
}

static void a_program_s_signature_leaves_the_machinery_out(void **state)
{
	(void)state;
	assert_signature(false, "!store price main __libc_start_call_main", "store < price");
	assert_signature(false, "!main __libc_start_call_main", "main");
	assert_signature(false, "!worker start_thread clone3", "worker");
	assert_signature(false, "!__strlen_avx2 label price", "label < price");
	assert_signature(false, "!__strlen_avx2", "strlen");
	assert_signature(false, "!0 price main", "price < main");
	assert_signature(false, "!__pthread_kill_implementation raise abort ? __assert_fail price main",
			 "price < main");
	assert_signature(false, "!? raise abort ? ? std::terminate __cxa_throw price main", "price < main");
	assert_signature(false, "!? raise abort __libc_message malloc_printerr _int_free free drop main",
			 "drop < main");
	assert_signature(false, "!? price", "?? in libx.so < price");
	assert_signature(false, "!runtime.memmove main.store main.main runtime.main", "main.store < main.main");
}

static void a_handler_counts_only_for_its_own_bug(void **state)
{
	(void)state;
	assert_signature(false, "on_fault __restore_rt !store price main", "store < price");
	assert_signature(false, "!? raise on_fault __restore_rt !store price main", "store < price");
	assert_signature(false, "on_abort __restore_rt !? raise abort price main", "price < main");
	assert_signature(false, "!tick on_alarm __restore_rt !price main", "tick < on_alarm");
	assert_signature(false, "!? raise abort __assert_fail on_alarm __restore_rt !pause price main", "on_alarm");
	assert_signature(false, "!? raise abort __assert_fail on_fault __restore_rt !store price main",
			 "store < price");
}

static void a_recursion_has_one_signature_wherever_it_ends(void **state)
{
#define TURNS "pong ping pong ping pong ping pong ping pong ping pong ping pong ping pong ping"
	(void)state;
	assert_signature(false, "!ping " TURNS, "ping <> pong");
	assert_signature(false, "!" TURNS " " TURNS " " TURNS " " TURNS " main", "ping <> pong");
	assert_signature(false, "!__strlen_avx2 label " TURNS " " TURNS, "ping <> pong");
	/* These stacks have not run out. */
	assert_signature(false, "!" TURNS " main", "pong < ping");
	assert_signature(false, "!store " TURNS " " TURNS " main", "store < pong");
	assert_signature(false, "!? raise abort check " TURNS " " TURNS, "check < pong");
}

static void a_kernel_s_signature_is_the_same_from_its_log_and_its_dump(void **state)
{
	(void)state;
	assert_signature(true, "dump_stack_lvl panic fire run_timers entry !idle", "fire");
	assert_signature(true, "!__crash_kexec panic fire run_timers entry !idle", "fire");
	assert_signature(true, "!store price vfs_write", "store < price");
	assert_signature(true, "!__crash_kexec panic oops_end exc_page_fault entry !store price vfs_write",
			 "store < price");
	assert_signature(true, "dump_stack_lvl panic watchdog_timer_fn run_timers entry !spin price", "spin < price");
	assert_signature(true, "dump_stack_lvl panic __stack_chk_fail price sys_write", "price < sys_write");
	assert_signature(true, "!sys_write sys_write do_syscall_64", "sys_write");
}

/* The stacks are those that each family's source gives. */
static void what_only_detects_waits_or_reports_does_not_sign(void **state)
{
	static const char *const in_kernel[] = {
		"__schedule schedule schedule_timeout wait_for_common __flush_work",
		"__schedule schedule schedule_preempt_disabled rwsem_down_write_slowpath down_write",
		"__schedule schedule rwsem_down_read_failed call_rwsem_down_read_failed down_read",
		"!__pv_queued_spin_lock_slowpath do_raw_spin_lock _raw_spin_lock_irqsave",
		"!dentry_name pointer vsnprintf seq_printf",
		"!debug_print_object debug_object_activate __mod_timer",
		"dump_stack print_circular_bug check_noncircular __lock_acquire lock_acquire __mutex_lock",
		"dump_stack_lvl print_report kasan_report kasan_check_range __asan_memcpy",
		"dump_stack_lvl dump_header oom_kill_process out_of_memory __alloc_pages_slowpath __alloc_pages",
		"!rust_helper_BUG __rustc::rust_begin_unwind core::panicking::panic_fmt core::option::unwrap_failed",
		"dump_stack_lvl spl_dumpstack spl_panic",
	};
	static const char *const in_program[] = {
		"!raise abort google::LogMessage::Fail google::LogMessage::Flush "
		"google::LogMessageFatal::~LogMessageFatal",
		"!raise abort absl::lts_20240116::log_internal::LogMessage::Die "
		"absl::lts_20240116::log_internal::LogMessageFatal::~LogMessageFatal",
		"!raise abort our_log_handler g_logv g_log",
		"!raise abort qAbort qt_message_fatal QMessageLogger::fatal qt_assert",
		"!raise abort errfinish",
		"!raise abort os::abort VMError::report_and_die report_vm_error",
	};

	(void)state;
	array_each (top, in_kernel) {
		auto_free char *functions = must_format("%s store price vfs_write", *top);

		assert_signature(true, functions, "store < price");
	}
	array_each (top, in_program) {
		auto_free char *functions = must_format("%s store price main", *top);

		assert_signature(false, functions, "store < price");
	}
}

static void a_reporter_deep_in_a_stack_discards_nothing(void **state)
{
	(void)state;
	assert_signature(true, "dump_stack __warn warn_slowpath_fmt store price __kasan_slab_free kfree drop",
			 "store < price");
	assert_signature(true, "!store price kfence_guarded_free kfree drop", "store < price");
	assert_signature(false, "!store price g_logv g_log main", "store < price");
}

static void what_may_be_a_reporter_makes_the_signature_longer(void **state)
{
	(void)state;
	assert_signature(false, "!raise abort die log_fatal store price", "die < log_fatal < store");
	assert_signature(false, "!die log_fatal store price", "die < log_fatal");
}

static void repeated_frames_are_found(void **state)
{
	static const uint64_t addresses[] = { 1, 2, 3, 2, 3, 2, 3, 2, 4, 4 };
	auto_crash struct crash crash = { 0 };

	(void)state;
	vector_push(&crash.stacks, (struct stack){ 0 });
	array_each (address, addresses)
		vector_push(&crash.stacks.items->locations, (struct location){ .address = *address });

	const location_list *locations = &crash.stacks.items->locations;

	assert_int_equal(find_repetition(locations, 0).more_times, 0);
	assert_int_equal(find_repetition(locations, 1).period, 2);
	assert_int_equal(find_repetition(locations, 1).more_times, 2);
	assert_int_equal(find_repetition(locations, 8).more_times, 0);
}

static void the_instruction_is_found_in_bytes_that_start_inside_another(void **state)
{
	/* The end of some instruction, then as objdump has it: push %rbx; mov %rdi,%rbx; divl 0x8(%rsi); ret */
	auto_crash struct crash crash = {
		.arch = "x86_64",
		.code = { .bytes = { 0x81, 0x53, 0x48, 0x89, 0xfb, 0xf7, 0x76, 0x08, 0xc3 }, .size = 9, .fault = 5 },
	};
	static const struct register_value registers[] = { { "rax", 1 }, { "rbx", 2 }, { "rsi", 3 }, { "rdx", 4 } };
	struct listing listing;

	(void)state;
	array_each (value, registers)
		vector_push(&crash.registers, *value);
	list_faulting_code(&crash, 0, &listing);
	assert_int_equal(listing.count, 4);
	assert_string_equal(listing.instructions[0].assembly, "pushq %rbx");
	assert_string_equal(listing.instructions[2].assembly, "divl 8(%rsi)");
	assert_int_equal(listing.instructions[2].distance, 0);
	assert_int_equal(listing.register_count, 3);
	assert_string_equal(listing.registers[0]->name, "rsi");
	assert_string_equal(listing.registers[1]->name, "rax");
	assert_string_equal(listing.registers[2]->name, "rdx");
}

static void a_command_s_secrets_are_hidden(void **state)
{
	static const char *const rows[][2] = {
		{ "svn --no-auth-cache --password s3 up", "svn --no-auth-cache *** *** up" },
		{ "curl -H Authorization: Basic s3 host", "curl -H Authorization: *** *** host" },
		{ "curl https://me:s3@host/?token=s3", "curl https://me:***@host/?token=***" },
		{ "curl -u me:s3 https://s3@host/a", "curl -u *** https://***@host/a" },
		{ "sshpass -p s3 ssh", "sshpass -p *** ssh" },
		{ "shop -password s3 --key  s3 basic x=1", "shop -p*** *** --key  *** basic x=1" },
	};

	(void)state;
	array_each (row, rows) {
		auto_free char *shown = shown_command_line((*row)[0], false);

		assert_string_equal(shown, (*row)[1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_the_source_s_own),
		cmocka_unit_test(long_names_lose_their_least_telling_parts_first),
		cmocka_unit_test(a_program_s_signature_leaves_the_machinery_out),
		cmocka_unit_test(a_handler_counts_only_for_its_own_bug),
		cmocka_unit_test(a_recursion_has_one_signature_wherever_it_ends),
		cmocka_unit_test(a_kernel_s_signature_is_the_same_from_its_log_and_its_dump),
		cmocka_unit_test(what_only_detects_waits_or_reports_does_not_sign),
		cmocka_unit_test(a_reporter_deep_in_a_stack_discards_nothing),
		cmocka_unit_test(what_may_be_a_reporter_makes_the_signature_longer),
		cmocka_unit_test(repeated_frames_are_found),
		cmocka_unit_test(a_command_s_secrets_are_hidden),
		cmocka_unit_test(the_instruction_is_found_in_bytes_that_start_inside_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
