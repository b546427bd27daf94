/* Each dialect's lines, as its program's format strings give them, and the locations that they come to. */
#include <inttypes.h>

#include "tests/unit/parse.h"

/* `[?]ROLE KIND [MODULE:][NAME][+OFFSET][/SIZE][@ADDRESS]`, and then any claims. */
static void put_location(text *out, const struct location *location)
{
	static const char *const roles[] = { "pc", "return", "landing", "warning", "either" };
	static const char *const kinds[] = {
		[KERNEL_SYMBOL] = "symbol",      [KERNEL_ADDRESS] = "kernel", [KERNEL_NAME] = "decoded",
		[USER_LINK_ADDRESS] = "link",    [USER_SYMBOL] = "named",     [USER_FROM_BASE] = "base",
		[USER_FROM_MAPPING] = "mapping", [USER_FROM_TEXT] = "text",   [USER_FILE_OFFSET] = "offset",
		[USER_ADDRESS] = "address",
	};

	put_format(out, "%s%s%s %s %s%s%s", out->count ? "; " : "", location->is_unreliable ? "?" : "",
		   location->is_moved_back ? "call" : roles[location->role], kinds[location->kind],
		   or_empty(location->module), location->module ? ":" : "", or_empty(location->name));
	if (location->kind != KERNEL_ADDRESS && location->kind != KERNEL_NAME && location->kind != USER_ADDRESS)
		put_format(out, "+%" PRIx64, location->offset);
	if (location->has_size || location->kind == USER_FROM_MAPPING || location->kind == USER_FROM_TEXT)
		put_format(out, "/%" PRIx64, location->size);
	if (location->has_address)
		put_format(out, "@%" PRIx64, location->address);
	if (location->has_file_offset)
		put_format(out, " file=%" PRIx64, location->file_offset);
	if (location->build_id)
		put_format(out, " id=%s", location->build_id);
	if (location->version)
		put_format(out, " version=%s", location->version);
	if (location->code)
		put_format(out, " code=%zu/%zu", location->code->fault, location->code->size);
	put(out, location->has_source ? " source" : location->may_be_cut ? " cut" : "");
}

static void describe(text *out, const struct parsed *parsed)
{
	vector_each (line, &parsed->lines)
		vector_each (location, &line->locations)
			if (location->kind != KERNEL_REGISTER)
				put_location(out, location);
	if (parsed->unread_count)
		put_format(out, "%s%" PRIu64 " unread", out->count ? "; " : "", parsed->unread_count);
}

static void describe_identity(text *out, const struct parsed *parsed)
{
	put_format(out, "%s|%s|%s%s", parsed->identity.release, parsed->identity.build_number, parsed->identity.version,
		   parsed->identity.build_id);
}

