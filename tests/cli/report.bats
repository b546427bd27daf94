#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# --report and --group: what crashed, and have we seen it before.

load helpers
load decode
load cores

BUGS=$FIXTURES/report/bugs.cc
NULL_POINTER='BUG: kernel NULL pointer dereference, address: 0000000000000018'

setup_file() {
	local level bug
	cd "$BATS_FILE_TMPDIR" || return
	mkdir logs
	for level in 0 2; do
		c++ -g "-O$level" "$BUGS" -o "bugs$level"
		for bug in price tax apply stock label format overflow; do
			(ulimit -c 0 -s 256 && exits 134 "./bugs$level" "$bug") >"logs/$bug$level" 2>&1
		done
	done
	mv logs/overflow? .
	DEBUGINFOD_URLS='' gdb -batch -nx -iex 'set auto-load off' -readnever -ex 'handle SIGSEGV nostop' -ex run \
		-ex 'gcore price.core' --args ./bugs2 price >/dev/null 2>&1
	c++ -g -Os -static "$BUGS" -o static
	gcores static format overflow deep
	build_kernel x86_64 vmlinux
	symdb add --db db vmlinux bugs0 bugs2 static "$(cc -print-file-name=libc.so.6)" >/dev/null
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# The bytes are those of `mov %rsi,%rax; mov 0x18(%rdi),%edx; ret`.
oops() {
	cat <<-END
		$NULL_POINTER
		$HEADER
		RIP: 0010:vfs_write+0x8/0x20
		Code: 48 89 f0 <8b> 57 18 c3
		RAX: 0000000000000001 RDX: 0000000000000002 RSI: 0000000000000003 RDI: 0000000000000000
		Call Trace:
		 ? panic+0x8/0x10
		 kthread+0x8/0x10
		 ret_from_fork+0x8/0x10
		---[ end trace 0000000000000000 ]---
	END
}

panic() {
	printf '%s\n' 'Kernel panic - not syncing: sysrq triggered crash' "$HEADER" 'Call Trace:' ' panic+0x8/0x10' \
		' sysrq_next+0x0/0x10' "$@" '---[ end Kernel panic - not syncing: sysrq triggered crash ]---'
}

@test "a report has the title, the build, the instruction with its registers, and the reliable stack" {
	{ seq 5 && oops; } >oops.log
	run -0 symq --report oops.log
	assert_equal "${lines[0]}" "oops.log:6: $NULL_POINTER"
	assert_matches "$output" "Build: +vmlinux $RELEASE .*$(build_id_of "$BATS_FILE_TMPDIR/vmlinux" | head -c 12): consistent by version, sizes"
	assert_matches "$output" $'movq %rsi, %rax\n> 8b 57 18 +movl 0x18\\(%rdi\\), %edx\n  c3 +retq?\n  with rdi = 0x0, rdx = 0x2\n'
	assert_matches "$output" "> #0 +check +[^ ]*kernel.c:$(line_of "$DECODE/kernel.c" check) +\(inlined\)"
	assert_matches "$output" "#1 +kthread +[^ ]*kernel.c:$(line_of "$DECODE/kernel.c" kthread)"
	assert_matches "$output" '1 unreliable frame is left out'
	refute_matches "$output" ' panic '
}

@test "a report's JSON has a line for each crash, with every location" {
	{ oops && panic; } >two.log
	run -1 symq --report --json - <two.log
	assert_json '[.file, .kind, .log_line, .signature] | @tsv' \
		$'stdin\tlog\t1\tcheck < vfs_write\nstdin\tlog\t11\tsysrq_handle_crash'
	assert_json '.stacks[] | [.id, .name, .cpu, .crashed, .complete, .note != null]' \
		$'[1,"init",0,true,true,false]\n[1,"init",0,true,false,true]'
	assert_json 'select(.log_line == 1) | .stacks[].locations[] | "\(.log_line) \(.role) \(.reliable) \(.answers[] | marks)"' \
		"3 pc true vfs_write+0x8 @check @write_call
7 return false panic+0x8 @panic_call
8 return true kthread+0x8 @kthread
9 return true ret_from_fork+0x8 @fork"
	assert_json '.code | [(.instructions[]? | select(.faulted).bytes), .registers]' \
		$'["8b5718",{"rdi":"0x0","rdx":"0x2"}]\n[null]'
}

@test "--source shows the lines around the bug, and one line of each other frame" {
	oops >oops.log
	run -0 symq --report --source "$DECODE" oops.log
	assert_matches "$output" "> +$(line_of "$DECODE/kernel.c" check) +CODE; /\* @check \*/"
	assert_matches "$output" '\| CODE; /\* @kthread \*/'
}

@test "one bug is one group at every optimization level, from its log and its core, and each callee's is another" {
	run -0 --separate-stderr symq --group --json "$BATS_FILE_TMPDIR"/{logs,price.core}
	assert_json '"\(.count) \(.signature): \([.files[] | split("/")[-1]] | join(" "))"' \
		"3 store_price < shop::sell: price0 price2 price.core
2 check_stock < shop::sell: stock0 stock2
2 shop::apply_operator < shop::sell: apply0 apply2
2 shop::measure_label < shop::sell: label0 label2
2 shop::print_label < shop::sell: format0 format2
2 shop::store_tax < shop::sell: tax0 tax2"
	assert_json 'select(.count == 3) | .builds[] | select(.name | startswith("bugs")) | "\(.count) \(.build_id)"' \
		"2 $(build_id_of "$BATS_FILE_TMPDIR/bugs2")
1 $(build_id_of "$BATS_FILE_TMPDIR/bugs0")"
}

@test "an overflow is signed by its cycle, deep recursion is not, and a static program's C library never is" {
	run -1 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR"/overflow{0,2}
	assert_json .signature $'shop::add_up\nshop::add_up'
	run -0 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR"/static-{format,overflow,deep}.core
	assert_json .signature $'shop::print_label < shop::sell\nshop::add_up\nstore_price < shop::add_up'
}

@test "a handler's trace has the same signature with a stripped C library, and with none" {
	local logs=("$BATS_FILE_TMPDIR"/logs/{price,format,stock}2)
	local expected=$'store_price < shop::sell\nshop::print_label < shop::sell\ncheck_stock < shop::sell'
	isolate # for an empty database
	symdb add "$BATS_FILE_TMPDIR/bugs2"
	run -1 --separate-stderr symq --report --json "${logs[@]}"
	assert_json .signature "$expected"
	llvm-objcopy -R .note.gnu.build-id -R .gnu_debuglink "$(cc -print-file-name=libc.so.6)" libc.so.6
	symdb add libc.so.6
	run -1 --separate-stderr symq --report --json "${logs[@]}"
	assert_json .signature "$expected"
}

@test "the stack that created a thread, after a sanitizer's summary, is no second crash" {
	cat >asan.log <<-END
		==7==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000010 (pc 0x5010 bp 0x0 sp 0x7000 T1)
		    #0 0x5010 in work /src/a.c:3
		SUMMARY: AddressSanitizer: SEGV /src/a.c:3 in work
		Thread T1 created by T0 here:
		    #0 0x5020 in main /src/a.c:9
		==7==ABORTING
	END
	run -1 --separate-stderr symq --report --json asan.log
	assert_json '[.signature, .stacks[].crashed]' '["work",true,false]'
}

@test "a core's report marks the frame that faulted, below its handler" {
	run -0 symq --report "$BATS_FILE_TMPDIR/price.core"
	assert_matches "${lines[0]}" SIGABRT
	assert_matches "$output" "stopped the next frame --"$'\n'"> #[0-9]+ +0x[0-9a-f]+ +store_price +$BUGS:$(line_of "$BUGS" price) "
}

@test "a log that only lists a kernel's tasks has no signature, and calls them tasks" {
	printf '%s\n' "$HEADER" 'sysrq: Show State' 'task:worker state:S pid:2 ppid:0' 'Call Trace:' ' kthread+0x8/0x10' \
		' ret_from_fork+0x8/0x10' >tasks.log
	run -0 symq --report tasks.log
	assert_matches "$output" $'\nTask 2 \\(worker\\)'
	refute_matches "$output" Signature
}

@test "one bad file does not stop the others, and a file without a crash is said" {
	mkdir -p crashes/{a,b}
	panic ' ret_from_fork+0x8/0x10' | tee crashes/a/1.log >crashes/b/2.log
	oops >crashes/$'\e[31m.log'
	echo 'Nothing happened.' >crashes/notes
	gzip <crashes/notes | head -c 20 >crashes/a/0.gz
	mkfifo crashes/pipe
	run -2 --separate-stderr symq --group crashes missing
	assert_matches "$output" "^ +2  sysrq_handle_crash"$'\n'" +Kernel panic - not syncing: sysrq triggered crash"$'\n'" +2 in vmlinux $RELEASE"
	assert_matches "$output" $'crashes/a/1.log, crashes/b/2.log\n\n +1  check < vfs_write'
	assert_matches "$output" 'crashes/\\x1b\[31m.log$'
	assert_stderr 'crashes/a/0.gz: .*cut short'
	assert_stderr 'missing: cannot read it: No such file'
	assert_stderr 'crashes/notes: no crash was recognized'
}

@test "a variable's address among the frames is left out of the signature" {
	local variable
	variable=$(address_of "$BATS_FILE_TMPDIR/vmlinux" linux_banner)
	oops | sed "s/? panic+.*/[<$(printf %x $((variable + 8)))>] $(hex "$variable + 8")/" >oops.log
	echo 'Kernel Offset: disabled' >>oops.log
	run -0 symq --report --json oops.log
	assert_json '.stacks[0].locations[1] | [.reliable, .answers[].symbol.name]' '[true,"linux_banner"]'
	assert_json .signature 'check < vfs_write'
}

@test "without the build, a signature has the log's own names, and says where it has none" {
	{ oops && panic; } | sed "s/$RELEASE/7.0.0-other/" >other.log
	run -1 --separate-stderr symq --group --json other.log
	assert_json '[.signature, .note != null, .builds[].id]' \
		$'["?? before sysrq_next",true,null]\n["vfs_write",false,null]'
	assert_json '.builds[].release' $'7.0.0-other\n7.0.0-other'
	assert_stderr '7.0.0-other.* not indexed'
}

@test "--group shows its progress on a terminal, and only there" {
	oops | tee 1.log >2.log
	run -0 script --quiet --return --command 'symq --group 1.log 2.log' /dev/null
	assert_matches "$output" '0 of 2 files'
	run -0 --separate-stderr symq --group 1.log 2.log
	assert_equal "${stderr?}" ''
}

@test "options that do not go together are refused" {
	run -2 symq --report --group
	assert_matches "$output" 'different jobs'
	run -2 symq --all --group
	assert_matches "$output" '--all goes with --report'
	run -2 symq --core "$BUGS" 0x1000
	assert_matches "$output" 'bugs.cc: not a core or a vmcore'
	run -2 symq --decode "$BATS_FILE_TMPDIR/price.core"
	assert_matches "$output" 'holds no log; --report gives'
}
