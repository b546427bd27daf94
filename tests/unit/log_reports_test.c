/* Each kind of report, as its kernel's or program's format strings give it: how many, what happened, whose stack. */
#include <inttypes.h>

#include "tests/unit/parse.h"

static void put_frame(text *out, const struct location *frame)
{
	put_repeated(out, '~', frame->left_out);
	put(out, frame->logged.count ? "" : frame->name ?: "?");
	vector_each (call, &frame->logged) {
		put_format(out, "%s%s", call == frame->logged.items ? "" : "<", or_empty(call->function));
		if (call->file)
			put_format(out, "@%s:%" PRIu64, call->file, call->line);
	}
}

/* `KIND ["MESSAGE"] [TAINT] [#TASK] [cpuN] STACKS: FRAME...`, with the frames of the stack at fault. */
static void put_crash(text *out, const struct parsed *parsed, const struct crash_outline *outline)
{
	const struct crash *crash = &outline->crash;

	put(out, report_kind_name(crash->report_kind));
	if (crash->message)
		put_format(out, " \"%s\"", crash->message);
	if (crash->taint)
		put_format(out, " [%s]", crash->taint);
	if (crash->blamed.has_id)
		put_format(out, " #%" PRIu64, crash->blamed.id);
	if (crash->blamed.has_cpu)
		put_format(out, " cpu%" PRIu64, crash->blamed.cpu);
	put_format(out, " %zu:", crash->stacks.count);
	vector_each (line, &parsed->lines)
		vector_each (frame, &line->locations)
			if (frame->crash == outline->number && frame->stack &&
			    frame->stack == outline->stack_at_fault) {
				put_char(out, ' ');
				put_frame(out, frame);
			}
	if (crash->stacks.count && crash->stacks.items->note)
		put_format(out, " (%s)", crash->stacks.items->note);
}

static void describe(text *out, const struct parsed *parsed)
{
	vector_each (line, &parsed->lines)
		for (const struct crash_outline *outline = line->finished; outline; outline = outline->next) {
			put(out, out->count ? " | " : "");
			put_crash(out, parsed, outline);
		}
	if (parsed->omen_line)
		put_format(out, "omen at %" PRIu64, parsed->omen_line);
	if (parsed->unread_count)
		put_format(out, " %" PRIu64 " unread", parsed->unread_count);
}

/* clang-format off */
#define CPU(number, id) "CPU: " #number " PID: " #id " Comm: a Not tainted 6.1.0 #1\n"
#define F(name) " " #name "+0x8/0x20\n"
#define TRACE(name) "Call Trace:\n" F(name)
#define RIP(name) "RIP: 0010:" #name "+0x4/0x20\n"
#define TASK(id) "task:a state:D stack:0 pid:" #id " ppid:2 flags:0x0\n"
#define NMI(number, id, name) "NMI backtrace for cpu " #number "\n" CPU(number, id) TRACE(name)
#define PANIC(words) "Kernel panic - not syncing: " words "\n"
#define CUT "------------[ cut here ]------------\n"
#define END "---[ end trace 0000000000000000 ]---\n"
#define HUNG(id) "INFO: task a:" #id " blocked for more than 120 seconds.\n"
#define STALL "rcu: INFO: rcu_sched detected stalls on CPUs/tasks:\n"
#define TIMES_4(text) text text text text
#define TIMES_64(text) TIMES_4(TIMES_4(TIMES_4(text)))

