# Shared by the command-line tests: `load helpers`.
#
# Expected values come from a fixture's source (line_of) or from binutils (address_of, size_of,
# build_id_of, section_address, section_offset), never from symq.

bats_require_minimum_version 1.5.0

# shellcheck source=statuses.bash
source "${BASH_SOURCE[0]%/*}/statuses.bash"

REPO=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
export FIXTURES=$REPO/fixtures
export RULES=$FIXTURES/rules
export PATH=${SYMQ_BUILD:-$REPO/build}/bin:$PATH

# ppc64 is ELFv1 and ppc64le is ELFv2.
# shellcheck disable=SC2034
ARCHES=(x86_64 i386 aarch64 arm thumb ppc64 ppc64le s390x riscv64)

# Gives the test its own database, XDG folders and working directory.
isolate() {
	export SYMQ_DB=$BATS_TEST_TMPDIR/db
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	export XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
	export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/config
	unset SYMQ_FUNCTIONS
	cd "$BATS_TEST_TMPDIR" || return
}

# A file that defines its own setup calls isolate from it.
setup() {
	isolate
}

# fail LINE...
fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# ---- Building fixtures ----

# binutil ARCH TOOL ARG...: runs that architecture's as, ld, objcopy, strip, objdump...
binutil() {
	"$(binutils_prefix "$1")-$2" "${@:3}"
}

binutils_prefix() {
	case $1 in
	i386) echo x86_64-linux-gnu ;;
	arm | thumb) echo arm-linux-gnueabihf ;;
	ppc64 | ppc64le) echo powerpc64-linux-gnu ;;
	*) echo "$1-linux-gnu" ;;
	esac
}

# cross_cc ARCH ARG...: clang for that architecture with no C library, linking with GNU ld.
# The result has a build ID and is not a PIE, unless ARG says otherwise.
cross_cc() {
	local prefix target
	prefix=$(binutils_prefix "$1")
	case $1 in
	i386) target=(--target=i386-linux-gnu) ;;
	arm | thumb) target=("--target=$prefix" -march=armv7-a "-m$1") ;;
	ppc64le) target=(--target=powerpc64le-linux-gnu) ;;
	riscv64) target=(--target=riscv64-linux-gnu -mno-relax) ;;
	*) target=("--target=$prefix") ;;
	esac
	clang "${target[@]}" --ld-path="$prefix-ld" -Qunused-arguments -ffreestanding -nostdlib \
		-fno-pie -no-pie -Wl,--build-id,-z,noexecstack "${@:2}"
}

# flat_link ARCH ARG...: links assembly with .text at 0, so that its offsets are its addresses.
flat_link() {
	cross_cc "$@" -Wl,--entry=0 -T "$RULES/flat.ld"
}

# build_chain ARCH OUTPUT [ARG]...: a small library with DWARF. Its label `probe` is in an inline
# chain, which assert_chain checks.
build_chain() {
	cross_cc "$1" -g -O2 -shared -fPIC "$RULES/chain.c" -o "${@:2}"
}

# split_debug ARCH FILE STRIPPED DEBUG: makes the two halves of FILE, joined by a debuglink.
split_debug() {
	mkdir -p "$(dirname "$3")" "$(dirname "$4")" &&
		binutil "$1" objcopy --only-keep-debug "$2" "$4" &&
		binutil "$1" objcopy --strip-all --add-gnu-debuglink="$4" "$2" "$3"
}

# poke FILE OFFSET BYTES: overwrites part of a file. BYTES is written as for printf: '\x00\xff'.
poke() {
	printf %b "$3" | dd of="$1" bs=1 seek="$(($2))" conv=notrunc status=none
}

# ---- Facts about a fixture ----

# hex EXPRESSION: its value as 0x..., modulo 2^64.
hex() {
	printf '0x%x\n' "$(($1))"
}

# address_of FILE SYMBOL [OFFSET]: the symbol's value, as stored (a Thumb function's is odd).
address_of() {
	local value
	value=$(symbol_column "$1" "$2" 2) && hex "0x$value + ${3:-0}"
}

# size_of FILE SYMBOL
size_of() {
	local size
	size=$(symbol_column "$1" "$2" 3) && hex "$size"
}

# Reads with readelf, because nm loads every installed LTO plugin each time that it starts.
symbol_column() {
	readelf --syms --wide "$1" |
		awk -v name="$2" -v column="$3" '$NF == name && !seen[$2]++ { print $column }' |
		exactly_one "symbol $2 in $1"
}

# section_address FILE SECTION [OFFSET]
section_address() {
	local value
	value=$(section_column "$1" "$2" 3) && hex "0x$value + ${3:-0}"
}

# section_offset FILE SECTION [OFFSET]: where the section lies in the file.
section_offset() {
	local value
	value=$(section_column "$1" "$2" 4) && hex "0x$value + ${3:-0}"
}