/* clang-format off */
static void exact_places_of_the_kernel(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "BUG: KFENCE: out-of-bounds write in f+0x8/0x20\n\nOut-of-bounds write at 0x1 (1B left of kfence-#7):\n f+0x8/0x20\n g+0x4/0x10",
	  "pc symbol f+8/20; pc symbol f+8/20; return symbol g+4/10" },
	{ "BUG: KFENCE: invalid free in f+0x8/0x20\n f+0x8/0x20", "return symbol f+8/20; return symbol f+8/20" },
	{ "BUG: KASAN: use-after-free in f+0x8/0x20", "return symbol f+8/20" },
	{ "CFI failure at f+0x8/0x20 [m] (target: g+0x0/0x10; expected type: 0x7e0c52a5)", "pc symbol m:f+8/20; pc symbol g+0/10" },
	{ "mce: [Hardware Error]: RIP 10:<ffffffff81000008> {f+0x8/0x20}", "pc symbol f+8/20@ffffffff81000008" },
	{ "mce: [Hardware Error]: RIP !INEXACT! 10:<ffffffff81000008> {f+0x8/0x20 [m]}", "pc symbol m:f+8/20@ffffffff81000008" },
	{ "mce: [Hardware Error]: RIP 10: {f+0x8/0x20}", "pc symbol f+8/20" },
	{ "CFI failure at f+0x8/0x20 (target: g+0x4/0x10; expected type: 0x1)", "pc symbol f+8/20; pc symbol g+4/10" },
	{ "hardirqs last  enabled at (7): [<ffffffff81000008>] asm_sysvec_reschedule_ipi+0x8/0x20\nsoftirqs last  enabled at (6): [<ffffffff81000104>] g+0x4/0x10",
	  "either symbol asm_sysvec_reschedule_ipi+8/20@ffffffff81000008; either symbol g+4/10@ffffffff81000104" },
	{ " => f <ffffffff81000008>", "either kernel f@ffffffff81000008" },
	{ "unchecked MSR access error: RDMSR from 0x1 at rIP: 0xffffffff81000008 (f+0x8/0x20)", "pc symbol f+8/20@ffffffff81000008" },
	{ "epc   : 80100008 f+0x8/0x20\nra    : 80100104 g+0x4/0x10", "pc symbol f+8/20@80100008; return symbol g+4/10@80100104" },
	{ "   ra: 9000000000200104 g+0x4/0x10\n  ERA: 9000000000200008 f+0x8/0x20\nCall Trace:\n[<9000000000200008>] f+0x8/0x20",
	  "return symbol g+4/10@9000000000200104; pc symbol f+8/20@9000000000200008; pc symbol f+8/20@9000000000200008" },
	{ " => asm_common_interrupt+0x22/0x40\n => f+0x8/0x20\n => g+0x4/0x10", "either symbol asm_common_interrupt+22/40; pc symbol f+8/20; either symbol g+4/10" },
	{ " asm_exc_page_fault+0x22/0x30\nRIP: 0010:f+0x8/0x20\n g+0x4/0x10", "return symbol asm_exc_page_fault+22/30; pc symbol f+8/20; return symbol g+4/10" },
	{ " ? asm_exc_page_fault+0x22/0x30\n g+0x4/0x10", "?return symbol asm_exc_page_fault+22/30; return symbol g+4/10" },
	{ "Call trace:\n 0xffff800080010008 (K)\n 0xffff800080010010 (PK)\n f+0x8/0x20 (L)",
	  "return kernel @ffff800080010008; pc kernel @ffff800080010010; ?return symbol f+8/20" });
}

static void warnings_of_each_age(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "WARNING: at fs/x.c:1 f+0x8/0x20 [m]()", "return symbol m:f+8/20" },
	{ "WARNING: CPU: 0 PID: 1 at fs/x.c:1 f+0x8/0x20\n warn_slowpath_null+0x1d/0x20\n f+0x8/0x20",
	  "return symbol f+8/20; return symbol warn_slowpath_null+1d/20; return symbol f+8/20" },
	{ "WARNING: CPU: 0 PID: 1 at fs/x.c:1 f+0x8/0x20\nCPU: 0 PID: 1 Comm: a Kdump: loaded Not tainted 3.10.0-1160.el7.x86_64 #1", "return symbol f+8/20" },
	{ "WARNING: CPU: 0 PID: 1 at fs/x.c:1 f+0x8/0x20\nCPU: 0 PID: 1 Comm: a Not tainted 4.18.0-553.el8.x86_64 #1", "warning symbol f+8/20" },
	{ "WARNING: fs/x.c:1 at 0xffffffffc0001008, CPU#0: kworker/0:1/9", "warning kernel @ffffffffc0001008" },
	{ "WARNING: [x > 1] fs/x.c:1 at f+0x8/0x20 [m], CPU#0: a/9", "warning symbol m:f+8/20" },
	{ "WARNING: at f+0x8/0x20, CPU#1: a/9", "warning symbol f+8/20" },
	{ "WARNING: the register is 0xffffffffc0001008", "" });
}