static void stuck_tasks_and_processors(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ HUNG(7) TASK(7) TRACE(f) "INFO: task a:7 is blocked on a mutex likely owned by task b:8.\n" TASK(8) TRACE(g) PANIC("hung_task: blocked tasks") CPU(1, 28) TRACE(h),
	  "hung_task \"task a:7 is blocked on a mutex likely owned by task b:8.\" #7 3: f" },
	{ HUNG(7) TASK(7) TRACE(f) "INFO: task a:7 <writer> blocked on an rw-semaphore likely owned by task b:8 <reader>\n" HUNG(8) TASK(8) TRACE(g),
	  "hung_task \"task a:7 <writer> blocked on an rw-semaphore likely owned by task b:8 <reader>\" #7 1: f | hung_task #8 1: g" },
	{ HUNG(7) "a b  D ffff88043fd13180  0  7  2 0x00000000\n" TRACE(f) "Showing all locks held in the system:\n" TIMES_64("1 lock held by b/8:\n") NMI(1, 28, g),
	  "hung_task #7 2: f" },
	{ HUNG(7) PANIC("hung_task: blocked tasks") CPU(1, 28) TRACE(h), "hung_task #7 1:" },
	{ "WARNING: CPU: 0 PID: 5 at x.c:1 f+0x4/0x20\n" RIP(f) END PANIC("hung_task: blocked tasks") CPU(1, 28) TRACE(h), "warning #5 cpu0 1: f | hung_task 1:" },
	{ STALL "rcu: 2-...0: (1 GPs behind) idle=1\n(detected by 0, t=1 jiffies)\nSending NMI from CPU 0 to CPUs 2:\n" PANIC("RCU Stall") CPU(0, 0) TRACE(h), "rcu_stall cpu2 1:" },
	{ STALL "rcu: 1-...!: (0 ticks this GP)\nrcu: 2-...0: (1 GPs behind)\nNMI backtrace for cpu 1 skipped: idling at i+0x4/0x20\n" NMI(2, 9, f), "rcu_stall #9 cpu2 1: f" },
	{ STALL "rcu: Tasks blocked on level-0 rcu_node (CPUs 0-3): P9/1:b..l\n" TASK(9) TRACE(f), "rcu_stall #9 1: f" },
	{ STALL "rcu: All QSes seen, last rcu_sched kthread activity 5\nrcu: rcu_sched kthread starved for 5 jiffies!\nrcu: RCU grace-period kthread stack dump:\n" TASK(15) TRACE(g)
	  "rcu: Stack dump where RCU GP kthread last ran:\n" NMI(1, 9, f),
	  "rcu_stall \"All QSes seen, last rcu_sched kthread activity 5\nrcu_sched kthread starved for 5 jiffies!\" #9 cpu1 2: f" },
	{ "INFO: rcu_sched detected stalls on CPUs/tasks: { 3} (detected by 0, t=5 jiffies)\n" NMI(0, 0, g) NMI(3, 9, f), "rcu_stall #9 cpu3 2: f" },
	{ "INFO: rcu_sched self-detected stall on CPU\n 1: (5 ticks this GP)\nrcu_sched kthread starved for 5 jiffies!\nrcu_sched  S 0  8  2 0x00000000\n" TRACE(g)
	  "Task dump for CPU 1:\na  R  running task  0  9  2 0x00000008\n" TRACE(f), "rcu_stall \"rcu_sched kthread starved for 5 jiffies!\" #9 cpu1 2: f" },
	{ "rcu: INFO: rcu_preempt detected expedited stalls on CPUs/tasks: { 1-...D P9 } 6 jiffies s: 1\n" NMI(1, 5, f), "rcu_stall #5 cpu1 1: f" },
	{ "[ 32.5] " STALL "[ 32.5] rcu: 1-...0: (1 GPs behind)\n[ 27.5] NMI backtrace for cpu 1\n[ 27.5] " RIP(f) "[ 32.6] " PANIC("RCU Stall") "[ 0.5] " RIP(g),
	  "rcu_stall cpu1 1: f | trace 1: g" },
	{ "watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [k/1:2:9]\n" CPU(1, 9) RIP(f) TRACE(g) NMI(0, 0, h) PANIC("softlockup: hung tasks") CPU(1, 9) TRACE(i), "soft_lockup #9 cpu1 3: f g" },
	{ "BUG: soft lockup - CPU#1 stuck for 22s! [a:9]\nBUG: soft lockup - CPU#2 stuck for 22s! [a:8]\n", "soft_lockup #9 cpu1 0: | soft_lockup #8 cpu2 0:" },
	{ "watchdog: Watchdog detected hard LOCKUP on cpu 3\n" CPU(2, 0) TRACE(g) NMI(3, 9, f) PANIC("Hard LOCKUP"), "hard_lockup #9 cpu3 2: f" },
	{ "WARNING: at kernel/watchdog.c:245 watchdog_overflow_callback+0x9c/0xd0()\nWatchdog detected hard LOCKUP on cpu 3\nPid: 9, comm: a Not tainted 3.0.0 #1\n" TRACE(f), "hard_lockup #9 cpu3 1: f" },
	{ "watchdog: CPU 5 detected hard LOCKUP on other CPUs 2,7-8\nwatchdog: CPU 8 Hard LOCKUP\n" CPU(8, 9) TRACE(f), "hard_lockup #9 cpu8 1: f" },
	{ "BUG: workqueue lockup - pool cpus=0 stuck for 59s!\nBUG: workqueue lockup - pool cpus=1\nShowing busy workqueues and worker pools:\n in-flight: 9:f\nBUG: workqueue lockup - pool cpus=0\n",
	  "workqueue_lockup \"BUG: workqueue lockup - pool cpus=1\nin-flight: 9:f\" 0: | workqueue_lockup 0:" });
}

