# Unwind rules of real C libraries against libdw, and the stacks in real cores against gdb. docs/cores.md has the results.

load ../cli/helpers
load ../cli/cores

WAYS=(threads null handler altstack vdso)

# rules_match FILE [DEBUG_FILE]: at every seventh byte of code.
rules_match() {
	symdb add "$@"
	run -0 "$BATS_FILE_TMPDIR/compare_rules" "$(symdb list --json "$(build_id_of "$1")" | jq -r .index)" 7 "$@"
	echo "#   $output" >&3
}

libc_matches() {
	local root libc id
	root=$("$BATS_TEST_DIRNAME/corpus" get "libc-$1")/root
	for libc in "$root"/lib/*/{libc.so.6,libm.so.6} "$(find "$root/lib" -type f -name 'ld*.so.?')"; do
		id=$(build_id_of "$libc")
		rules_match "$libc" "$root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug"
	done
}

setup_file() {
	build_compare_rules "$BATS_FILE_TMPDIR/compare_rules"
}

@test "rules: amd64" { libc_matches amd64; }
@test "rules: arm64" { libc_matches arm64; }
@test "rules: armhf" { libc_matches armhf; }
@test "rules: ppc64el" { libc_matches ppc64el; }
@test "rules: s390x" { libc_matches s390x; }
@test "rules: i386" { rules_match /usr/i686-linux-gnu/lib/libc.so.6; }
@test "rules: ppc64" { rules_match /usr/powerpc64-linux-gnu/lib/libc.so.6; }
@test "rules: riscv64" { rules_match /usr/riscv64-linux-gnu/lib/libc.so.6; }

# gdb_addresses CORE ROOT: as eu_stack_addresses. Without DWARF, gdb shows neither inlined nor tail calls.
gdb_addresses() {
	llvm-strip --strip-debug "$2/crash" -o stripped
	gdb-multiarch -q -batch -nx -ex "set sysroot $2" -ex "set solib-search-path $2/lib" -ex 'set debug-file-directory' \
		-ex 'set backtrace past-main' -ex 'set backtrace past-entry' -ex 'file stripped' -ex "core-file $1" \
		-ex 'python
for thread in gdb.selected_inferior().threads():
    thread.switch()
    frame, found = gdb.newest_frame(), ["@", str(thread.ptid[1])]
    while frame:
        found.append(hex(frame.pc()))
        frame = frame.older()
    print(*found)' 2>/dev/null | sed -n 's/ 0x0$//; s/^@ //p' | sort
}

# stacks_match WAY...: of WAY.core, whose program and libraries are in root/.
stacks_match() {
	local way
	symdb add root
	for way; do
		run -0 --separate-stderr symq --report --json "$way.core"
		assert_json addresses "$(gdb_addresses "$way.core" "$PWD/root")"
	done
}

kernel_cores_match() {
	"$BATS_TEST_DIRNAME/make-cores" "$1" . "${WAYS[@]}"
	stacks_match "${WAYS[@]}"
}

@test "a kernel's cores: aarch64, with signed return addresses" { kernel_cores_match aarch64; }
@test "a kernel's cores: ppc64le" { kernel_cores_match ppc64le; }
@test "a kernel's cores: s390x" { kernel_cores_match s390x; }
@test "a kernel's cores: riscv64" { kernel_cores_match riscv64; }