static void debuggers(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ " #3 [ffffd2e500003f18] f.cold at ffffffffc03e4135 [softdog]", "return kernel softdog:f.cold@ffffffffc03e4135" },
	{ "#10 [ffffd2e500003f18] f+33 at ffffffff81000021\n#11 [ffffd2e500003f28] g+0x33 at ffffffff81000133",
	  "return symbol f+21@ffffffff81000021; return symbol g+33@ffffffff81000133" },
	{ " NIP: c000000000001008    MSR: 8000000100009033\n #4 [c00000004ac0ef80] f at c000000000001008\n [Link Register] [c00000004ac0ef80] g at c000000000002004\n"
	  " #5 [c00000004ac0efd0] h at c008000000003004 [m]  (unreliable)",
	  "pc kernel f@c000000000001008; return kernel g@c000000000002004; ?return kernel m:h@c008000000003004" },
	{ " [NIP  : f+56]\n [LR   : f+48]\n #5 [c00000004ac0ef80] g at c000000000002004", "pc symbol f+38; return symbol f+30; return kernel g@c000000000002004" },
	{ "    [exception RIP: f+43]\n    RIP: ffffffff8100002b  RSP: ffffd10a8043f9f0  RFLAGS: 00010246", "pc symbol f+2b@ffffffff8100002b" },
	{ "     PC: ffff800008010024  [f+36]\n     LR: ffff800008010110  [g+16]", "pc symbol f+24@ffff800008010024; return symbol g+10@ffff800008010110" },
	{ "#0  0x00007f0000001008 in ?? () from /lib/a b.so\n#1  0x00007f0000001010 in raise () from /lib/c.so\n#2  0x0000555555555243 in ?? ()",
	  "pc address /lib/a b.so:@7f0000001008; return address /lib/c.so:raise@7f0000001010; return address @555555555243" },
	{ "#1  0x00007f0000001010 in std::function<void ()>::operator()() const () from /lib/c.so", "return address /lib/c.so:std::function<void ()>::operator()() const@7f0000001010" },
	{ "#0  f (s=0x402004 \"a\\nb\") at f.c:3\n#1  0x0000000000401010 in main () at f.c:9", "pc address f source; return address main@401010 source" },
	{ "#1  0x00007f0000001010 in f (a=1)\n   from /lib/c.so\n#2  0x00007f0000001020 in g (a=1,\n    b=2) at g.c:3", "return address /lib/c.so:f@7f0000001010; return address g@7f0000001020 source" },
	{ "#0  0x00007f0000001008 in  () at /lib/c.so\n#1  0x00007f0000001010 in f(int) () at /lib/c.so\n#2  0x00007f0000001018 in <signal handler called> () at /lib/c.so\n"
	  "#3  0x00007f0000001020 in ??? () at /lib/c.so\n#4  0x0000555555555243 in  ()\n#5  0x0000555555555250 in g (a=1) at /my src/g.c:3",
	  "pc address /lib/c.so:@7f0000001008; return address /lib/c.so:f(int)@7f0000001010; pc address /lib/c.so:@7f0000001020; "
	  "return address @555555555243; return address g@555555555250 source" },
	{ "#1  <signal handler called>\n#2  0x00007f0000001010 in f () from /lib/c.so", "pc address /lib/c.so:f@7f0000001010" },
	{ "#1  0x00007f0000001090 in ?? () from /lib/c.so\n0x00007f0000001080  0x00007f0000002001  Yes (*)     /lib/c.so", "return text /lib/c.so:+10/f81@7f0000001090" },
	{ "#1  0x00007f0000001090 in ?? () from /lib/c.so\n0x00007f0000000000 0x00007f0000009000 Yes         /lib/c.so", "return base /lib/c.so:+1090@7f0000001090" },
	{ "#1  0x0000555555555243 in ?? ()\n  0x555555555000  0x555555556000  0x1000  0x1000  r-xp  /tmp/a", "return mapping /tmp/a:+243/1000@555555555243 file=1243" },
	{ "#0  0x00007f0000001008 f\n#1  0x00007f0000001010 g@@GLIBC_2.34 - libc.so.6\n#2  0x0000555555555243 - a\n#3  0x0000555555555250",
	  "pc address f@7f0000001008; return address libc.so.6:g@7f0000001010; return address a:@555555555243; return address @555555555250" },
	{ "#1  0x00007f0000001010 - 1 g - c.so\n    [93ac]@0x7f0000000000+0x100f\n    ./g.c:44:76", "return base c.so:g+1010@7f0000001010 id=93ac" },
	{ "==7==    at 0x48D39A4: fclose@@GLIBC_2.2.5 (iofclose.c:48)\n==7==    by 0x109207: ??? (in /tmp/a)\n==7==    by 0x4885249: shop::f(int) (in /lib/c.so)",
	  "pc address fclose@48d39a4 source; call address /tmp/a:@109207; call address /lib/c.so:shop::f(int)@4885249" });
}