static void faults_and_warnings(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ CUT "[ 1.5] queue 2 is stuck\nWARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\neth0: link up\nCPU: 1 PID: 7 Comm: a Tainted: P    W  OE  ------- T 6.1.0 #1\n" RIP(f) END,
	  "warning \"queue 2 is stuck\" [P W OE T] #7 cpu1 1: f" },
	{ CUT "WARNING: at x.c:1 f+0x4/0x20()\nHardware name: a\nqueue 2 is stuck\nModules linked in: a\n" TRACE(f), "warning \"queue 2 is stuck\" 1: f" },
	{ CUT "WARNING: x.c:1 at f+0x4/0x20, CPU#1: a/7\nModules linked in: a\n b c\n" RIP(f), "warning #7 cpu1 1: f" },
	{ CUT "BUG: no such queue\nWARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\n" RIP(f), "warning \"BUG: no such queue\" #7 cpu1 1: f" },
	{ CUT "ODEBUG: free active hint: g+0x0/0x20\nWARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\n" RIP(f), "warning \"ODEBUG: free active hint: g+0x0/0x20\" #7 cpu1 1: f" },
	{ "list_add corruption. next is NULL.\n" CUT "kernel BUG at x.c:1!\nInternal error: Oops - BUG: 00000000f2000800 [#1] SMP\npc : f+0x4/0x20\n" END PANIC("Oops - BUG: Fatal exception"),
	  "oops \"list_add corruption. next is NULL.\" 1: f" },
	{ "list_del corruption. a\n" TIMES_64("b\n") "kernel BUG at x.c:1!\n", "oops 0:" },
	{ "Internal error: BRK handler: 00000000f2000001 [#1] SMP\npc : f+0x4/0x20\n" END PANIC("BRK handler: Fatal exception in interrupt"), "oops 1: f" },
	{ "Oops: 0000 [#2] SMP\n" RIP(f) TRACE(g) END "eth0: link up\n" RIP(first) "Oops: 0000 [#3] SMP\n" RIP(h), "oops 1: f g | oops 1: h" },
	{ "Internal error: Oops: 5 [#1] ARM\nPC is at f+0x4/0x20\n" TIMES_64("1fe0: 00000000 c0400004\n") " f from g+0x8/0x20\n", "oops 1: f g" },
	{ "Insufficient stack space to handle exception!\n" CPU(1, 7) "pc : f+0x4/0x20\n" PANIC("kernel stack overflow") CPU(1, 7) TRACE(g), "oops #7 cpu1 1: f g" },
	{ "WARNING: CPU: 0 PID: 5 at x.c:1 f+0x4/0x20\n" RIP(f) END PANIC("Attempted to kill init! exitcode=0x9") CPU(0, 1) TRACE(g), "warning #5 cpu0 1: f | panic #1 cpu0 1: g" },
	{ "rust_kernel: panicked at a.rs:1:2:\ncalled `f()`\n" CUT "kernel BUG at rust/helpers/bug.c:7!\nOops: invalid opcode: 0000 [#1]\n" RIP(f) END PANIC("Fatal exception"),
	  "language_panic \"called `f()`\" 1: f" },
	{ "VERIFY(0 == f()) failed\nPANIC at a.c:8:g()\nShowing stack for process 7\n" CPU(1, 7) TRACE(f), "assertion \"VERIFY(0 == f()) failed\" #7 cpu1 1: f" },
	{ "LustreError: 7:0:(a.c:1:f()) ASSERTION( x ) failed: \nLustreError: 7:0:(a.c:1:f()) LBUG\n" TRACE(f) PANIC("LBUG") TRACE(g), "assertion \"ASSERTION( x ) failed:\" 2: f" },
	{ "page dumped because: VM_BUG_ON_PAGE(x)\npage last allocated via order 0\n" TIMES_4(TIMES_4(F(g))) "page last free stack trace:\n" F(h) CUT "kernel BUG at x.c:1!\n" RIP(f),
	  "oops \"page dumped because: VM_BUG_ON_PAGE(x)\" 1: f" },
	{ "Internal error: Oops: 5 [#1] ARM\nPC is at f+0x4/0x20\nRegister r1 information: slab a start c1 pointer offset 0 size 64 allocated at x+0x8/0x20\n" TIMES_64(F(x))
	  " Free path:\n" F(y) "Stack: (0xc8 to 0xc9)\n f from g+0x8/0x20\n", "oops 1: f g" },
	{ "smp: csd: Detected non-responsive CSD lock (#1) on CPU#0, waiting 5 ns for CPU#01 x+0x0/0x10(0x0).\n" NMI(1, 9, f), "soft_lockup #9 cpu1 1: f" },
	{ "SError Interrupt on CPU3, code 0xbe\nSError Interrupt on CPU1, code 0xbe\npc : f+0x4/0x20\n" PANIC("Asynchronous SError Interrupt"), "hardware cpu3 1: f" },
	{ "BUG: Bad rss-counter state mm:1 val:1\nBUG: non-zero pgtables_bytes on freeing mm: 8\n", "corruption \"BUG: non-zero pgtables_bytes on freeing mm: 8\" 0:" },
	{ "mce: CPU 1: Machine Check Exception: 5 Bank 4: b2\nmce: CPU 2: Machine Check Exception: 5 Bank 4: b2\n" PANIC("Fatal machine check"), "hardware cpu1 0:" });
}

