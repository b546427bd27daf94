/* Where a log's crashes and stacks begin and end, and what else is known of each. */
#include <inttypes.h>

#include "tests/unit/parse.h"

static void put_stack(text *out, const struct parsed *parsed, const struct crash_outline *outline,
		      const struct stack *stack)
{
	put(out, stack > outline->crash.stacks.items &&
				 stack - outline->crash.stacks.items + 1 == (ptrdiff_t)outline->stack_at_fault
			 ? " *("
			 : " (");
	if (stack->has_id)
		put_format(out, "%" PRIu64 "/%s", stack->id, or_empty(stack->name));
	if (stack->has_cpu)
		put_format(out, "/cpu%" PRIu64, stack->cpu);
	put(out, ":");
	vector_each (line, &parsed->lines)
		vector_each (location, &line->locations)
			if (location->crash == outline->number &&
			    location->stack == stack - outline->crash.stacks.items + 1)
				put_format(out, " %s%s", location->name ?: location->text,
					   location->role == ROLE_PC ? "!" : "");
	put(out, stack->is_complete ? " .)" : ")");
}

/* `TITLE (ID/NAME/CPU: FRAME...)...`, with `!` after an exact frame, and `.` where user space was entered. */
static void describe_stacks(text *out, const struct parsed *parsed)
{
	vector_each (line, &parsed->lines) {
		if (!line->finished)
			continue;
		put_format(out, "%s%s", out->count ? " | " : "", line->finished->crash.title ?: "-");
		vector_each (stack, &line->finished->crash.stacks)
			put_stack(out, parsed, line->finished, stack);
	}
}

static void describe_fault(text *out, const struct parsed *parsed)
{
	const struct crash *crash = &vector_last(&parsed->lines)->finished->crash;

	put(out, crash->arch ?: "-");
	vector_each (each, &crash->registers)
		put_format(out, " %s=%" PRIx64, each->name, each->value);
	for (size_t i = 0; i < crash->code.size; i++)
		put_format(out, "%s%02x", !i ? " code " : i == crash->code.fault ? ">" : "", crash->code.bytes[i]);
	if (crash->code.size && crash->code.address)
		put_format(out, " at %" PRIx64, crash->code.address);
}

/* clang-format off */
#define CPU(number, id) "CPU: " #number " PID: " #id " Comm: a b Not tainted 6.1.0 #1\n"
#define F(name) " " #name "+0x8/0x20\n"
#define RIP(name) "RIP: 0010:" #name "+0x4/0x20\n"
#define GLIBC(name) "c.so(" #name "+0x8)[0x7f0000001008]\n"
#define OOPS_TEXT "[ 1.5] BUG: kernel NULL pointer dereference, address: 0\nOops: 0000 [#1] SMP\n" CPU(1, 7) RIP(f) \
	"Code: 90 <8b> 07\nRSP: 0018:ffffd10a8043f9f0 EFLAGS: 00000202\nRAX: 0000000000000001 R08: 0000000000000002\n" \
	"Call Trace:\n <TASK>\n" F(g) "RIP: 0033:0x47b7a0\nCode: 0f 05 <48> 3d\nRAX: 0000000000000003 RBX: 0000000000000004\n" \
	" </TASK>\n---[ end trace 0 ]---\n" RIP(f) "Code: 90 <8b> 07\n"