static void profilers(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "a 7 [001] 1.5: 1 cycles:\n\tffffffff81000008 f+0x8 ([kernel.kallsyms])\n\tffffffffc0001004 g+0x4 (/lib/modules/6.1.0/kernel/dm-mod.ko.xz)\n"
	  "\t           f8350 write+0x10 (/lib/c.so)\n\t            124f [unknown] (/tmp/a)\n\t            1260 shop::f+0x10 (/tmp/a)\n\t    561adf0a02b0 [unknown] ([unknown])",
	  "pc symbol f+8@ffffffff81000008; either symbol dm_mod:g+4@ffffffffc0001004; pc named /lib/c.so:write+10@f8350; "
	  "either offset /tmp/a:+124f@124f; either offset /tmp/a:shop::f+1260@1260; either address @561adf0a02b0" },
	{ "  a 7  1205.3:  250000 cpu-clock:  ffffffffc0001004 g+0x4 ([xfs])\n  a 7  1205.4:  250000 cpu-clock:  7fa80c622150 @plt+0x0 (/lib/c.so)",
	  "pc symbol xfs:g+4@ffffffffc0001004; pc address /lib/c.so:@7fa80c622150" },
	{ "\tffffffff81000008 f ([kernel.kallsyms])", "pc kernel f@ffffffff81000008" },
	{ "@[\n    f+86\n    g.isra.0+199\n]: 3", "either symbol f+56; either symbol g.isra.0+c7" },
	{ "\tffffffffb4019501 do_mmap+1", "either symbol do_mmap+1@ffffffffb4019501" },
	{ "{\"type\": \"map\", \"data\": {\"@\": {\"\\n    f+9\\n    g+19\\n\": 3}}}", "either symbol f+9; either symbol g+13" },
	{ "  b'f+0x1a'\n  0xffffffff81000008 g+0x8 [kernel]\n  h+0x1d [c.so.6]", "either symbol f+1a; either symbol g+8@ffffffff81000008; either named c.so.6:h+1d" },
	{ "  f+0x1a [kernel]", "either symbol f+1a" });
}