static void checks_of_the_kernel(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "a invoked oom-killer: gfp_mask=0xcc0\n" CPU(1, 7) TRACE(f) TIMES_64("Node 0 DMA\n") TIMES_64(TIMES_4("[ 1.5] [   95]  0  95  565  21 28672 0 0 a\n") TIMES_4("[ 12] 0 12 5 2 8 0 0 a\n"))
	  "Out of memory: Killed process 8 (b)\n" PANIC("Out of memory: system-wide panic_on_oom is enabled") CPU(1, 7) TRACE(g), "out_of_memory \"Out of memory: Killed process 8 (b)\" #7 cpu1 2: f" },
	{ "Memory cgroup out of memory: Killed process 8 (b)\n", "out_of_memory \"Memory cgroup out of memory: Killed process 8 (b)\" 0:" },
	{ "WARNING: possible recursive locking detected\na/7 is trying to acquire lock:\nffff (x), at: f+0x8/0x20\n\nbut task is already holding lock:\nffff (y), at: g+0x8/0x20\nstack backtrace:\n" CPU(1, 7) TRACE(f),
	  "locking \"WARNING: possible recursive locking detected\na/7 is trying to acquire lock:\nffff (x), at: f+0x8/0x20\nbut task is already holding lock:\nffff (y), at: g+0x8/0x20\" #7 cpu1 1: f" },
	{ "INFO: trying to register non-static key.\nturning off the locking correctness validator.\n" CPU(1, 7) TRACE(f), "locking \"INFO: trying to register non-static key.\" #7 cpu1 1: f" },
	{ "BUG: scheduling while atomic: a/7/0x00000002\nPreemption disabled at:\n[<ffffffff81000008>] g+0x8/0x20\n" CPU(1, 7) TRACE(f) CPU(0, 8) TRACE(h), "locking #7 cpu1 2: f | trace #8 cpu0 1: h" },
	{ "BUG: spinlock recursion on CPU#1, a/7\n lock: x+0x0/0x40, .magic: dead4ead, .owner: a/7\n" CPU(1, 7) TRACE(f),
	  "locking \"BUG: spinlock recursion on CPU#1, a/7\nlock: x+0x0/0x40, .magic: dead4ead, .owner: a/7\" #7 cpu1 1: f" },
	{ "BUG kmalloc-64 (Tainted: G  B ): Redzone overwritten\nINFO: Allocated in g+0x8/0x20 age=4 cpu=0 pid=5\n" F(g) "INFO: Freed in h+0x8/0x20 age=1 cpu=1 pid=6\n" F(h)
	  TIMES_64("Object ffff888004a1c240: 6b 6b  kk\n") CPU(1, 7) TRACE(f), "corruption #7 cpu1 3: f" },
	{ "[Poison overwritten] 0xffff01-0xffff01 @offset=8. First byte 0x6a\nBUG kmalloc-64 (Not tainted): Object corrupt\nAllocated in g+0x8/0x20 age=4 cpu=0 pid=5\n" F(g)
	  CUT "WARNING: CPU: 1 PID: 7 at mm/slub.c:1110 f+0x4/0x20\n" CPU(1, 7) RIP(f) END, "corruption \"[Poison overwritten] 0xffff01-0xffff01 @offset=8. First byte 0x6a\" #7 cpu1 2: f" },
	{ "BUG: KFENCE: use-after-free read in f+0x8/0x20\n\nUse-after-free read at 0xffff01 (in kfence-#7):\n" F(f) "\nfreed by task 8 on cpu 0 at 1.5s:\n" F(g) "\n" CPU(1, 7) RIP(f),
	  "sanitizer \"Use-after-free read at 0xffff01 (in kfence-#7):\" 3: f" },
	{ CUT "UBSAN: shift-out-of-bounds in x.c:1:2\nshift exponent 64 is too large\n" CPU(1, 7) TRACE(f), "sanitizer \"shift exponent 64 is too large\" #7 cpu1 1: f" });
}

