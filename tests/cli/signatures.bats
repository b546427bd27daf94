#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# Which bug: a program's own reporters, stripped programs, and the names that a user adds.

load helpers
load cores

BUGS=(open_table send_call load_icon parse_style mix_paint fold_paper read_header write_footer bad_width bad_height)

setup_file() {
	local program bug
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O0 "$FIXTURES/report/reporters.c" -o plain
	gcc -g -O2 "$FIXTURES/report/reporters.c" -o optimized
	gcc -s -O0 "$FIXTURES/report/reporters.c" -o stripped
	for program in plain optimized stripped; do
		for bug in "${!BUGS[@]}"; do
			(ulimit -c 0 && exits 134 "./$program" "$bug") >"$program-$bug.log" 2>/dev/null
		done
	done
	gcores optimized 0 8
	symdb add --db db plain optimized stripped "$(cc -print-file-name=libc.so.6)" >/dev/null
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

@test "a program's own reporters and handlers do not sign, but bugs that merely never return do" {
	local program
	for program in plain optimized; do
		run -0 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR/$program"-?.log
		assert_json .signature "$(printf '%s < main\n' "${BUGS[@]}")"
	done
	run -0 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR"/optimized-{0,8}.core
	assert_json .signature $'open_table < main\nbad_width < main'
}

@test "the functions of a stripped program are known by their starts" {
	local bug expected=()
	for bug in 0 1 4 5 6 7 8 9; do
		expected+=("?? at stripped+$(hex "$(address_of "$BATS_FILE_TMPDIR/plain" "${BUGS[bug]}")")")
	done
	run -1 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR"/stripped-[014-9].log
	assert_json '.signature | split(" (")[0]' "$(printf '%s\n' "${expected[@]}")"
}

@test "a user's file adds names, and a bad line in it is an error" {
	printf '%s\n' 'Program received signal SIGABRT, Aborted.' '#0  0x0000000000001000 in abort ()' \
		'#1  0x0000000000002000 in shop::Log::emit ()' '#2  0x0000000000003000 in grow_list ()' \
		'#3  0x0000000000004000 in strlen ()' '#4  0x0000000000005000 in main ()' >gdb.log
	run -1 --separate-stderr symq --report --json gdb.log
	assert_json .signature 'shop::Log::emit < grow_list'
	mkdir -p config/symq
	printf '%s\r\n' '# Ours.' 'reporter *::Log::*' 'helper grow_list' 'own strlen' >config/symq/functions
	run -1 --separate-stderr symq --report --json gdb.log
	assert_json .signature 'strlen < main'
	printf '%s\n' 'helper a' 'ignore b' >names
	SYMQ_FUNCTIONS=names run -2 --separate-stderr symq --group gdb.log
	assert_stderr 'names.*2.*a line must be'
	SYMQ_FUNCTIONS=missing run -2 --separate-stderr symq --group gdb.log
	assert_stderr 'missing'
}

@test "a nameless frame takes one line, and its object has one name" {
	cp "$BATS_FILE_TMPDIR/stripped" renamed
	gcores renamed 6
	run -1 --separate-stderr symq --report renamed-6.core
	assert_matches "$output" $'> #0 +0x[0-9a-f]+ +\\?\\? at 0x[0-9a-f]+ +\\[stripped\\]\n  #1 +0x[0-9a-f]+ +\\?\\? at '
	refute_matches "$output" 'past the end|\[renamed\]'
}

@test "crashes without a stack are told apart by their titles, less the numbers that vary" {
	printf 'Kernel panic - not syncing: %s\n' 'VFS: Unable to mount root fs on unknown-block(0,0)' >1.log
	sed 's/(0,0)/(8,1)/' 1.log >2.log
	sed 's/VFS.*/No working init found./' 1.log >3.log
	run -0 --separate-stderr symq --group --json ./?.log
	assert_json '"\(.count) \(.signature | split(": ")[-1])"' $'2 Unable to mount root fs on unknown-block(N,N)\n1 No working init found.'
}

@test "a log's own lines are shown where its build is not indexed, and long names fit a terminal" {
	local vector='std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >'
	printf '%s\n' 'Program received signal SIGSEGV, Segmentation fault.' \
		"#0  0x0000000000001000 in shop::Shelf<$vector >::take (this=0x0) at shelf.h:7" \
		'#1  0x0000000000002000 in main () at shop.cc:12' >gdb.log
	run -0 --separate-stderr symq --report gdb.log
	assert_matches "$output" "> #0 +shop::Shelf<$vector >::take +shelf.h:7 "
	NO_COLOR=1 run -0 script --quiet --return --command 'stty cols 80 && symq --report gdb.log' /dev/null
	assert_matches "$output" '> #0 +shop::Shelf<std::vector<\.\.\.> >::take +shelf.h:7 '
}

@test "a bare address signs by its place in its page, unless it is too far from the program to be its own" {
	local start='*** SIGSEGV (@0x0) received by PID 17 (TID 0x7f05a79be6c0) from PID 0; stack trace: ***'
	local handler=('    @     0x7f05aaa53cfe (unknown)' '    @     0x7f05aa25a050 (unknown)')
	printf '%s\n' "$start" "${handler[@]}" '    @     0x55ad7a1a7739 store()' '    @     0x55ad7a1a7b1d serve()' >named.log
	sed 's/store()/(unknown)/' named.log >static.log
	run -1 --separate-stderr symq --report --json named.log static.log
	assert_json .signature $'store < serve\n?? in no object at 739 < serve'
}

@test "a logger that returns for milder messages does not take the whole signature" {
	printf '%s\n' 'Program received signal SIGABRT, Aborted.' '#0  0x0000000000001000 in abort ()' \
		'#1  0x0000000000002000 in Diary::flush ()' '#2  0x0000000000003000 in Diary::~Diary ()' \
		'#3  0x0000000000004000 in open_table ()' '#4  0x0000000000005000 in main ()' >gdb.log
	run -1 --separate-stderr symq --report --json gdb.log
	assert_json .signature 'Diary::flush < Diary::~Diary < open_table'
}

@test "an old x86 kernel's stall is signed by what the timer interrupted, though no RIP line says so" {
	{
		printf '%s\n' 'INFO: rcu_sched self-detected stall on CPU { 3}  (t=60000 jiffies g=1 c=0 q=0)' 'Call Trace:'
		printf ' [<ffffffff8143cd0f>] %s+0x24/0x90\n' rcu_check_callbacks update_process_times hrtimer_interrupt \
			apic_timer_interrupt poll_device start_device system_call_fastpath
	} >stall.log
	run -1 --separate-stderr symq --report --json stall.log
	assert_json .signature 'stall: poll_device < start_device'
}