static void reports_of_programs(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "a[7]: segfault at 0 ip 00007f0000001018 sp 00007ffd49a69078 error 4 in c.so[1018,7f0000001000+2000] likely on CPU 1\nCode: 90 55 <8b> 07",
	  "pc mapping c.so:+18/2000@7f0000001018 file=1018 code=2/4" },
	{ "    #0 main /tmp/a.c:9:2 (a+0x1476) (BuildId: 93ac)\n    #1 <null> <null> (c.so+0x27249)\n    #2 f(int, char) <null> (a+0x10)",
	  "pc link a:main+1476 id=93ac; call link c.so:+27249; call link a:f(int, char)+10" },
	{ "    #1 0x401018 in f(int) (/tmp/a+0x401018)\n    #2 0x401020 in g /src/a.c:18:2\n    #3 0x7f0000001000  (<unknown module>)",
	  "call link /tmp/a:f(int)+401018@401018; call address g@401020 source; call address @7f0000001000" },
	{ "#012 pc 0000000000001018  /system/c.so (f(int)+8) (BuildId: 93ac)", "call link /system/c.so:f(int)+1018 id=93ac" },
	{ "Module c.so from deb gcc-14-14.2.0-4ubuntu2~24.04.amd64\nModule a from rpm a-tool-2.99-1.fc99.x86_64\nModule a with build-id 93ac\n"
	  "#0  0x00007f0000001018 raise (c.so + 0x1018)\n#1  0x0000000000401018 n/a (a + 0x1018)\n#2  0x0000000000000010 n/a (n/a + 0x0)",
	  "pc base c.so:raise+1018@7f0000001018 version=14.2.0-4ubuntu2~24.04; return base a:+1018@401018 id=93ac version=2.99-1.fc99; return address @10" },
	{ "Module c.so from rpm c-2.39-6.fc40\n#0  0x00007f0000001018 n/a (c.so + 0x1018)", "pc base c.so:+1018@7f0000001018 version=2.39-6.fc40" },
	{ "Found module c.so with build-id: 93ac\n#0  0x00007f0000001018 n/a (/lib/c.so (deleted) + 0x1018)", "pc base /lib/c.so:+1018@7f0000001018 id=93ac" },
	{ "# C  [c.so+0x98f0a]  free+0x1a\nNative frames: (J=compiled Java code)\nC  [c.so+0x98f0a]  free+0x1a\nj  a.B.c(J)V+0 java.base@17\n"
	  "v  ~StubRoutines::call_stub\nV  [jvm.so+0x8282d2]  A::b(C*, int)+0x302\nC  [c.so+0x2724a]",
	  "pc base c.so:free+98f0a; pc base c.so:free+98f0a; return base jvm.so:A::b(C*, int)+8282d2; return base c.so:+2724a" },
	{ "Native frames:\nJ 12 c1 a.B.c()V (9 bytes) @ 0x00007f0000001000 [0x00007f0000000f00+0x0000000000000100]\nV  [jvm.so+0x10]", "return base jvm.so:+10" },
	{ "[ 22.317] (EE) 0: /bin/X (f+0xd3) [0x5500000010d3]\n[ 22.317] (EE) 1: /bin/X (0x550000000000+0x2724a) [0x55000002724a]\n[ 22.317] (EE) 2: /lib/c.so (?+0x0) [0x7f0000001000]",
	  "return named /bin/X:f+d3@5500000010d3; return base /bin/X:+2724a@55000002724a; return address /lib/c.so:@7f0000001000" },
	{ " 1: (()+0xf5d0) [0x7f000000f5d0]\n 2: (abort()+0xd3) [0x7f00000010d3]\n 3: (ceph::f(char const*, int)+0x1a9) [0x5500000011a9]\n 4: gsignal()",
	  "return address @7f000000f5d0; return named abort+d3@7f00000010d3; return named ceph::f(char const*, int)+1a9@5500000011a9; return address gsignal" },
	{ " 1: (f(int)+0) [0x550000001000]\n 2: [0x7f0000001008]", "return named f(int)+0@550000001000; return address @7f0000001008" },
	{ "(EE) 4: (vdso) (f+0x0) [0xb7700410]", "return address @b7700410" },
	{ "#0 [0x550000001300]\ncritical\tenvoy backtrace\t#1: [0x550000001400]\tthread=22", "either address @550000001300; either address @550000001400" },
	{ "redis-server *:6379 [cluster](call+0xdb)[0x5500000010db]\n/bin/redis unixsocket:/run/r.sock(+0x64ef8)[0x550000064ef8]",
	  "return named redis-server:call+db@5500000010db; return link /bin/redis:+64ef8@550000064ef8" },
	{ "[1][error][envoy_bug] [./assert.h:43] #0 a::f() [0x550000001234]\n[1][error][envoy_bug] [./assert.h:43] #1 UNKNOWN [0x550000001300]",
	  "either address a::f()@550000001234; either address @550000001300" },
	{ " #0 0x00007f0000001008 a::f(int) (/c.so+0x1008)\n #1 0x00007f0000001020 (/c.so+0x1020)", "either link /c.so:a::f(int)+1008@7f0000001008; either link /c.so:+1020@7f0000001020" },
	{ "0  c.so 0x00007f0000001008 a::f(int) + 8\n1  c.so 0x00007f0000001020", "either address c.so:a::f(int)@7f0000001008; either address c.so:@7f0000001020" },
	{ "(EE) 1: <signal handler called>\n(EE) unw_get_proc_name failed: no unwind info found [-10]\n(EE) 2: /c.so (?+0x0) [0x7f0000001008]\n"
	  "(EE) 3: ?? [0x7f0000001020]\n(EE) 4: /c.so (_ZN4long...+0x8) [0x7f0000001030]",
	  "pc address /c.so:@7f0000001008; return address @7f0000001020; return address /c.so:@7f0000001030" },
	{ "[1][critical][backtrace] [./backtrace.h:114] Address mapping: 550000001000-550000009000 /bin/envoy\n"
	  "[1][critical][backtrace] [./backtrace.h:96] #0: [0x7f0000001000]\n[1][critical][backtrace] [./backtrace.h:96] #1: Envoy::f() [0x550000001234]",
	  "either address @7f0000001000; either mapping /bin/envoy:Envoy::f()+234/8000@550000001234" });
}