#define TAG(tag, line) "Jan 05 10:00:00 host " tag ": " line
#define BY(caller, line) "[ 1.5][ " #caller "] " line

static void interleaved_reports(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ BY(T7, CUT) BY(T8, "eth0: link up\n") BY(T7, "queue 2 is stuck\n") BY(T7, "WARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\n") BY(T7, RIP(f)) BY(T7, F(g))
	  BY(C0, "eth0: registers:\n") BY(T7, F(h)), "warning \"queue 2 is stuck\" #7 cpu1 1: f g h" },
	{ BY(T7, "Oops: 0000 [#1]\n") BY(T8, "a: page allocation failure\n") BY(T7, CPU(1, 7)) BY(T8, CPU(0, 8)) BY(T7, RIP(f)) BY(T8, F(x)) BY(T7, F(g)) BY(T8, F(y))
	  BY(T8, END) BY(T7, F(h)) BY(T7, END) BY(T8, "done\n") BY(T7, PANIC("Fatal exception")), "oops #7 cpu1 1: f g h | out_of_memory #8 cpu0 1: x y" },
	{ BY(T7, F(f)) BY(T8, F(x)) BY(T7, F(g)) BY(T9, F(z)) BY(T9, "Oops: 0000 [#1]\n"), "trace 1: x | trace 1: f g | trace 1: z | oops 0:" },
	{ BY(C0, STALL) BY(C0, "rcu: 1-...0: (1 GPs behind)\n") BY(C1, "NMI backtrace for cpu 1\n") BY(C1, CPU(1, 9)) BY(C1, RIP(f)) BY(T8, F(x)) BY(C1, F(g))
	  BY(C0, PANIC("RCU Stall")) BY(C0, F(h)) BY(C2, CPU(2, 0)) BY(C2, F(i)), "rcu_stall #9 cpu1 3: f g | trace 1: x" },
	{ "rcu: INFO: rcu_preempt detected expedited stalls on CPUs/tasks: { 1-...D } 6 jiffies\nNMI backtrace for cpu 1\n" CPU(1, 9) RIP(f) STALL PANIC("RCU Stall") TRACE(g) CPU(2, 5) TRACE(h),
	  "rcu_stall #9 cpu1 2: f g" },
	{ TAG("kernel", "Oops: 0000 [#1]\n") TAG("kernel", RIP(f)) TAG("a[9]", "WARNING: disk is slow\n") TAG("kernel", F(g)) TAG("a[9]", "Received signal 15\n")
	  TAG("b[8]", "WARNING: settings:\n") TAG("kernel", F(h)), "oops 1: f g h" },
	{ TAG("a[7]", "panic: a\n") TAG("a[7]", "goroutine 1 [running]:\n") TAG("a[7]", "main.f()\n") TAG("b[9]", "started\n") TAG("a[7]", "a.go:1 +0x1\n")
	  TAG("b[9]", "ready\n") TAG("kernel", "eth0: up\n") TAG("a[7]", "main.g()\n") TAG("a[7]", "a.go:2 +0x1\n"), "language_panic \"a\" #1 1: main.f@a.go:1 main.g@a.go:2" },
	{ TAG("a[7]", "a: a.c:1: f: Assertion `x' failed.\n") TAG("systemd-coredump[9]", "Process 7 (a) of user 0 dumped core.\n") "Stack trace of thread 7:\n#0  0x1010 f (a + 0x10)\n",
	  "signal \"a.c:1: f: Assertion `x' failed.\" #7 1: f" },
	{ STALL "rcu: 1-...0: (1 GPs behind)\n" NMI(1, 9, apic_timer_interrupt) "</IRQ>\na\nb\n" RIP(f) F(g), "rcu_stall #9 cpu1 1: apic_timer_interrupt f g" });
}

#define GO_PANIC(prefix) prefix "panic: a\n" prefix "\n" prefix "goroutine 1 [running]:\n" prefix "main.f()\n" prefix "\ta.go:1 +0x1\n"
#define PREFIXED(prefix) { GO_PANIC(prefix), "language_panic \"a\" #1 1: main.f@a.go:1" }

