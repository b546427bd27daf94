#!/usr/bin/env bats
# The kernel's lines on each architecture: which are locations, in what role, and what is printed under them.
# A line's shape is read alike for any kernel, so most are tried on the x86-64 one.

load helpers
load decode

setup_file() {
	local arch
	cd "$BATS_FILE_TMPDIR" || return
	build_module x86_64 x86_64/demo.ko
	for arch in x86_64 arm s390x; do
		build_kernel "$arch" "$arch/vmlinux"
		symdb add --db "$arch.db" "$arch"
	done
}

setup() {
	isolate
	use x86_64
}

use() {
	export SYMQ_DB=$BATS_FILE_TMPDIR/$1.db
	VMLINUX=$BATS_FILE_TMPDIR/$1/vmlinux
}

AT_PC='pc vfs_write+0x10 @write_after'
AT_CALL='return vfs_write+0x10 @check @write_call'

@test "x86-64: RIP is exact, a frame gives the call before it, and ? stays marked" {
	assert_decodes <<-EOF
		$HEADER
		RIP: 0010:vfs_write+0x10/0x20 => $AT_PC
		Call Trace:
		 <TASK>
		 panic+0x8/0x10 => return panic+0x8 @panic_call
		 vfs_write+0x10/0x20 => $AT_CALL
		 ? vfs_write+0x10/0x20 => ?$AT_CALL
		RIP: 0033:0x47b7a0
		 </TASK>
	EOF
	refute_stderr .
}

@test "x86 before 4.10, and 32-bit" {
	assert_decodes <<-EOF
		IP: [<ffffffff81000010>] vfs_write+0x10/0x20 => $AT_PC
		RIP: 0010:[<ffffffff81000010>]  [<ffffffff81000010>] vfs_write+0x10/0x20 => $AT_PC
		 <IRQ>  [<ffffffff81000028>] panic+0x8/0x10 => return panic+0x8 @panic_call
		 [<ffffffff81000010>] ? vfs_write+0x10/0x20 => ?$AT_CALL
		 [<ffffffffffffffff>] 0xffffffffffffffff
		RIP  [<ffffffff81000010>] vfs_write+0x10/0x20 => $AT_PC
		EIP is at vfs_write+0x10/0x20 => $AT_PC
		EIP: vfs_write+0x10/0x20 => $AT_PC
	EOF
}

@test "arm64: pc, lr, the first frame, (P) and the frame after an exception entry" {
	assert_decodes <<-EOF
		pc : vfs_write+0x10/0x20 => $AT_PC
		lr : panic+0x8/0x10 => return panic+0x8 @panic_call
		sp : ffff8000082b3550
		Call trace:
		 vfs_write+0x10/0x20 => $AT_PC
		 vfs_write+0x10/0x20 => $AT_CALL
		 demo_work+0x8/0x20 [demo] (P) => pc demo_work+0x8 @work_after
		 el1h_64_irq+0x8/0x10 => return el1h_64_irq+0x8 @irq
		 vfs_write+0x10/0x20 => $AT_PC
		 vfs_write+0x10/0x20 => $AT_CALL
	EOF
}

@test "arm: the caller is the location, in new and old lines, and a WARN is a call" {
	use arm
	assert_decodes <<-EOF
		WARNING: CPU: 0 PID: 1 at fs/x.c:1 vfs_write+0x10/0x20 => $AT_CALL
		$HEADER
		PC is at vfs_write+0x10/0x20 => $AT_PC
		LR is at vfs_write+0x10/0x20 => $AT_CALL
		LR is at 0xb6f01234
		 panic from vfs_write+0x10/0x20 => $AT_CALL
		 __irq_svc from vfs_write+0x10/0x20 => $AT_PC
		 vfs_write from 0xc0300010 => $AT_CALL
		 vfs_write from ret_from_fork+0x0/0x10 => return ret_from_fork+0x0 @fork
		Exception stack(0xc0300010 to 0xc0300018)
		[<c0300028>] (panic) from [<c0300010>] (vfs_write+0x10/0x20) => $AT_CALL
		[<c0300020>] (panic+0x0/0x10) from [<c0300010>] (vfs_write+0x10/0x20) => pc panic+0x0 @panic_call => $AT_CALL
	EOF
}