static void pasted_lines(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ "a[1]: dumped core.#012#012#0  0x00007f0000001018 n/a (c.so + 0x1018)#012#1  0x00007f0000001020 n/a (c.so + 0x1020)",
	  "pc base c.so:+1018@7f0000001018; return base c.so:+1020@7f0000001020" },
	{ "{\"log\":\"c.so(f\\u002b0x8)[0x7f0000001008]\\r\\n\",\"stream\":\"std err\"}", "return named c.so:f+8@7f0000001008" },
	{ "{\"backtrace\": [\"\\/c.so(+0x8) [0x7f0000001008]\", \"\\/c.so(+0x10) [0x7f0000001010]\"], \"id\": \"1\"}",
	  "return link /c.so:+8@7f0000001008; return link /c.so:+10@7f0000001010" },
	{ "msg=\"RIP: 0010:f+0x8/0x20\\n\\t? g+0x4/0x10 [m]\\n\"", "pc symbol f+8/20; ?return symbol m:g+4/10" },
	{ "[ 1.5] RIP: 0010:f+0x8/0x20 [ 1.5] Call Trace: [ 1.5] ? g\\_h+0x4/0x10 [ 1.5] i+0x4/0x10 \\[m\\]", "pc symbol f+8/20; ?return symbol g_h+4/10; return symbol m:i+4/10" },
	{ "RIP: 0010:f+0x8/0x20 Call Trace: g+0x0/0x10 ? h+0x4/0x10", "pc symbol f+8/20; return symbol g+0/10; ?return symbol h+4/10" },
	{ "Stack trace of thread 7: #0 0x00007f0000001018 f (c.so + 0x1018) #1 0x00007f0000001020 n/a (c.so + 0x1020)",
	  "pc base c.so:f+1018@7f0000001018; return base c.so:+1020@7f0000001020" },
	{ "`c.so(+0x8) [0x7f0000001008] c.so(+0x10)[0x7f0000001010]`", "return link c.so:+8@7f0000001008; return link c.so:+10@7f0000001010" },
	{ "<pre>[&lt;ffffffff81000008&gt;] <b>f</b>&#x2b;0x8/0x20<br/>&nbsp;g&plus;0x4/0x10</pre>", "return symbol f+8/20@ffffffff81000008; return symbol g+4/10" },
	{ "'c.so(+0x8) [0x7f0000001008]',", "return link c.so:+8@7f0000001008" },
	{ "c.so(+0x8) [0x7f0000001008]\rc.so(+0x10) [0x7f0000001010]^M", "return link c.so:+8@7f0000001008; return link c.so:+10@7f0000001010" },
	{ "> pc :\n> f+0x8/0x20\n> [ 1.5] ?\n> g+0x4/0x10\n> [m]\n> [ 1.5] Call Trace:\n> h+0x0/0x10", "pc symbol f+8/20; ?return symbol m:g+4/10; return symbol h+0/10" },
	{ "[ 1.5] WARNING: CPU: 0 PID: 1 at fs/x.c:1\nf+0x8/0x20", "warning symbol f+8/20" },
	{ "a[7]: segfault at 0 ip 00007f0000001018 sp\n00007ffd49a69078 error 4 in\nc.so[7f0000001000+2000]", "pc mapping c.so:+18/2000@7f0000001018" },
	{ "#1  0x00007f0000001018 f\n(c.so + 0x1018)", "return base c.so:f+1018@7f0000001018" },
	{ "/lib/c.so(f+0x8)\n[0x7f0000001008]", "return named /lib/c.so:f+8@7f0000001008" },
	{ "#0  0x00007f0000001018 f (c.so + 0x10>\n#1  0x00007f0000001020 a_long_na>\n#2  0x00007f00>", "pc address f@7f0000001018; return address @7f0000001020; 1 unread" },
	{ " f+0x6b>\n g+0x2a9/0x33>\n h+0x4/0x10 [x>\n i+0x4/0x10>\n j+0x4/...", "return symbol f+6b cut; return symbol g+2a9; return symbol h+4; return symbol i+4; return symbol j+4" });
}