static void prefixes(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	PREFIXED("2026-01-05T10:00:00.5Z "), PREFIXED("2026-01-05T10:00:00.5+01:00 stderr F "), PREFIXED("2026-01-05T10:00:00+0100 host a: "),
	PREFIXED("2026/01/05 10:00:00 "), PREFIXED("10:00:00 "), PREFIXED("Mär 05 10:00:00 host a[7]: "), PREFIXED("1月 05 10:00:00 host a: "),
	PREFIXED("Mon Jan  5 10:00:00 2026 daemon.err a[7]: "), PREFIXED("01-05 10:00:00.123   7   7 E a       : "), PREFIXED("shop-1  | "), PREFIXED("shop  | "),
	PREFIXED("(a pid=7, ip=b) "), PREFIXED("12,100,1000000,-,caller=T1;"),
	{ CUT "pci 0000:00:00.0: stuck since 10:00:00 UTC\nWARNING: CPU: 1 PID: 7 at x.c:1 f+0x4/0x20\n", "warning \"pci 0000:00:00.0: stuck since 10:00:00 UTC\" #7 cpu1 0:" },
	{ "Jan 05 10:00:00 host a[7]: a: a.c:1: f: Assertion `x' failed.\n", "assertion \"a.c:1: f: Assertion `x' failed.\" 0:" });
}

static void logs_without_a_crash(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "[ 1.5] pci 0000:00:00.0: quirk+0x0/0x20 took 27127 usecs\nKernel command line: panic=5 oops=panic\nmce: CPU 0: Machine Check: 0 Bank 4: e6\nWARNING: no clock\n", "" },
	{ "[ 1.5] pci 0000:00:1a.0: quirk+0x0/0x20 took 16000 usecs\n[ 1.6] pci 0000:00:1d.0: quirk+0x0/0x20 took 17000 usecs\n", "" },
	{ "ram: CONF[0x4052a1c4]\nram: MODE[0x4052a1c8]\nram: RD/WR[0x4052a1cc]\n\n[0x80001000]\n", "" },
	{ "a[0x401010]\na[0x401020]\na[0x401030]\n", "trace 1: ? ? ?" },
	{ "./a[0x401010]\n", "trace 1: ?" },
	{ "Received signal 15\nthread 'a' started\nFATAL ERROR: no such file\n", "" },
	{ "started\nTraceback (most recent call last):\n  File \"a.py\", line 1\n", "omen at 2" },
	{ "java.lang.Error\n\tat a.B.c(B.java:3)\n", "omen at 2" },
	{ "./run: line 3:  1234 Aborted     ./a\n", "omen at 1" },
	{ "  * frame #0: 0x0000000000001010 a`f at a.c:1:2\n", " 1 unread" },
	{ "Segmentation fault (core dumped)\n", "omen at 1" },
	{ "Program received signal SIGSEGV, Segmentation fault.\n", "omen at 1" },
	{ "Call Trace:\n f 0x8\n", "omen at 1" });
}

static void lines_that_a_log_gives(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "RIP: 0010:f (fs/a.c:2)\nCall Trace:\n? g (b.c:?) m\nh (./include/c.h:5 (discriminator 1) c.c:8) [m]\ni (??:?)\n", "trace 1: f@fs/a.c:2 g@b.c:0 @./include/c.h:5<h@c.c:8 i" },
	{ "Oops: 0000 [#1]\nRIP: 0010:f (a.c:2)\n" TIMES_64("  2a:*\t90  \tnop\n") "Call Trace:\ng (a.c:3)\n" TIMES_64("   0:\t90  \tnop\n") END "RIP: 0010:f (a.c:2)\n", "oops 1: f@a.c:2 g@a.c:3" },
	{ "RIP: 0010:f a.h:1 [inline]\nRIP: 0010:g+0x4/0x20 a.c:2\nCall Trace:\n h a.c:3 [inline]\n i+0x8/0x20 a.c:4\n", "trace 1: f@a.h:1<g@a.c:2 h@a.c:3<i@a.c:4" },
	{ "#0  0x1010 in f (a=1) at a.c:1\n#1  g (a=1,\n    b=0x2 \"Assertion `x' failed.\", c=0x3 <h+4>,\n    d=4)\n    at a.c:2\n#2  <signal handler called>\n#3  h () at a.c:3\n#4  0x1020 in i (a=1,\n    b=2,\n    c=3) at a.c:4\n",
	  "trace 1: f@a.c:1<g@a.c:2 h@a.c:3 i@a.c:4" },
	{ "#0  0x1010 in f (s=0x2 \"a.c:1: g: Assertion `x' failed.\") at a.c:1\n        t = 0x3 \"Check failed: *** x detected ***\"\n#1  0x1020 in g () at a.c:2\n", "trace 1: f@a.c:1 g@a.c:2" },
	{ "#0  a::f (\n    a=1,\n    b=2) at a.c:1\n#1  0x1010 in a::g<int, char>\n    (a=1,\n    b=2) at a.c:2\n#2  a::h\n    (a=1,\n    b=2)\n    at a.c:3\n",
	  "trace 1: a::f@a.c:1 a::g<int, char>@a.c:2<a::h@a.c:3" },
	{ "#0  0x1010 in f () at a.c:1\n...\n#7  0x1020 in g () at a.c:2\n", "trace 1: f@a.c:1 g@a.c:2 (the log lacks the frames between its #0 and #7)" },
	{ "#0  0x1010 in f\n\tat a.f90:1\n#1  0x1020 in g\n\tat a.f90:2\n", "trace 1: f@a.f90:1 g@a.f90:2" },
	{ "    #0 0x1010 in f(int) /a.c:1:2\n    #1 g /a.c:3:4 (a+0x1020)\n", "trace 1: f(int)@/a.c:1 g@/a.c:3" },
	{ "V  [jvm.so+0x20]  g(int, ...)+0x2  (a.cpp:1)\n", "trace 1: g(int, ...)@a.cpp:1" },
	{ "Native frames:\nJ 12 c1 a.B.c()V (9 bytes) @ 0x1000 [0xf00+0x100]\nC  [a.so+0x10]  f+0x1\nj  a.B.c(J)V+0\nv  ~StubRoutines::call_stub\nV  [jvm.so+0x20]  g+0x2\n\nJava frames:\nj  a.B.c(J)V+0\n", "trace 1: ~f ~~g" });
}