@test "s390x: a WARN's PSW is past the trap, parentheses are unreliable, and the last branch is exact" {
	use s390x
	assert_decodes <<-EOF
		WARNING: CPU: 0 PID: 1 at fs/x.c:1 vfs_write+0x8/0x20 => pc vfs_write+0x8 @check @write_call
		Krnl PSW : 0704c00180000000 0000000000100010 (vfs_write+0x10/0x20) => $AT_CALL
		Call Trace:
		 [<0000000000100010>] vfs_write+0x10/0x20  => $AT_CALL
		([<0000000000100028>] panic+0x8/0x10) => ?return panic+0x8 @panic_call
		 [<0000000000100010>] 0x100010 => $AT_CALL
		Last Breaking-Event-Address:
		 [<0000000000100010>] vfs_write+0x10/0x20 => $AT_PC
		Krnl PSW : 0704c00180000000 0000000000100010 (vfs_write+0x10/0x20) => $AT_PC
		User PSW : 0705000180000000 0000000000100010
	EOF
}

@test "ppc64: the first bracket is the stack pointer, and what is not code in an unreliable frame is no location" {
	assert_decodes <<-EOF
		NIP [ffffffff84c00010] vfs_write+0x10/0x20 => $AT_PC
		LR [ffffffff84c00010] vfs_write+0x10/0x20 => $AT_CALL
		Call Trace:
		[ffffffffa5aa7570] [ffffffffa5aa7600] 0xffffffffa5aa7600 (unreliable)
		[ffffffffa5aa7570] [ffffffff84c00028] panic+0x8/0x10 (unreliable) => ?return panic+0x8 @panic_call
		[ffffffffa5aa7570] [ffffffff84c00010] 0xffffffff84c00010 (unreliable) => ?$AT_CALL
		[ffffffffa5aa7750] [ffffffff84c00010] 0xffffffff84c00010 => $AT_CALL
		--- interrupt: 900 at vfs_write+0x10/0x20 => $AT_PC
		--- interrupt: 3000 at 0x101f6638
		NIP [00000000101f6638] 0x101f6638
	EOF
}

@test "RISC-V: epc and ra" {
	assert_decodes <<-EOF
		epc : vfs_write+0x10/0x20 => $AT_PC
		 ra : vfs_write+0x10/0x20 => $AT_CALL
		[<ffffffff81000028>] panic+0x8/0x10 => return panic+0x8 @panic_call
	EOF
}

@test "a WARN's own line is exact, in its old form and that of 6.19" {
	assert_decodes <<-EOF
		WARNING: CPU: 0 PID: 1 at fs/x.c:1 vfs_write+0x10/0x20 => $AT_PC
		WARNING: fs/x.c:1 at vfs_write+0x10/0x20, CPU#0: init/1 => $AT_PC
	EOF
}

@test "a call that never returns is the caller's, however the kernel printed it" {
	assert_decodes <<-EOF
		 sysrq_handle_crash+0x10/0x10 => return sysrq_handle_crash+0x10 @crash
		 sysrq_next+0x0/0x10 => return sysrq_handle_crash+0x10 @crash
		 demo_cold+0x0/0xfd0 [demo] => return demo_last+0x10 @last_end
		RIP: 0010:sysrq_next+0x0/0x10 => pc sysrq_next+0x0 @next
		calling  sysrq_next+0x0/0x10 @ 1 => pc sysrq_next+0x0 @next
	EOF
	run -0 --separate-stderr symq --decode <<<' sysrq_next+0x0/0x10'
	assert_matches "${lines[1]}" ' sysrq_handle_crash\+0x10/0x10 '
}

@test "after padding, a supposed return address is a pointer to the next function" {
	assert_decodes <<-EOF
		 ? padded+0x10/0x10 => ?return kthread+0x0 @kthread
		 ? kthread+0x0/0x10 => ?return kthread+0x0 @kthread
		 ? padded+0xc/0x10 => ?return gap
	EOF
	run -1 --separate-stderr symq --decode <<<$' ? padded+0x10/0x10\n ? padded+0xc/0x10'
	assert_matches "${lines[2]}" 'kthread .*unreliable; a pointer'
	assert_matches "${lines[4]} ${lines[5]}" 'gap .*unreliable'
}

@test "a module's init and cold code are not its .text, and its last sizes are no mismatch" {
	assert_decodes <<-EOF
		 demo_work+0x8/0x20 [demo] => return demo_work+0x8 @work_call
		 demo_init+0x8/0x1000 [demo] => return demo_init+0x8 @init_call
		 demo_cold+0x8/0xfd0 [demo] => return demo_cold+0x8 @cold_call
		 demo_cold+0x8/0xffd0 [demo] => return demo_cold+0x8 @cold_call
		 demo_work+0x8/0x1000 [demo] => return mismatch
	EOF
}

