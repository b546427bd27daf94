#!/usr/bin/env bats
# What a report says of a log, in the forms in which logs lie on a disk.
# tests/unit/log_reports_test.c has the kinds of report.

load helpers
load decode

DIALECTS=$FIXTURES/dialects
VERDICT='[.report_kind, .title, .message, .taint, .signature, [.stacks[] | .id, [.locations[].query]]]'

setup_file() {
	build_kernel x86_64 "$BATS_FILE_TMPDIR/vmlinux"
	symdb add --db "$BATS_FILE_TMPDIR/db" "$BATS_FILE_TMPDIR/vmlinux" >/dev/null
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

warning() {
	cat <<-END
		------------[ cut here ]------------
		queue 2 is stuck
		WARNING: CPU: 0 PID: 1 at fs/a.c:1 vfs_write+0x8/0x30
		${HEADER/Not tainted/Tainted: G        W  O}
		RIP: 0010:vfs_write+0x8/0x30
		Call Trace:
		 kthread+0x8/0x20
		 ret_from_fork+0x8/0x20
		---[ end trace 0000000000000000 ]---
	END
}

# verdicts_of STATUS FILE...
verdicts_of() {
	exits "$1" symq --report --json "${@:2}" 2>stderr | jq --compact-output "$VERDICT"
}

@test "a report has its kind, the crash's own words and the kernel's taint" {
	warning | grep -v '+0x8/0x[0-9]*$\|^Call' >log
	sed -i '2a WARNING: CPU: 0 PID: 1 at fs/a.c:1' log
	run -0 symq --report --json log
	assert_json '[.report_kind, .message, .taint]' '["warning","queue 2 is stuck","G W O"]'
	run -0 symq --report log
	assert_matches "$output" $'\nMessage: +queue 2 is stuck\n.*\nTainted: +G W O'
	run -0 symq --report <<<'Kernel panic - not syncing: no init'
	refute_matches "$output" Message
}

@test "a stall whose processor has no trace blames no other" {
	run -1 symq --report --json <<-END
		rcu: INFO: rcu_sched detected stalls on CPUs/tasks:
		rcu: 	1-...0: (1 GPs behind) idle=48b4/1/0x4000000000000000
		Kernel panic - not syncing: RCU Stall
		$HEADER
		 panic (kernel/panic.c:1)
	END
	assert_json '[.stacks[].crashed, .notes[]]' '[false,"the log has no trace of the task or CPU at fault"]'
}

@test "a log's own functions and lines are shown where no build answers" {
	cat >log <<-END
		#0  0x000055d0c1a012f4 in slot_get (s=0x0) at shelf.c:21
		#1  shelf_take (shelf=0x55d0c2b002a0,
		    i=3) at shelf.c:48
		#2  0x000055d0c1a01466 in crate_move ()
	END
	run -1 symq --report --json log
	assert_json '.stacks[].locations[] | [.logged[] | .function, .file, .line]' \
		$'["slot_get","shelf.c",21,"shelf_take","shelf.c",48]\n["crate_move",null,null]'
	run -1 symq --report log
	assert_matches "$output" $'#0 +slot_get +shelf.c:21 +\\(inlined\\)\n +shelf_take +shelf.c:48 .*#1 +crate_move +0x000055d0c1a01466'
}

@test "the place of a fault goes below the handler that printed it first" {
	run -1 --separate-stderr symq --report --json <<-END
		*** Aborted at 1767225600 (unix time) try "date -d @1767225600" if you are using GNU date ***
		PC: @     0x5625d381d24e take()
		*** SIGSEGV (@0x0) received by PID 7 (TID 0x7f8836a23e40) from PID 0; stack trace: ***
		    @     0x7f8836ab3cfe on_signal()
		    @     0x7f883665a050 (unknown)
		    @     0x5625d381d24e take()
		    @     0x5625d381d2d4 main
	END
	assert_json '[.signature, (.stacks[].locations[] | .logged[0].function, .role)]' \
		'["take < main","on_signal","return",null,"return","take","pc","main","return"]'
}

@test "captured traces of Python, Chromium, ClickHouse and folly" {
	run -1 --separate-stderr symq --report --json "$DIALECTS"/{python-3.14,chromium,clickhouse,folly}.log
	refute_stderr 'not read'
	assert_json '[.title[:28], (.stacks[].locations | length)]' '["Fatal Python error: Segmenta",22]
[null,11]
["Received signal Segmentation",1]
["*** Signal 11 (SIGSEGV) (0x0"]'
}

@test "a crash that is not read does not pass for none" {
	printf 'started\nException in thread "main" java.lang.Error\n\tat A.main(A.java:3)\n' >log
	for job in --report --group --decode; do
		run -1 --separate-stderr symq "$job" log
		assert_stderr 'log: line 2 tells of a crash'
	done
	run -0 --separate-stderr symq --report <<<started
	assert_stderr 'no crash was recognized'
}

