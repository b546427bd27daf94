#!/usr/bin/env bats
# Threads that wait for mutexes.

load helpers
load cores

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 -static "$CORE_SOURCES/locks.c" -o locks
	gdb -q -batch -nx --readnever -ex 'run >roles' -ex 'gcore core' locks >gdb.log 2>&1
	symdb --db db add locks
	rm locks
}

setup() {
	isolate
	CORES=$BATS_FILE_TMPDIR
}

@test "a thread names the mutex that it waits for and the owner, and a cycle is a deadlock" {
	run -0 --separate-stderr symq --db "$CORES/db" --report --json "$CORES/core"
	assert_equal "$(waits_by_role "$CORES/roles")" "$EXPECTED_WAITS"
	run -0 --separate-stderr symq --db "$CORES/db" --report "$CORES/core"
	assert_matches "$output" 'Deadlock: +[0-9]+ waits for the mutex (accounts\[.\]\.lock|own) at'
}

@test "without an index, the waits whose owner is a thread are still found" {
	run -1 --separate-stderr symq --db "$FIXTURES/format-1.1/db" --report --json "$CORES/core"
	assert_equal "$(waits_by_role "$CORES/roles")" "$(sed -E '/^orphan/d; /^cycle/!s/ \S+ / null /' <<<"$EXPECTED_WAITS")"
}
