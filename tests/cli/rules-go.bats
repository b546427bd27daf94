#!/usr/bin/env bats
# A stripped Go program's own table. tests/real/go.bats compares real programs with Go's tools.

load helpers

PLACES='place + " " + ([.frames[] | "\(.function) \(.file):\(.line)"] | join(" < "))'

# build_table ARCH VERSION [OPTION]...: builds `program`, and sets $code.
build_table() {
	cross_cc "$1" "-DGO=$2" -Wl,--entry=code "${@:3}" "$RULES/go-table.S" -o whole
	# shellcheck disable=SC2034
	code=$(address_of whole code)
	binutil "$1" strip whole -o program
}

assert_table() {
	assert_answers "$PLACES" -e program <<-EOF
		$(hex code+3) => main.outer+0x3 main.outer /src/main.go:10
		$(hex code+4) => main.outer+0x4 $1
		$(hex code+11) => main.outer+0xb main.outer /src/main.go:11
		main.next+7 => main.next+0x7 main.next /src/main.go:20
	EOF
}

@test "Go 1.16, 1.18, 1.20 and 1.27: functions, lines and inline chains, in a PIE and in either byte order" {
	local chain='main.inner /src/util.go:30 < main.outer /src/main.go:11'
	# lld leaves a PIE's pointers to its relocations.
	build_table x86_64 16 --ld-path=ld.lld -Wl,-pie
	assert_table "$chain"
	build_table s390x 18
	assert_table "$chain"
	build_table x86_64 27
	assert_table "$chain"
	build_table x86_64 20 --ld-path=ld.lld -Wl,-pie
	assert_table "$chain"
	assert_answers '.symbol.source // .status' -e program <<<"$(hex code) => gopclntab"
	run -1 symq --json -e program "$(hex code+12)"
	assert_json '.answers[].status' gap
}

@test "before Go 1.16, lines come with a note that chains are missing" {
	build_table x86_64 2
	assert_table 'main.outer /src/util.go:30'
	assert_answers '.note | test("inline chains are missing")' -e program <<<"$(hex code+4) => true"
}

@test "a table of an unknown version is reported" {
	build_table x86_64 20
	poke program "$(section_offset program .gopclntab)" '\x01'
	run -1 --separate-stderr symdb add program
	assert_stderr 'Go table could not be read: .* version'
}