@test "of two functions with one name, the size or the address picks one, or both are listed" {
	assert_decodes <<-EOF
		 store+0x8/0x10 => return store+0x8 @short_store
		 store+0x8/0x20 => return store+0x8 @long_store
		 show+0x8/0x10 => return show+0x8 @first_show, show+0x8 @second_show
		 [<ffffffff84c000b8>] show+0x8/0x10 => return show+0x8 @second_show
		 [<ffffffff84c00028>] panic+0x8/0x10 => return panic+0x8 @panic_call
	EOF
	run -0 --separate-stderr symq --decode <<<' show+0x8/0x10'
	assert_matches "$output" 'ambiguous: 2 candidates.*kernel.c.*twin.c'
}

@test "the slide comes from Kernel Offset, before or after the frames" {
	assert_decodes <<-EOF
		$HEADER
		RIP: 0010:0xffffffff84c00028 => pc panic+0x8 @panic_after
		 [<ffffffff84c00010>] => $AT_CALL
		 0xffffffffc0001000 => return none
		Kernel Offset: 0x3c00000 from 0xffffffff81000000 (relocation range: 0xffffffff80000000-0xffffffffbfffffff)
		Call Trace:
		 0xffffffff84c00010 => $AT_CALL
	EOF
	assert_decodes <<-EOF
		Kernel Offset: disabled
		$HEADER
		 [<ffffffff81000010>] => $AT_CALL
	EOF
}

@test "without a slide, a bare address is not guessed at, and a hashed pointer gives none" {
	printf '%s\n' "$HEADER" ' [<000000003fa1b2c9>] panic+0x8/0x10' ' [<ffffffff81000010>]' >log
	run -1 --separate-stderr symq --decode log
	assert_matches "${lines[-1]}" 'give --slide or --kallsyms'
	assert_equal "$(decoded --slide 0 log | tail -n 1)" "3 $AT_CALL"
}

@test "lines that merely end in a number are no locations" {
	use s390x
	run -0 --separate-stderr symq --decode --json <<-EOF
		[    0.000000] Linux version $RELEASE (builder@example.org) (cc) #1 SMP Debian 6.1.1-1
		[    0.100000] pci-host-generic:      MEM 0x00100000..0x00100010 -> 0x00100010
		[    0.100000] vmalloc start     = 0x100010
		[    0.100000] clocksource: mask: 0x100010
		[    0.100000] booting from 0x100010
		[    0.100000] Booted secondary processor 0x0000000001 [0x410fd083]
		[    0.100000] ACPI: IOAPIC id[0x1]
	EOF
	assert_equal "$output" ''
	assert_said_once 'no stack frame'
}

@test "text names the registers that point at symbols, and JSON leaves them out" {
	cat >log <<-EOF
		$HEADER
		RAX: $(address_of "$VMLINUX" init_task '0x3c00008' | cut -c3-) RBX: ffff8ec4c29dd330 RCX: 0000000000000002
		x29: ffffffff84c00010 x9 : ffffffff84c00028
		CR3: ffffffff84c00010
		 [<ffffffff84c00028>] panic+0x8/0x10
	EOF
	run -0 --separate-stderr symq --decode log
	assert_equal "$(awk '$1 == "|" && $2 ~ /:$/ { sub("/.*", "", $4); print $2, ($3 ~ /^0x/ ? $4 : $3) }' <<<"$output" | xargs)" \
		'RAX: init_task+0x8 RAX: init_task[1] x29: vfs_write+0x10 x9: panic+0x8'
	assert_equal "$(decoded log)" '5 return panic+0x8 @panic_call'
}

@test "registers need no frame beside them" {
	run -0 --separate-stderr symq --decode <<<"$HEADER"$'\nRAX: ffffffff81000010\nKernel Offset: disabled'
	assert_matches "${lines[2]}" 'RAX: .* vfs_write\+0x10/'
}

