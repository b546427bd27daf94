#!/usr/bin/env bats
# Traces that lack what places their frames, logs that cannot be read in full, and the crashes of a log.
# tests/unit/log_shapes_test.c has the shapes of the lines themselves.

load helpers
load decode

# In the library, `parse` is at 0x1010; in the other build it is elsewhere.
setup_file() {
	local library=(-shared -fPIC '-Wl,-soname,libdemo.so.1,-z,separate-code' "$DECODE/library.c")
	cd "$BATS_FILE_TMPDIR" || return
	mkdir right moved
	build_kernel x86_64 right/vmlinux
	build_module x86_64 right/demo.ko
	decode_cc x86_64 "${library[@]}" -o right/libdemo.so.1
	decode_cc x86_64 "${library[@]}" -DGROWN -o moved/libdemo.so.1
	assert_equal "$(address_of right/libdemo.so.1 parse)" 0x1010
	symdb add --db right.db right
	symdb add --db moved.db moved
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/right.db
}

AT_PC='pc parse+0x8 @parse_after'
AT_CALL='return parse+0x8 @parse_call'
WRITE_CALL='return vfs_write+0x10 @check @write_call'

@test "a frame's function places its library, and the other frames follow" {
	assert_decodes <<-EOF
		#0  0x00007f3d015c1018 in ?? () from /usr/lib/libdemo.so.1 => $AT_PC
		#1  0x00007f3d015c1018 in parse () from /usr/lib/libdemo.so.1 => $AT_CALL
		#2  0x0000555555555243 in ?? () => return none
		#3  0x0000555555555250 in main () at main.c:3
	EOF
	assert_decodes <<-EOF
		 1: /usr/lib/libdemo.so.1(+0x1018) [0x7f3d015c1018] => $AT_CALL
		 2: (parse()+0x8) [0x7f3d015c1018] => $AT_CALL
	EOF
}

@test "a function that cannot hold its frame's address shows another build" {
	SYMQ_DB=$BATS_FILE_TMPDIR/moved.db assert_decodes <<-EOF
		#0  0x00007f3d015c1012 in parse () from /usr/lib/libdemo.so.1 => pc mismatch
		#1  0x00007f3d015c1018 in ?? () from /usr/lib/libdemo.so.1 => return mismatch
	EOF
	assert_said_once 'libdemo.so.1 is not indexed in the build that ran'
}

@test "a frame that names neither file nor function is placed by maps in the log, and else not guessed at" {
	assert_decodes <<-EOF
		#0  0x00007f3d015c1018 in ?? () => $AT_PC
		7f3d015c1000-7f3d015c2000 r-xp 00001000 fe:01 1234     /usr/lib/libdemo.so.1
	EOF
	run -1 --separate-stderr symq --decode <<<'#0  0x00007f3d015c1018 in ?? ()'
	assert_matches "${lines[1]}" 'does not say which file'
}

@test "crash's frames get their offsets from their addresses, in modules too" {
	assert_decodes <<-EOF
		    [exception RIP: demo_work+8] => pc demo_work+0x8 @work_after
		 #1 [ffffd10a8043fa00] vfs_write at ffffffff84c00010 => $WRITE_CALL
		 #2 [ffffd10a8043fa00] panic+8 at ffffffff84c00028 => return panic+0x8 @panic_call
		 #3 [ffffd10a8043fa00] demo_work at ffffffffc0001008 [demo] => return demo_work+0x8 @work_call
	EOF
	assert_decodes <<-EOF
		     RELEASE: $RELEASE
		 #1 [ffffd10a8043fa00] vfs_write at ffffffff84c00110 => return mismatch
		 #2 [ffffd10a8043fa00] panic at ffffffff84c00128 => return mismatch
	EOF
	assert_stderr 'wrong build'
}