#define STAMP "Jul 14 09:12:01 a-rather-long-host-name.example.org kernel: "

static void broken_lines(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	/* Quoted-printable. */
	{ "> " STAMP " a_long_na=\r\nme+0x8/0x20 [m]=20\n> " STAMP "=C2=A0g+0x=\n14/0x20", "return symbol m:a_long_name+8/20; return symbol g+14/20" },
	{ "==================================================================\n f+0x8/0x20", "return symbol f+8/20" },
	/* A terminal of 80 columns; and one of 72, which is believed at its second break. */
	{ STAMP " a_function_with_a_l\nong_name+0x8/0x20\n" STAMP " a_name+0x18/0x20 [x\nfs]", "return symbol a_function_with_a_long_name+8/20; return symbol xfs:a_name+18/20" },
	{ STAMP "Hardware nam\ne: a\n" STAMP " a_name+0x18\n/0x20", "return symbol a_name+18/20" },
	/* A whole line of 80 columns. */
	{ STAMP " a_function+0x8/0x20\n" STAMP " g+0x4/0x10", "return symbol a_function+8/20; return symbol g+4/10" },
	/* At a blank, though at one width twice. */
	{ STAMP "f+0x8/0x20\n[m]\n" STAMP "g+0x4/0x10\n[m]", "return symbol m:f+8/20; return symbol m:g+4/10" },
	{ "[ 1.5] WARNING: CPU: 0 PID: 1 at\nfs/x.c:1 f+0x8/0x20", "warning symbol f+8/20" },
	{ "[ 1.5] unchecked MSR access error: RDMSR from 0x1 at rIP: 0xffffffff81000008\n(f+0x8/0x20)", "pc symbol f+8/20@ffffffff81000008" },
	{ "[ 1.5]  [<ffffffff81000008>]\nf+0x8/0x20 [m]", "return symbol m:f+8/20@ffffffff81000008" },
	{ "\tffffffff81000008 f+0x8\n([kernel.kallsyms])\n\tffffffff81000104 g+0x4 ([kernel.kallsyms])", "either symbol f+8@ffffffff81000008; either symbol g+4@ffffffff81000104" },
	/* What is not mended misleads no one. */
	{ "\tffffffff81000008 f+0x8 ([ker\n\tffffffff81000104 g+0x4 ([kernel.kallsyms])", "either symbol g+4@ffffffff81000104; 1 unread" },
	{ "c.so(+0x8) [0x7f00000\n01008]\nc.so(+0x10) [0x7f0000001010]\nc.so(+0x18) [0x7f0000001018]", "either link c.so:+10@7f0000001010; return link c.so:+18@7f0000001018; 1 unread" },
	{ "    #0 0x401018 in f (/tmp/a+0x1018) (BuildId: 93\nac)", "pc link /tmp/a:f+1018@401018" });
}