static void reports_of_kernels(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe_stacks,
	{ OOPS_TEXT "Kernel panic - not syncing: Fatal exception\n---[ end Kernel panic - not syncing: Fatal exception ]---\n",
	  "BUG: kernel NULL pointer dereference, address: 0 (7/a b/cpu1: f! g .)" },
	{ OOPS_TEXT "Kernel panic - not syncing: sysrq triggered crash\n" CPU(0, 8) F(h),
	  "BUG: kernel NULL pointer dereference, address: 0 (7/a b/cpu1: f! g .) | Kernel panic - not syncing: sysrq triggered crash (8/a b/cpu0: h)" },
	{ "Jul 14 09:12:01 host kernel: [ 1.5] general protection fault: 0000 [#1] SMP\n" RIP(f) F(g) "invalid opcode: 0000 [#2] SMP\n" RIP(f),
	  "general protection fault: 0000 [#1] SMP (: f! g) | invalid opcode: 0000 [#2] SMP (: f!)" },
	{ "BUG: unable to handle kernel paging request at 1\nIP: [<ffffffff81000004>] f+0x4/0x20\nOops: 0000 [#1]\n" CPU(1, 7) RIP(f) "Call Trace:\n" F(g)
	  "RIP  [<ffffffff81000004>] f+0x4/0x20\n", "BUG: unable to handle kernel paging request at 1 (7/a b/cpu1: f! g)" },
	{ "WARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\npc : f+0x4/0x20\nlr : g+0x8/0x20\nCall trace:\n f+0x4/0x20\n" F(g)
	  "Kernel panic - not syncing: kernel: panic_on_warn set ...\n" CPU(1, 7) "Call trace:\n" F(panic),
	  "WARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20 (7//cpu1: f! g) (7/a b/cpu1: panic)" },
	{ "Kernel panic - not syncing: x\n" CPU(1, 7) "Call Trace:\n <IRQ>\n" F(f) " </IRQ>\n <TASK>\n" F(asm_sysvec_x) RIP(g) "RSP: 0018:ffffd10a8043f9f0\n" F(h),
	  "Kernel panic - not syncing: x (7/a b/cpu1: f asm_sysvec_x g! h)" },
	{ "Oops: x [#1]\nNIP [c000000000000004] f+0x4/0x20\nLR [c000000000000108] g+0x8/0x20\nCall Trace:\n" F(g) "--- interrupt: 900 at h+0x4/0x20\n"
	  "NIP [c000000000000204] h+0x4/0x20\n--- interrupt: 900\n" F(i) "--- interrupt: 3000 at 0x101f6638\nNIP [00000000101f6638] 0x101f6638\n",
	  "Oops: x [#1] (: f! g h! i .)" },
	{ "Call Trace:\n" F(f) "Last Breaking-Event-Address:\n" F(g), "- (: f)" },
	{ "BUG: KASAN: use-after-free in f+0x8/0x20\n" CPU(1, 7) F(f) " </TASK>\n\nAllocated by task 8:\n" F(g) "\nLast potentially related work creation:\n" F(h),
	  "BUG: KASAN: use-after-free in f+0x8/0x20 (7/a b/cpu1: f) (8/: g) (: h)" },
	{ "WARNING: possible circular locking dependency detected\n-> #1 (a){+.+.}-{3:3}:\n" F(f) "stack backtrace:\n" CPU(1, 7) F(g),
	  "WARNING: possible circular locking dependency detected (: f) *(7/a b/cpu1: g)" },
	{ "INFO: task a:b:7 blocked for more than 120 seconds.\ntask:a:b state:D stack:0 pid:7 ppid:2 flags:0x0\nCall Trace:\n" F(f) CPU(0, 9) "Call Trace:\n" F(g),
	  "INFO: task a:b:7 blocked for more than 120 seconds. (7/a:b: f) | - (9/a b/cpu0: g)" },
	{ "sysrq: Show State\ntask:a state:S stack:0 pid:1 ppid:0\nCall Trace:\n" F(f) "b  S    0     2      1 0x80000000\nCall Trace:\n" F(g),
	  "sysrq: Show State (1/a: f) (2/b: g)" },
	{ "WARNING: a harmless remark\ncalling  f+0x0/0x20 @ 1\nit came from g+0x8/0x20\n", "" },
	{ "Kernel panic - not syncing: VFS: Unable to mount root fs\n", "Kernel panic - not syncing: VFS: Unable to mount root fs" },
	{ "[ 9.5] kernel BUG at x.c:1!\n[ 0.0] Linux version 6.1.0 (a) #1\n[ 1.0] Kernel panic - not syncing: Attempted to kill init!\n",
	  "kernel BUG at x.c:1! | Kernel panic - not syncing: Attempted to kill init!" });
}

static void bare_traces(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe_stacks,
	{ F(f) "eth0: link is up\n" F(g) F(h) "\n" F(i) "Call Trace:\n" F(j), "- (: f g h) | - (: i) | - (: j)" },
	{ F(f) "\n" F(g) "\n" F(h), "- (: f g h)" },
	{ RIP(f) "Call Trace:\n" F(g) "the second time:\n" RIP(f) "Call Trace:\n" F(g), "- (: f! g) | - (: f! g)" },
	{ GLIBC(f) GLIBC(g) "again\n" GLIBC(h) F(i), "- (: f g) | - (: h) | - (: i)" },
	{ GLIBC(f) GLIBC(g) "\n" GLIBC(h) "\n" GLIBC(i) GLIBC(j), "- (: f g) | - (: h i j)" },
	{ "#0 0x1010 f (a + 0x10)\n#1 0x1020 g (a + 0x20)\n#0 0x1030 h (a + 0x30)\n", "- (: f! g) | - (: h!)" },
	{ "@[\n f+1\n]: 3\n@[\n g+1\n]: 4\n", "- (: f) | - (: g)" });
}