@test "a line that has lost its module finds it, and an unknown name counts against no kernel" {
	assert_decodes <<-EOF
		$HEADER
		 demo_work+0x8/0x20 [de> => return demo_work+0x8 @work_call
		 absent+0x8/0x2> => return none
		 missing+0x8/0x2> => return none
		 vfs_write+0x10/0x20 => $WRITE_CALL
	EOF
}

@test "sizes that have lost digits without a mark count against no kernel" {
	assert_decodes <<-EOF
		$HEADER
		 vfs_write+0x10/0x2 => return mismatch
		 panic+0x8/0x1 => return mismatch
		 vfs_write+0x10/0x20 => $WRITE_CALL
	EOF
}

@test "glibc counts from a Thumb function's odd symbol" {
	printf '%s\n' .syntax\ unified .thumb '.global f; .type f, %function; f: nop; bl f; nop; .size f, . - f' >thumb.s
	cross_cc arm -march=armv7-a thumb.s -Wl,--entry=0,-Ttext=0x20000 -o thumb
	assert_decodes -e ./thumb <<-EOF
		thumb(f+0x5)[0x20006] => return f+0x6
		thumb(f+0x6)[0x20007] => return f+0x6
	EOF
}

@test "a pasted frame is a query though HTML has escaped it" {
	run -0 --separate-stderr symq --json 'vfs_write&#43;0x10/0x20' 'pc : vfs_write+0x10'
	assert_json '.answers[0].symbol | "\(.name)+\(.offset)"' $'vfs_write+16\nvfs_write+16'
}

@test "a program's function in a profiler's stack counts against no kernel that has its name too" {
	assert_decodes <<-EOF
		@[
		    vfs_write+16 => $WRITE_CALL
		,
		    panic+999 => return mismatch
		    parse+8 => $AT_CALL
		, dd]: 3
	EOF
	refute_stderr 'wrong build|no indexed kernel'
}

@test "on arm64, crash prints each frame an instruction early, and so the one that was interrupted" {
	cat >entry.s <<-EOF
		.text
		.type el1h_64_irq, %function; el1h_64_irq: bl idle; ret; .size el1h_64_irq, 8
		.type idle, %function; idle: nop; nop; nop; ret; .size idle, 16
		.section .rodata
		.global linux_banner; linux_banner: .asciz "Linux version $RELEASE (a@b) (gcc) #1\n"; .size linux_banner, . - linux_banner
	EOF
	cross_cc aarch64 entry.s -Wl,--entry=0,-Ttext=0xffff800008000000 -o vmlinux
	symdb add --db arm64.db vmlinux
	SYMQ_DB=arm64.db assert_decodes <<-EOF
		 #7 [ffffffc008003d90] el1h_64_irq at ffffffd4d5210000 => pc el1h_64_irq+0x0
		 #8 [ffffffc008003db0] idle at ffffffd4d521000c => pc idle+0x8
	EOF
}

@test "lines that were joined are copied once, and each answer names its place" {
	printf '%s' "$HEADER"'#012RIP: 0010:vfs_write+0x10/0x20#012 panic+0x8/0x10' >log
	run -0 --separate-stderr symq --decode log
	assert_equal "${lines[0]}" "$(<log)"
	assert_matches "${lines[*]:1}" '^    \| 0x[0-9a-f]+  vfs_write\+0x10/0x20 .*    \| 0x[0-9a-f]+  panic\+0x8/0x10 '
}

@test "lines that were broken within a word are copied as they came, and keep their numbers" {
	local stamp='Jul 14 09:12:01 a-rather-long-host-name.example.org kernel:      '
	printf '%s\n' "$stamp$HEADER" "$stamp vfs_write+0x10/0x20" "$stamp    panic+0x8/0x10" | fold -w 80 >log
	assert_equal "$(decoded <log)" "3 $WRITE_CALL"$'\n5 return panic+0x8 @panic_call'
	run -0 --separate-stderr symq --decode log
	assert_equal "$(grep -v '^    | ' <<<"$output")" "$(<log)"
}

@test "a profiler's number in a program that is linked at an address may be that address" {
	decode_cc x86_64 "$DECODE/library.c" -no-pie -Wl,--entry=0,-z,separate-code -o program
	assert_equal "$(address_of program parse)" 0x401010
	assert_decodes -e ./program <<-EOF
		  401018 [unknown] (/bin/program) => $AT_PC
		program 7 12.5: 1 cycles:
		  1018 [unknown] (/bin/program) => $AT_PC
	EOF
}

@test "what looks like a frame but is not read is counted, though the rest decodes" {
	DECODE_STATUS=1 assert_decodes <<-EOF
		$HEADER
		 vfs_write+0x10/0x20 => $WRITE_CALL
		 panic+0x8/0y10
		libdemo.so.1(parse+0x8) [0x7f3d0>
	EOF
	assert_said_once 'stdin: 2 lines look like frames but were not read, from line 3 on'
}

# reported STATUS < LOG: a line for each crash, with each stack's ID and its frames' functions.
reported() {
	cat >log
	exits "$1" symq --report --json log 2>/dev/null | jq --raw-output '"\(.title)" + ([.stacks[] |
		" (\(.id)\(if .crashed then " crashed" else "" end): \([.locations[].answers[0].symbol.name] | join(" "))" +
		if .complete then ".)" else ")" end] | add // "")'
}

@test "a dump of all tasks is a crash only where the log has no other" {
	local dump=$'sysrq: Show State\ntask:a state:S pid:2 ppid:0\n vfs_write+0x10/0x20\n ret_from_fork+0x0/0x10\n'
	dump+=$'task:b state:S pid:3 ppid:0\n panic+0x8/0x10\n'
	assert_equal "$(reported 1 <<<"$dump")" 'sysrq: Show State (2: vfs_write ret_from_fork.) (3: panic)'
	assert_equal "$(printf '%s\n' "$dump" 'Kernel panic - not syncing: x' "$HEADER" ' panic+0x8/0x10' 'RIP: 0033:0x47b7a0' | reported 0)" \
		'Kernel panic - not syncing: x (1 crashed: panic.)'
}

@test "gdb's crashed thread comes first, and only once" {
	local first='#0  0x00007f3d015c1008 in first () from /usr/lib/libdemo.so.1'
	local parse='#0  0x00007f3d015c1018 in parse () from /usr/lib/libdemo.so.1'
	assert_equal "$(printf '%s\n' 'Program terminated with signal SIGSEGV.' "$parse" '' 'Thread 2 (LWP 8):' "$first" '' \
		'Thread 1 (LWP 7):' "$parse" | reported 1)" 'Program terminated with signal SIGSEGV. (7 crashed: parse) (8: first)'
}

@test "crashes that lie across windows stay whole" {
	local crash=$'Kernel panic - not syncing: x\n'$HEADER$'\n panic+0x8/0x10\n vfs_write+0x10/0x20\nRIP: 0033:0x47b7a0'
	assert_equal "$(yes "$crash" | head -n 17000 >many && exits 0 symq --group --json many | jq .count)" 3400
}