@test "pstore's parts are one log, and an oops that was saved twice is one crash" {
	local part expected
	for part in "$DIALECTS"/pstore/*0{3,2,1}001; do tail -n +2 "$part"; done >plain
	expected=$(verdicts_of 1 plain)
	assert_matches "$expected" '^\["oops","BUG: kernel NULL pointer dereference[^'$'\n'']*"entry_SYSCALL_64_after_hwframe'
	assert_equal "$(verdicts_of 1 "$DIALECTS/pstore")" "$expected"
	assert_equal "$(cat "$DIALECTS"/pstore/* | verdicts_of 1)" "$expected"

	mkdir corrected
	for part in "$DIALECTS"/pstore/*; do { cat "$part" && printf '\nECC: No errors detected\n'; } >"corrected/${part##*/}"; done
	assert_equal "$(verdicts_of 1 corrected)" "$expected"

	# systemd's archive has a folder for each dump, with the parts and their concatenation.
	mkdir -p archive/1767225600/00{1,2}
	for part in $(printf '%s\n' "$DIALECTS"/pstore/* | sort -r); do
		cp "$part" "archive/1767225600/${part: -3}"
		{ echo "${part##*/}:" && cat "$part"; } >>"archive/1767225600/${part: -3}/dmesg.txt"
	done
	assert_equal "$(verdicts_of 1 archive)" "$expected"
	run -1 --separate-stderr symq --report --json archive
	assert_json '"\(.file):\(.log_line)"' "$(grep -n BUG: archive/*/001/dmesg-* | cut -d : -f 1,2)"
}

@test "ramoops' console is joined with its dumps, and other boots are kept apart" {
	mkdir store
	{ echo '[    0.500000] Linux' && warning; } | awk 'NR > 1 { $0 = "[    5." 100000 + NR "] " $0 } 1' >store/console-ramoops-0
	{ echo 'Oops#1 Part1' && sed '1d; s/^/<4>/' store/console-ramoops-0; } >store/dmesg-ramoops-0
	sed 's/ 5\./ 7./' store/dmesg-ramoops-0 >store/dmesg-ramoops-1
	sed -i /stuck/d store/console-ramoops-0
	run -1 --separate-stderr symq --report --json store
	assert_json '[.file, .log_line, .message]' \
		$'["store/dmesg-ramoops-0",4,"queue 2 is stuck"]\n["store/dmesg-ramoops-1",4,"queue 2 is stuck"]'
}

@test "the search for overlaps among pstore's dumps is limited, and loses no crash" {
	awk 'BEGIN {
		print "Panic#1 Part1"
		for (i = 0; i < 8000; i++) printf "%0999d\n", i
		for (i = 0; i < 50000; i++) printf "Oops#%d Part1\n%d\n", i, 1000 + i % 7000
		print "Panic#2 Part1\nKernel panic - not syncing: last"
	}' >dmesg-ramoops-0
	run -0 --separate-stderr symq --report --json dmesg-ramoops-0
	assert_json .message last
}

@test "a missing part of pstore's is said" {
	cp -r "$DIALECTS/pstore" store
	rm store/*002 store/*02001
	run -1 --separate-stderr symq --report --json store
	assert_json '.notes[]' "one of pstore's parts of this log is missing"
}

# as_journal FORM: each line of its input as an entry, as journalctl prints it.
as_journal() {
	local line
	while IFS= read -r line; do
		case $1 in
		short) echo "Jan 05 10:00:00 host kernel: $line" ;;
		verbose) printf '%s\n' 'Mon 2026-01-05 10:00:00.000000 UTC [s=1;i=2;b=3]' '    _CMDLINE=a BUG: b' "    MESSAGE=$line" '    PRIORITY=4' ;;
		export) printf '__CURSOR=s=1\n_CMDLINE=a BUG: b\nMESSAGE\n%b\0\0\0\0\0\0\0%s\n\n' "\\x$(printf %x ${#line})" "$line" ;;
		json-pretty) printf '{\n\t"_CMDLINE" : "a BUG: b",\n\t"MESSAGE" : "%s",\n\t"PRIORITY" : "4"\n}\n' "$line" ;;
		esac
	done
}

@test "journalctl's forms with a line for each field give what its plain form gives" {
	local form expected
	expected=$(warning | as_journal short | verdicts_of 1)
	assert_matches "$expected" '"queue 2 is stuck".*\["vfs_write[^"]*","kthread[^"]*","ret_from_fork[^"]*"\]'
	for form in verbose export json-pretty; do
		warning | as_journal "$form" >log
		assert_equal "$form $(verdicts_of 1 log)" "$form $expected"
		run -1 --separate-stderr symq --report --json log
		assert_json .log_line "$(grep -an WARNING log | cut -d : -f 1)"
		exits 1 symq --decode log 2>/dev/null | grep -av '^    | ' | cmp - log
	done
	run -1 --separate-stderr symq --report <<<$'{\n\t"MESSAGE" : null\n}'
	assert_stderr 'line 2; run it with --all'
}

@test "a journal in reverse order is refused, unless each crash is one entry" {
	local form second
	for form in short verbose export json-pretty; do
		warning | tac | as_journal "$form" >log
		run -2 --separate-stderr symq --report log
		assert_equal "$output" ''
		assert_stderr 'log: its entries are in reverse order'
	done
	for second in 5 4 3 2 1; do
		echo "Jan 05 10:00:0$second host kernel: a[7]: segfault at 0 ip 1018 sp 1 error 4 in c[1000+1000]"
	done >log
	run -1 --separate-stderr symq --group --json log
	assert_json .count 5
}