@test "registers that come in rows are numbered" {
	local zero=0000000000000000
	use s390x
	run -0 --separate-stderr symq --decode <<-EOF
		Krnl GPRS: $zero 0000000000100010 $zero $zero
		           $zero $zero 0000000000100020 $zero
		           $zero $zero $zero $zero
		           $zero $zero $zero $zero
		User GPRS: 0000000000100010 $zero $zero $zero
		           $zero $zero 0000000000100020 $zero
		GPR28: $zero 0000000000100028 $zero $zero
		 [<0000000000100028>] panic+0x8/0x10
	EOF
	assert_equal "$(awk '$1 == "|" && $2 ~ /:$/ { print $2, $4 }' <<<"$output" | xargs)" \
		'r1: vfs_write+0x10/0x20 r6: panic+0x0/0x10 r29: panic+0x8/0x10'
}

@test "every pasted form gives the same frames, and keeps every byte" {
	local form expected
	expected=$(printf '%s\n' '2 pc demo_init+0x8 @init_after' "4 $AT_PC" '7 return panic+0x8 @panic_call' \
		'8 return sysrq_handle_crash+0x10 @crash' '9 ?return demo_work+0x8 @work_call' "10 $AT_CALL")
	pasted_forms "$DECODE/panic.log" forms
	for form in forms/*; do
		assert_equal "$form: $(decoded "$form" 2>&1)" "$form: $expected"
		symq --decode "$form" | grep -av '^    | ' | cmp - "$form"
	done
}

@test "text puts the inline chain under its line, even under a last one without a newline" {
	printf ' ? vfs_write+0x10/0x20' >log
	run -0 --separate-stderr symq --decode log
	assert_equal "${lines[0]}" ' ? vfs_write+0x10/0x20'
	assert_matches "${lines[1]}" "^    \\| check .*kernel.c:$(line_of "$DECODE/kernel.c" check)  \\(inlined\\)$"
	assert_matches "${lines[2]}" "vfs_write .*kernel.c:$(line_of "$DECODE/kernel.c" write_call)  \\(unreliable\\)$"
}

@test "a line past the limit is copied, said once and not decoded; the next one is" {
	{
		printf '%200000s panic+0x8/0x10\n' x y
		printf '%s\n' "$HEADER" ' panic+0x8/0x10'
	} >log
	run -1 --separate-stderr symq --decode log
	assert_said_once 'longer than the limit'
	grep -v '^    | ' <<<"$output" | cmp - log
	assert_equal "$(DECODE_STATUS=1 decoded log)" '4 return panic+0x8 @panic_call'
}

@test "a log that cannot be read is named" {
	run -2 --separate-stderr symq --decode missing.log
	assert_said_once 'missing.log: cannot read it: No such file'
	run -2 --separate-stderr symq --decode .
	assert_said_once 'Is a directory'
}

@test "--source shows the lines around the innermost frame, in a log and for a query" {
	local line
	line=$(line_of "$DECODE/kernel.c" check)
	mkdir -p tree/decode
	cp "$DECODE/kernel.c" tree/decode
	run -0 --separate-stderr symq --decode --source tree <<<' vfs_write+0x10/0x20'
	assert_matches "$output" "INLINE check.*> +$line +CODE; /\\* @check"
	refute_matches "$output" '@write_call'
	run -0 symq --json --source tree vfs_write+0x8
	assert_json '.answers[0].excerpt | .lines['"$line"' - .first_line]' $'\tCODE; /* @check */'
}

@test "--source says when the tree lacks the file or the line" {
	mkdir tree
	run -0 symq --source tree vfs_write+0x8
	assert_matches "$output" 'tree has no such file'
	echo 'one line' >tree/kernel.c
	run -0 symq --source tree vfs_write+0x8
	assert_matches "$output" 'has no such line'
	run -2 --separate-stderr symq --source missing vfs_write
	assert_stderr 'missing: not a folder'
}

@test "--source does not show another file of the same name, or a version whose lines have moved" {
	mkdir -p tree/decode
	printf '%.0sint of_another_project(void) { return 0; }\n' {1..50} >tree/decode/kernel.c
	run -0 symq --source tree vfs_write+0x8
	assert_matches "$output" 'tree/decode/kernel.c .*: is it another file'
	refute_matches "$output" of_another_project
	cat <(head -5 tree/decode/kernel.c) <(sed 's/$/ \/* the same columns *\//' "$DECODE/kernel.c") >tree/kernel.c
	run -0 symq --json --source tree vfs_write+0x8
	assert_json '.answers[0].excerpt | [.lines, .note != null]' '[[],true]'
	cp "$DECODE/kernel.c" tree
	run -0 symq --source tree vfs_write+0x8
	assert_matches "$output" '> .*@check'
}
