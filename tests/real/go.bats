#!/usr/bin/env bats
# Stripped programs of the Go that is on the path.

load ../cli/helpers

# check_build [pie]
check_build() {
	GOCACHE=$BATS_FILE_TMPDIR/cache go build -o whole "-buildmode=${1:-exe}" "$FIXTURES/go/main.go"
	strip whole -o stripped
	run -0 python3 "$BATS_TEST_DIRNAME/compare_go.py" whole stripped "$@" || fail "$output" || return
	echo "#   $output" >&3
}

@test "a stripped Go program agrees with Go's addr2line and with its DWARF" {
	check_build
}

@test "so does a PIE" {
	check_build pie
}

@test "its unwind rules are those of its DWARF, at every byte" {
	local arch
	build_compare_rules compare_rules
	for arch in amd64 arm64; do
		GOARCH=$arch GOCACHE=$BATS_FILE_TMPDIR/cache go build -o whole "$FIXTURES/go/main.go"
		llvm-strip whole -o stripped
		symdb index stripped index
		run -0 ./compare_rules index 1 whole
		echo "#   $output" >&3
	done
}

@test "a stripped program's core has the stack that Go prints" {
	printf '%s\n' 'package main' 'var p *int' 'func inner() int { return *p }' '//go:noinline' \
		'func outer() int { return inner() }' 'func main() { println(outer()) }' >crash.go
	GOCACHE=$BATS_FILE_TMPDIR/cache go build -ldflags='-s -w' crash.go
	GOTRACEBACK=crash gdb -q -batch -nx -ex 'handle SIGSEGV nostop noprint pass' -ex 'run 2>printed' -ex 'gcore core' ./crash
	symdb add crash
	ANNOUNCED_STATUS=1 symq --report --json core >report
	assert_equal "$(jq --raw-output '.stacks[0].locations[] | select(.reliable).answers[].frames[].function' report | grep '^main')" \
		"$(grep -o '^main\.[a-z]*' printed)"
	assert_equal "$(jq --raw-output .signature report)" 'main.inner < main.outer'
}