section_column() {
	readelf --sections --wide "$1" 2>/dev/null |
		awk -v name="$2" -v column="$3" 'sub(/^ *\[ *[0-9]+\]/, "") && $1 == name { print $column }' |
		exactly_one "section $2 in $1"
}

# build_id_of FILE
build_id_of() {
	readelf --notes --wide "$1" 2>/dev/null | sed -n 's/.*Build ID: //p' | exactly_one "build ID in $1"
}

# line_of SOURCE MARKER: the number of the line that has the comment /* @MARKER */.
line_of() {
	awk -v marker="/* @$2 */" 'index($0, marker) { print NR }' "$1" | exactly_one "marker @$2 in $1"
}

# exactly_one WHAT: passes its input on if that is a single line.
exactly_one() {
	local found
	mapfile -t found
	((${#found[@]} == 1)) || fail "expected one $1, found ${#found[@]}" || return
	echo "${found[0]}"
}

# ---- Assertions ----

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_matches TEXT REGEX, refute_matches TEXT REGEX
assert_matches() {
	[[ $1 =~ $2 ]] || fail "expected a match for: $2" "in: $1"
}

refute_matches() {
	[[ ! $1 =~ $2 ]] || fail "expected no match for: $2" "in: $1"
}

# assert_readelf FILE OPTION REGEX: shows that a fixture has the shape that its test is about.
assert_readelf() {
	assert_matches "$(readelf --wide "$2" "$1" 2>/dev/null)" "$3"
}

# assert_stderr REGEX, refute_stderr REGEX: after `run --separate-stderr`.
assert_stderr() {
	assert_matches "${stderr?use run --separate-stderr}" "$1"
}

refute_stderr() {
	refute_matches "${stderr?use run --separate-stderr}" "$1"
}

# assert_json FILTER EXPECTED: applies the jq filter to the output of the last `run`, and compares
# the results, compact and one a line, with EXPECTED. Strings are compared without their quotes.
assert_json() {
	local actual
	actual=$(jq --raw-output --compact-output "$JQ_VIEWS $1" <<<"${output?use run}") &&
		[[ $actual == "$2" ]] && return
	fail "  filter: $1" "expected: $2" "     got: $actual" "    from: $output"
}

# assert_answers FILTER [SYMQ_OPTION]... <<< "QUERY => EXPECTED"
#
# Asks symq the query of each row. The jq filter describes one answer; EXPECTED is the descriptions
# of all answers, sorted and joined with ", ", or `none`, or `error`. The exit status must be 0 if
# every query has an answer that is found, and otherwise 1.
assert_answers() {
	local query rest queries=() expected='' json actual status=0
	while read -r rest; do
		query=${rest%%=>*}
		query=${query%"${query##*[! ]}"}
		[[ $query && $rest == *'=> '* ]] || fail "not a row of the form QUERY => EXPECTED: $rest" || return
		queries+=("$query")
		expected+="$query => ${rest#*=> }"$'\n'
	done
	((${#queries[@]})) || fail "no rows on standard input" || return

	json=$(command symq --json "${@:2}" "${queries[@]}") || status=$?
	actual=$(jq --slurp --raw-output "$JQ_VIEWS"'(.[] | .query + " => " +
		if .error then "error"
		elif .answers == [] then "none"
		else [.answers[] | ('"$1"') | tostring] | sort | join(", ") end), due_status' <<<"$json") || return
	[[ $actual == "$expected$status" ]] && return
	fail "symq ${*:2}: the answers, or the exit status after them, differ" "expected: $expected" \
		"     got: $actual" "  status: $status" "$json"
}

# assert_chain ADDRESS [SYMQ_OPTION]...: the address is that of `probe`, in a build of chain.c.
assert_chain() {
	local leaf middle outer
	leaf="leaf $RULES/chain-inner.c:$(line_of "$RULES/chain-inner.c" leaf)"
	middle="middle $RULES/chain-inner.c:$(line_of "$RULES/chain-inner.c" middle)"
	outer="outer $RULES/chain.c:$(line_of "$RULES/chain.c" outer)"
	assert_answers '"\(.symbol.name): " + ([.frames[] | "\(.function) \(.file):\(.line)"] | join(" < "))' \
		"${@:2}" <<<"$1 => outer: $leaf < $middle < $outer"
}

# Short descriptions of an answer, for use in either kind of filter:
#   place   vfs_write+0x1d8, gap or mismatch
#   chain   inner:12 < outer:30, or "no frames"
# due_status takes all the lines of output, and gives the exit status that they call for.
JQ_VIEWS='
	def digits: (if . > 15 then . / 16 | floor | digits else "" end) + "0123456789abcdef"[. % 16:. % 16 + 1];
	def hex: "0x" + digits;
	def place: if .status == "found" then "\(.symbol.name)+\(.symbol.offset | hex)" else .status end;
	def due_status: if all(any(.answers[]?; .status == "found")) then 0 else 1 end;
	def chain: if .frames == [] then "no frames" else [.frames[] | "\(.function):\(.line)"] | join(" < ") end;
'