static void reports_of_programs(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe_stacks,
	{ "Jul 14 09:12:01 h systemd-coredump[9]: Process 7 (a) of user 0 dumped core.\n\nStack trace of thread 7:\n#0 0x1010 f (a + 0x10)\n\n"
	  "Stack trace of thread 8:\n#0 0x1020 g (a + 0x20)\n", "Process 7 (a) of user 0 dumped core. (7/a: f!) (8/: g!)" },
	{ "==7==ERROR: AddressSanitizer: x\n #0 0x1010 in f (a+0x10)\n\nfreed by thread T0 here:\n #0 0x1020 in g (a+0x20)\nSUMMARY: AddressSanitizer: x\n" GLIBC(h),
	  "ERROR: AddressSanitizer: x (: f!) (: g!) | - (: h)" },
	{ "[ 1.5] a[7]: segfault at 0 ip 1018 sp 1 error 4 in c[1000+1000]\n" GLIBC(f), "a[7]: segfault at 0 ip 1018 sp 1 error 4 in c[1000+1000] (7/a: c[1000+1000]!) | - (: f)" },
	{ "Thread 2 (Thread 0x7f (LWP 8) \"b\"):\n#0  f () at a.c:1\n#1  g () at a.c:2\n  x = 1\n#2  0x1010 in h () at a.c:3\n\nThread 1 (LWP 7):\n#0  0x1020 in i ()\n",
	  "- (8/b: f! h) *(7/: i!)" },
	{ "PID 7 - core\nTID 7:\n#0  0x1010 f\nTID 8:\n#0  0x1020 g\nPID 9 - process\nTID 9:\n#0  0x1010 h\n", "- (7/: f!) (8/: g!) | - (9/: h!)" },
	{ "7:M 1 Dec # Redis 7.2.4 crashed by signal: 11\nEIP:\n" GLIBC(f) "\n8 bio\n" GLIBC(g) "\n7 redis-server *\n" GLIBC(h),
	  "Redis 7.2.4 crashed by signal: 11 (: g) *(7/redis-server: h)" });
}

static void registers_and_code(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe_fault,
	{ OOPS_TEXT, "x86_64 rsp=ffffd10a8043f9f0 rax=1 r8=2 code 90>8b07" },
	{ "Oops: 0 [#1]\n" RIP(f) "Code: Unable to access opcode bytes at 0x1.\n" F(g) "RIP: 0033:0x47b7a0\nCode: 0f 05 <48> 3d\n", "x86_64" },
	{ "Kernel panic - not syncing: x\n" F(f) RIP(g) "Code: 90 <8b> 07\nRAX: 0000000000000001\n", "x86_64" },
	{ "Internal error: Oops: 1 [#1]\npstate: 20000005 (x)\npc : f+0x4/0x20\nx1 : 0000000000000001 x0 : 0000000000000002\n" F(g) "Code: d503201f (b9400001)\n",
	  "aarch64 x1=1 x0=2 code 1f2003d5>010040b9" },
	{ "Internal error: Oops: 1 [#1] THUMB2\nPC is at f+0x4/0x20\npc : [<c0300004>]    lr : [<c0300108>]    psr: 60000033\nCode: bf00 (6803) 4770\n",
	  "arm pc=c0300004 lr=c0300108 code 00bf>03687047" },
	{ "Oops: x [#1]\nMSR:  800000000282b033 <SF,EE,RI,LE>\nGPR00: 0000000000000001 0000000000000002\nNIP [c000000000000004] f+0x4/0x20\nInstruction dump:\n"
	  "7c0802a6 XXXXXXXX 60000000\n<0fe00000> 4e800020\n", "ppc64le r0=1 r1=2 code 00000060>0000e00f2000804e at c000000000000004" },
	{ "Oops: x [#1]\nMSR:  8000000000009032 <SF,EE,RI>\nNIP [c000000000000004] f+0x4/0x20\nCode: 60000000 <0fe00000>\n", "ppc64 code 60000000>0fe00000 at c000000000000004" },
	{ "Oops [#1]\nepc : f+0x4/0x20\n gp : 0000000000000001 tp : 0000000000000002\nCode: 0013 0000 (611c) 8082\n", "riscv64 gp=1 tp=2 code 13000000>1c618280" },
	{ "WARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\nKrnl PSW : 0704c00180000000 0000000000100008 (f+0x8/0x20)\n"
	  "Krnl Code: 0000000000100000: 92011008\tmvi\t8(%r1),1\n #0000000000100004: af000000\tmc\t0,0\n >0000000000100008: 07fe\tbcr\t15,%r14\n",
	  "s390x code 92011008>af00000007fe at 100004" });
}
/* clang-format on */

/* Whatever is done to a log, each frame is in a stack of a crash that ends after it, and no byte is lost. */
static void garbled_logs_stay_consistent(void **state)
{
	static const char sample[] =
		OOPS_TEXT GLIBC(f) "#0 0x1010 f (a + 0x10)#012TID 8:\\n#0  0x1020 g\n@[\n f+1\n]: 3\n";
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 500; round++) {
		char log[sizeof(sample)];
		auto_parsed struct parsed parsed;
		size_t length = 0;
		uint64_t deepest_stack = 0;

		memcpy(log, sample, sizeof(sample));
		for (int change = 0; change < 12; change++)
			log[random_below(&seed, sizeof(log) - 1)] = sample[random_below(&seed, sizeof(log) - 1)];
		parse_log(log, &parsed);
		vector_each (line, &parsed.lines) {
			if (line->finished) {
				assert_true(deepest_stack <= line->finished->crash.stacks.count);
				deepest_stack = 0;
			}
			vector_each (location, &line->locations)
				deepest_stack = max_u64(deepest_stack, location->stack);
			length += line->length;
		}
		assert_int_equal(deepest_stack, 0);
		assert_int_equal(length, sizeof(log) - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reports_of_kernels),           cmocka_unit_test(bare_traces),
		cmocka_unit_test(reports_of_programs),          cmocka_unit_test(registers_and_code),
		cmocka_unit_test(garbled_logs_stay_consistent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
