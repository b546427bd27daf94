#!/usr/bin/env bats
# Which thread of a core crashed, of which signal, and with what words.

load helpers
load cores

# WAY:SIGNALS, with how many signals gdb passes on before it writes the core.
WAYS=(raised:1 divided:1 aborted:1 bus:1 twice:1 returned:1 forwarded:1 forwarded_abort:1 killed:0 watchdog:0 alarm:0
	assertion:0 heap:0)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local way commands=()
	gcc -g -O1 -static "$CORE_SOURCES/signals.c" -o program
	for way in "${WAYS[@]}"; do
		commands+=(-ex "run ${way%:*}")
		((${way#*:} == 0)) || commands+=(-ex continue)
		commands+=(-ex "gcore ${way%:*}")
	done
	# shellcheck disable=SC2016 # gdb's variable
	commands+=(-ex 'run watchdog' -ex 'set $sp = -8' -ex 'gcore last_page')
	(ulimit -s 256 && gdb -q -batch -nx --readnever -ex 'set startup-with-shell off' "${commands[@]}" program >gdb.log 2>&1)
	symdb --db db add program
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# report WAY...
report() {
	run -0 --separate-stderr symq --report --json "${@/#/$BATS_FILE_TMPDIR/}"
}

JQ_VIEWS+='
	def functions: [.stacks[0].locations[].answers[0].symbol.name];
'

@test "a fault under a handler gives the title, whatever the handler does" {
	report raised returned divided aborted bus twice
	assert_json '.title | gsub(" \\([^)]*\\)"; "")' \
		'SIGSEGV, SEGV_MAPERR at 0x1234, in program
SIGSEGV at 0x1234, in program
SIGFPE, in program
SIGSEGV at 0x1234, in program; then, in its handler, SIGABRT, sent by the process itself
SIGBUS, BUS_ADRERR at 0x20000000, in program; then, in its handler, SIGABRT, sent by the process itself
SIGSEGV, SEGV_MAPERR at 0x1234, in program; then, in its handler, SIGSEGV, SEGV_MAPERR at 0x20'
	assert_json '.report_kind' "$(printf 'signal\n%.0s' {1..6})"
}

@test "the instruction is the one that faulted, and an abort has none" {
	report aborted
	assert_json '.code.instructions[] | select(.faulted).assembly | contains("0x5eed")' true
	report heap
	assert_json '.code' null
}

@test "the thread that crashed comes first, not the one that took the signal" {
	report forwarded forwarded_abort
	assert_json '[(functions | index("worker") != null), [.stacks[].crashed], .report_kind]' \
		$'[true,[true,false],"signal"]\n[true,[true,false],"signal"]'
	assert_json '.title | sub(" \\(.*\\)"; "")' $'SIGSEGV at 0x1234, in program\nSIGABRT, sent by the process itself, in program'
}

@test "a process that was killed while it waited has not aborted there" {
	report killed watchdog alarm
	assert_json '[.report_kind, (functions | index("main") != null)]' "$(printf '["killed",true]\n%.0s' {1..3})"
	assert_json '.title | capture("sent by (?<who>[a-z ]+[a-z])").who' $'process\nthe process itself\nthe handler of an earlier signal'
}

@test "the C library's last words are the message" {
	report assertion heap raised
	assert_json '.message | sub(".*: Assertion"; "Assertion")?' $'Assertion `!is("assertion")\' failed.\nfree(): double free detected in tcache 2'
}

@test "the search for a signal's frame ends when the stack pointer is in the last page" {
	run -1 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR/last_page"
	assert_json '[.title[:7], .stacks[0].complete]' '["SIGABRT",false]'
}
