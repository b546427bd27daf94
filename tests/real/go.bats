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