static void lines_that_are_not_read(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe,
	{ " f+0x8/0x20\n a_long_na>\n ? g+>\n </TASK>\n => h", "return symbol f+8/20; 3 unread" },
	{ " f+0x8/0x20\n g+0xZZ/0x20\n h+0x8/20", "return symbol f+8/20; 2 unread" },
	{ "/lib/c.so(f+0x8) [0x7f00000>\n    @     0x7f00000>\n#01 pc 00001018", "3 unread" },
	{ "a[7]: segfault at 0 ip 00007f0000001018 sp 00007ffd49a69078 error 4 in c.so[7f00>", "1 unread" },
	{ " 0# 0x000055D0DAD08AEE in ./a.out\n  12:     0x7f3a51c2724a - <unknown>\n    a::f(int const&)+12", "3 unread" },
	{ "epc = 77e01234 in c.so[77e00000+90000]\nUser process fault: interruption code 003b ilc:3 in c.so[1018,3ff80000000+2000]", "2 unread" },
	{ "c.so(+0x8) [0x7f0000001008]\nc.so(0x1010) [0x7f0000001010]", "return link c.so:+8@7f0000001008; 1 unread" },
	{ "a[7]: segfault at 0 ip 0000000000000000 sp 00007ffd49a69078 error 14", "" },
	{ "SUMMARY: AddressSanitizer: SEGV (/lib/c.so+0x139d)\n  Location is global 'x' of size 4 at 0x5555555580a8 (c.so+0x40a8)", "" },
	{ "   0x401008 <f+8>:\tcall 0x401100 <g+0x10>\nthe register at base+0x10 is set\n1+1\nx86: Booting SMP: #1 #2 #3\nACPI: LAPIC (id[0x02] address[0xfec00000] lint[0x1])", "" });
}

static void names_of_kernels(void **state)
{
	(void)state;
	CHECK_EXAMPLES(describe_identity,
	{ "[ 1.5] 6.1.0-49-amd64 #1 Tainted: G        W", "6.1.0-49-amd64|1|" },
	{ "CPU: 1 PID: 7 Comm: a Not tainted 6.1.0 #1 Call Trace: RSP: 00007ffff7bd4b90", "6.1.0|1|" },
	{ "CPU: 1 PID: 7 Comm: a Not tainted 6.1.0-50-amd64 #1  Debian 6.1.1\n76-1", "6.1.0-50-amd64|1|" },
	{ "CPU: 1 PID: 7 Comm: a Not tainted 6.1.0-5\n0-amd64 #1", "||" },
	{ "4,1021,12100000,-;6.8.0-rc1+ #12 Not tainted", "6.8.0-rc1+|12|" },
	{ "     RELEASE: 6.1.0-50-amd64\n     VERSION: #1 SMP PREEMPT_DYNAMIC Debian 6.1.176-1 (2026-07-02)", "6.1.0-50-amd64|1|6.1.176-1" },
	{ "[ 1.5] CPU: 1 PID: 7 Comm: a Not tainted\n6.1.0-50-amd64 #1  Debian 6.1.176-1", "6.1.0-50-amd64|1|6.1.176-1" },
	{ "CPU: 1 PID: 7 Comm: a Not tainted 6.1.0-50-amd64 #1  Debian 6.1.17>", "6.1.0-50-amd64|1|" });
}
/* clang-format on */

static size_t check_shapes(const struct dialect *rows)
{
	size_t count = 0;

	for (struct shape shape; rows[count].shape; count++) {
		shape_compile(&shape, rows[count].shape);
		assert_in_range(strlen(shape.code), 1, MAX_SHAPE_LENGTH - 2);
		/* A misspelt field would be taken for the place. */
		assert_int_equal(shape.ends_in_place, ends_with(rows[count].shape, "{place}"));
	}
	return count;
}

static void every_shape_compiles_whole(void **state)
{
	size_t count = check_shapes(lookalikes) + check_shapes(dialects);

	(void)state;
	for (size_t i = 0; i < report_form_count; i++)
		count += check_shapes(report_forms[i].lines);
	assert_in_range(count, 1, MAX_DIALECTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exact_places_of_the_kernel),
		cmocka_unit_test(warnings_of_each_age),
		cmocka_unit_test(debuggers),
		cmocka_unit_test(profilers),
		cmocka_unit_test(reports_of_programs),
		cmocka_unit_test(pasted_lines),
		cmocka_unit_test(broken_lines),
		cmocka_unit_test(lines_that_are_not_read),
		cmocka_unit_test(names_of_kernels),
		cmocka_unit_test(every_shape_compiles_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
