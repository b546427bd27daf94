#!/usr/bin/env bats
# Stripped programs of the Go that is on the path.

load ../cli/helpers
load ../cli/cores

# check_build [pie]
check_build() {
	GOCACHE=$BATS_FILE_TMPDIR/cache go build -o whole "-buildmode=${1:-exe}" "$FIXTURES/go/main.go"
	strip whole -o stripped
	run -0 python3 "$BATS_TEST_DIRNAME/compare_go.py" whole stripped "$@" || fail "$output" || return
	echo "#   $output" >&3
}

# compare_rules_on GOARCH ARCH STATUS
compare_rules_on() {
	GOARCH=$1 GOCACHE=$BATS_FILE_TMPDIR/cache go build -o whole "$FIXTURES/go/main.go"
	binutil "$2" strip whole -o stripped
	symdb index stripped index
	run "-$3" ./compare_rules index 4 whole
	echo "#   ${lines[-1]}" >&3
}

@test "a stripped Go program agrees with Go's addr2line and with its DWARF" {
	check_build
}

@test "so does a PIE" {
	check_build pie
}

@test "its unwind rules are those of its DWARF" {
	build_compare_rules compare_rules
	compare_rules_on amd64 x86_64 0
	# Go gives the last instructions of two functions a frame of negative size, where symq has no rule.
	compare_rules_on arm64 aarch64 1
	assert_matches "$(grep -Ev ' runtime.(debugCallV2|asyncPreempt): no unwind rule' <<<"$output")" \
		'^[0-9]+ addresses compared, [0-9] differ$'
}

@test "a stripped program's core has the stack that Go prints" {
	printf '%s\n' 'package main' 'var p *int' 'func inner() int { return *p }' '//go:noinline' \
		'func outer() int { return inner() }' 'func main() { println(outer()) }' >crash.go
	GOCACHE=$BATS_FILE_TMPDIR/cache go build -ldflags='-s -w' crash.go
	GOTRACEBACK=crash gdb -q -batch -nx -ex 'handle SIGSEGV nostop noprint pass' -ex 'run 2>printed' -ex 'gcore core' ./crash
	symdb add crash
	run -0 --separate-stderr symq --report --json core
	assert_json '.stacks[0].locations[] | select(.reliable).answers[].frames[].function | select(startswith("main."))' \
		"$(grep -o '^main\.[a-z]*' printed)"
	assert_json .signature 'main.inner < main.outer'
}