#define GO(name, line) name "\n\t/a b/a.go:" line "\n"
#define THREAD(number, id, name) "\nThread " #number " (Thread 0x7f (LWP " #id ")):\n#0  0x1010 in " #name " ()\n"
#define CLICKHOUSE(words) "2024.04.08 13:15:29.534347 [ 21 ] {} <Fatal> BaseDaemon: " words "\n"

static void reports_of_programs(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "panic: a [recovered]\n\tpanic: b\n\ngoroutine 4 gp=0xc0 m=0 mp=0x5 [running]:\n" GO("main.f[...](...)", "1") GO("x.io/a.(*T).G({0x1, 0x2}, 0x3?)", "2 +0x1e") GO("created by main.main in goroutine 1", "3 +0x1")
	  "\ngoroutine 1 [select]:\n" GO("main.main()", "4 +0x2"), "language_panic \"a [recovered]\nb\" #4 2: main.f[...]@/a b/a.go:1<x.io/a.(*T).G@/a b/a.go:2" },
	{ "SIGSEGV: segmentation violation\nPC=0x1 m=0 sigcode=1\n\ngoroutine 0 [idle]:\n" GO("runtime.f()", "1 +0x1") "\ngoroutine 1 [syscall]:\n" GO("main.g()", "2 +0x1"), "signal #1 2: main.g@/a b/a.go:2" },
	{ "http: panic serving 10.0.0.1:80: runtime error: a\ngoroutine 7 [running]:\n" GO("main.f()", "1 +0x1"), "language_panic \"runtime error: a\" #7 1: main.f@/a b/a.go:1" },
	{ "thread 'main' panicked at a.rs:1:2:\npanic: a\nstack backtrace:\n   0: a::f\n", "language_panic \"panic: a\" 1: a::f" },
	{ "WARNING: DATA RACE\nWrite at 0x00c0 by goroutine 7:\n" GO("main.f()", "1 +0x1") "\nGoroutine 7 (running) created at:\n" GO("main.g()", "2 +0x1"),
	  "sanitizer \"Write at 0x00c0 by goroutine 7:\" 2: main.f@/a b/a.go:1" },
	{ "Thread 2 \"a\" received signal SIGSEGV, Segmentation fault.\n" THREAD(3, 9, h) THREAD(2, 8, f) THREAD(1, 7, g), "signal #8 3: f" },
	{ "Program received signal SIGSEGV, Segmentation fault.\n[Switching to Thread 0x7f (LWP 8)]\n" THREAD(3, 9, h) THREAD(2, 8, f) THREAD(1, 7, g), "signal #8 3: f" },
	{ THREAD(2, 8, g) THREAD(1, 7, f), "trace #7 2: f" },
	{ THREAD(2, 8, g), "trace #8 1: g" },
	{ "thread 'main' panicked at 'no: item', a.rs:1:2\nstack backtrace:\n   0:     0x1010 - a[e28293b1aa0f68bd]::f\n   1:     0x1020 - <F as G<fn() -> u8>>::g::h0123456789abcdef\n      at a.rs:3:4\n",
	  "language_panic \"no: item\" 1: a::f <F as G<fn() -> u8>>::g@a.rs:3" },
	{ "thread 'a' (7) panicked at a.rs:1:2:\nassertion `left == right` failed\n  left: 1\n right: 2\nnote: run with `RUST_BACKTRACE=1`\n", "language_panic \"assertion `left == right` failed\nleft: 1\nright: 2\" #7 0:" },
	{ "terminate called after throwing an instance of 'a::b'\n  what():  c\n\nProgram received signal SIGABRT, Aborted.\n#0  0x1010 in f ()\n", "signal \"terminate called after throwing an instance of 'a::b'\nwhat():  c\" 1: f" },
	{ "a: a.c:1: f: Assertion `x' failed.\nProgram received signal SIGSEGV, Segmentation fault.\n#0  0x1010 in f ()\n", "assertion \"a.c:1: f: Assertion `x' failed.\" 0: | signal 1: f" },
	{ "F0105 10:00:00.5 7 a.cc:1] Check failed: x\n*** Check failure stack trace: ***\n    @  0x1010  f()\n*** Aborted at 1 (unix time) try\nPC: @ 0x1020 g\n*** SIGABRT (@0x7) received by PID 7 (TID 0x1); stack trace: ***\n    @ 0x1030 h\n",
	  "assertion \"Check failed: x\" 2: f" },
	{ "*** Aborted at 1 (Unix time, try 'date -d @1') ***\n*** Signal 11 (SIGSEGV) (0x0) received by PID 7 (pthread TID 0x1) (linux TID 8), stack trace: ***\n    @ 0000000000001010 a::f(int)\n     /a.cpp:1\n     -> /b.cpp\n    @ 0000000000001020 (unknown)\n",
	  "signal #8 1: a::f(int)@/a.cpp:1 ?" },
	{ "[7:7:0105/1.5:FATAL:a.cc(1)] Check failed: x.\n#0 0x1010 a::f() [../a.cc:1:2]\nTask trace:\n#0 0x1020 g\nReceived signal 6\n#0 0x1030 h\n[end of stack trace]\nReceived signal 11 SEGV_MAPERR 0\n#0 0x1040 i\n",
	  "assertion \"Check failed: x.\" 3: a::f()@../a.cc:1 | signal 1: i" },
	{ CLICKHOUSE("(version 24.2) (from thread 7) Received signal 11") CLICKHOUSE("Stack trace: 0x1010 0x1020") CLICKHOUSE("(version 24.2) (from thread 7) (no query) Received signal Segmentation fault (11)")
	  CLICKHOUSE("Address: 0x8. Access: read.") CLICKHOUSE("2.1. inlined from a.h:1: a::f()") CLICKHOUSE("2. a.cpp:2: a::g(int, char) @ 0x1010 in /a") CLICKHOUSE("3. ? @ 0x1020"),
	  "signal \"Address: 0x8. Access: read.\" #7 1: a::f()@a.h:1<a::g(int, char)@a.cpp:2 ?" },
	{ "InnoDB: Assertion failure in file a.cc line 1\n260105 10:00:00 [ERROR] mysqld got signal 6 ;\n/a(a::f(int)+0x1) [0x1010]\naddr2line: DWARF error\n??:0(g)[0x1020]\na.cc:1(h(int))[0x1030]\n",
	  "signal \"InnoDB: Assertion failure in file a.cc line 1\" 1: a::f(int) g h(int)@a.cc:1" },
	{ "FATAL ERROR: out of memory\n 1: 0x1010 a::f(char const*) [node]\n 2: 0x1020  [/bin/node]\n 3: 0x1030\n", "assertion \"out of memory\" 1: a::f(char const*) ? ?" },
	{ "==7== Invalid read of size 4\n==7==    at 0x1010: f (a.c:1)\n==7==  Address 0x0 is not stack'd\n==7== \n==7== Process terminating with default action of signal 11 (SIGSEGV)\n==7==    at 0x1010: f (a.c:1)\n",
	  "sanitizer \"Address 0x0 is not stack'd\nProcess terminating with default action of signal 11 (SIGSEGV)\" 2: f@a.c:1" },
	{ "==7== Invalid read of size 4\n==7==    at 0x1010: f (a.c:1)\n==7== \n==7== Process terminating with default action of signal 6 (SIGABRT)\n==7==    at 0x1020: g (a.c:2)\n", "sanitizer 1: f@a.c:1 | signal 1: g@a.c:2" });
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stuck_tasks_and_processors), cmocka_unit_test(faults_and_warnings),
		cmocka_unit_test(checks_of_the_kernel),       cmocka_unit_test(logs_without_a_crash),
		cmocka_unit_test(lines_that_a_log_gives),     cmocka_unit_test(reports_of_programs),
		cmocka_unit_test(interleaved_reports),        cmocka_unit_test(prefixes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
