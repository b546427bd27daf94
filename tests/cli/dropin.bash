# Shared by the tests of the drop-ins: `load dropin`, after `load helpers`.

SHIMS=$(symq --shim-dir)
export SHIMS DROPIN=$FIXTURES/dropin

# our_addr2line ARG..., our_symbolizer ARG...
our_addr2line() {
	pinned "$SHIMS/addr2line" "$@"
}

our_symbolizer() {
	pinned "$SHIMS/llvm-symbolizer" "$@"
}

without_discriminators() {
	sed 's/ (discriminator [0-9]*)//'
}

# binutils_addr2line ARG..., real_symbolizer ARG...
binutils_addr2line() {
	addr2line "$@" | without_discriminators
}

real_symbolizer() {
	llvm-symbolizer-19 --no-debuginfod "$@" | without_discriminators
}

# function_bytes FILE: every address in a function that has a size. One helper of clang's has no lines.
function_bytes() {
	readelf --syms --wide --sym-base=10 "$1" | awk '
		$4 == "FUNC" && $7 != "UND" && !/__clang_call_terminate/ && !seen[$2]++ {
			for (i = 1; i <= length($2); i++)
				start[$2] = start[$2] * 16 + index("123456789abcdef", substr($2, i, 1))
			for (i = 0; i < $3; i++)
				printf "0x%x\n", start[$2] + i
		}'
}

# assert_same ORACLE OURS INPUT ARG...: both commands print the same for that input, and not nothing.
assert_same() {
	"$1" "${@:4}" <"$3" >expected
	"$2" "${@:4}" <"$3" >actual
	[[ -s expected ]] || fail "$1 ${*:4} printed nothing" || return
	cmp -s expected actual || fail "${*:4}: (< $1, > $2)" "$(diff expected actual | head -20)"
}

# converse REQUEST LINE_COUNT COMMAND...: prints that many lines of the reply, with the command's stdin still open.
converse() {
	local line count from_tool to_tool
	mkfifo requests replies
	"${@:3}" <requests >replies 3>&- &
	exec {to_tool}>requests {from_tool}<replies
	printf '%s\n' "$1" >&"$to_tool"
	for ((count = 0; count < $2; count++)); do
		IFS= read -r -t 60 -u "$from_tool" line && printf '%s\n' "$line"
	done
	exec {to_tool}>&- {from_tool}<&-
	wait $!
}

# build_hostile OUTPUT: a library with a line break and an escape in its function's name and its source's.
# plain.so is the same, with the function called badXname.
build_hostile() {
	printf '#line 1 "one\\ntwo\\033.c"\nint badXname(void) { return 1; }\n' >hostile.c
	gcc -gdwarf-4 -shared -fPIC hostile.c -o plain.so
	LC_ALL=C sed 's/badXname/bad\nname/g' plain.so >"$1"
}
