# Unwind rules of real C libraries against libdw, and the stacks in real cores against gdb. docs/cores.md has the results.

load ../cli/helpers
load ../cli/cores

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

# gdb_addresses CORE ROOT ARCH: as eu_stack_addresses. Without DWARF, gdb shows neither inlined nor tail calls.
gdb_addresses() {
	binutil "$3" objcopy --strip-debug "$2/crash" stripped
	gdb-multiarch -q -batch -nx -ex "set sysroot $2" -ex "set solib-search-path $2/lib" -ex 'set debug-file-directory' \
		-ex 'set backtrace past-main' -ex 'set backtrace past-entry' -ex 'file stripped' -ex "core-file $1" \
		-ex 'python
for thread in gdb.selected_inferior().threads():
    thread.switch()
    frame, found = gdb.newest_frame(), ["@", str(thread.ptid[1])]
    while frame:
        found += [hex(frame.pc())] * (frame.type() != gdb.INLINE_FRAME)
        frame = frame.older()
    print(*found)' 2>/dev/null | sed -n 's/ 0x0$//; s/^@ //p' | sort
}

# stacks_match ARCH WAY...: of WAY.core, whose program and libraries are in root/.
stacks_match() {
	local way
	symdb add root
	for way in "${@:2}"; do
		# These C libraries are stripped, so some frames have no symbol.
		run -1 --separate-stderr symq --report --json "$way.core"
		assert_json addresses "$(gdb_addresses "$way.core" "$PWD/root" "$1")"
	done
}

# kernel_cores_match ARCH WAY...
kernel_cores_match() {
	"$BATS_TEST_DIRNAME/make-cores" "$1" . bare "${@:2}"
	stacks_match "$@"
	run -1 --separate-stderr symq --report --json bare.core
	assert_json '.stacks[0] | "\(.complete) \(own)"' "true $(at bare.c '!fault' on_signal null recurse@last recurse _start@start)"
}

@test "a kernel's cores: aarch64" { kernel_cores_match aarch64 threads null handler altstack vdso; }
@test "a kernel's cores: ppc64le" { kernel_cores_match ppc64le threads null handler altstack vdso; }
# gdb takes the step from an alternate stack for a damaged one.
@test "a kernel's cores: s390x" { kernel_cores_match s390x threads null handler vdso; }
# This C library has no rules for abort() or start_thread(), and gdb stops at a signal frame.
@test "a kernel's cores: riscv64" { kernel_cores_match riscv64 null realigned callback; }

# qemu_cores_match ARCH TRIPLE WAY...: of a static program.
qemu_cores_match() {
	local way
	mkdir root
	clang "--target=$2" -g -O2 -static "$CORE_SOURCES/crash.c" -o root/crash
	for way in "${@:3}"; do
		qemu_core "$1" "$way.core" root/crash "$way"
	done
	symdb add root
	for way in "${@:3}"; do
		run -0 --separate-stderr symq --report --json "$way.core"
		assert_json addresses "$(gdb_addresses "$way.core" "$PWD/root" "$1")"
	done
}

@test "qemu-user's cores: i386" { qemu_cores_match i386 i686-linux-gnu threads altstack noreturn; }
@test "qemu-user's cores: ppc64" { qemu_cores_match ppc64 powerpc64-linux-gnu threads noreturn; }

@test "qemu-user's cores: arm, with no table but .ARM.exidx" {
	local way ways=(altstack noreturn realigned callback null)
	mkdir root
	clang --target=arm-linux-gnueabihf -O2 -mthumb -funwind-tables -static "$CORE_SOURCES/crash.c" -o root/crash
	refute_matches "$(readelf --sections root/crash)" debug_frame
	symdb add root
	for way in "${ways[@]}"; do
		qemu_core arm "$way.core" root/crash "$way"
		run "-$([[ $way == null ]] && echo 1 || echo 0)" --separate-stderr symq --report --json "$way.core"
		assert_json addresses "$(gdb_addresses "$way.core" "$PWD/root" arm)"
	done
}

@test "a kernel's cores: aarch64's mutexes and signal frames, without the C library's debug file" {
	PROGRAM=locks.c "$BATS_TEST_DIRNAME/make-cores" aarch64 locks any
	PROGRAM=signals.c "$BATS_TEST_DIRNAME/make-cores" aarch64 signals raised returned aborted forwarded watchdog
	symdb add locks/root signals/root
	grep -aoE '^[a-z]+ [0-9]+' locks/console >roles
	run -1 --separate-stderr symq --report --json locks/any.core
	assert_equal "$(waits_by_role roles)" "$EXPECTED_WAITS"
	run -1 --separate-stderr symq --report --json signals/{raised,returned,aborted,forwarded}.core
	assert_json '[(.title | test("^SIGSEGV.* at 0x1234")), (.signature | startswith("flush_page"))]' \
		"$(printf '[true,true]\n%.0s' {1..4})"
	run -1 --separate-stderr symq --report --json signals/watchdog.core
	assert_json .report_kind killed
}

# deep_core KIB: of a stack of that size that has overflowed, with frames of 16 bytes.
deep_core() {
	gcc -g -O2 "$CORE_SOURCES/crash.c" -o crash
	symdb add crash "$(gcc -print-file-name=libc.so.6)"
	(ulimit -s "$1" && gdb -q -batch -nx --readnever -ex 'run overflow' -ex 'gcore core' crash >/dev/null 2>&1)
}

# repeat_thread COUNT: gives the core that many threads, all with the registers of its first.
repeat_thread() {
	python3 - "$1" <<-'END'
		import struct, sys
		core = bytearray(open("core", "rb").read())
		header = struct.unpack_from("<Q", core, 32)[0]
		offset, _, _, size = struct.unpack_from("<4Q", core, header + 8)
		notes, place = core[offset:offset + size], 0
		while True:
		    name, content, kind = struct.unpack_from("<3I", notes, place)
		    length = 12 + (name + 3 & ~3) + (content + 3 & ~3)
		    if kind == 1:
		        break
		    place += length
		notes += notes[place:place + length] * (int(sys.argv[1]) - 1)
		struct.pack_into("<4Q", core, header + 8, len(core), 0, 0, len(notes))
		open("core", "wb").write(core + notes)
	END
}

@test "limits: a stack of more frames than are kept stops, and says so" {
	deep_core 20000
	run -1 --separate-stderr symq --report core
	assert_matches "$output" 'Signature: overflow'
	assert_matches "$output" 'again, 1048574 more times'
	assert_matches "$output" 'more than 1048576 frames, which is the limit'
}

@test "limits: more threads, and more frames in all, than are kept" {
	deep_core 256
	repeat_thread 131073
	run -1 --separate-stderr symq --report core
	assert_matches "$output" 'only 131072 of 131073 threads were read; the limit is 131072'
	assert_matches "$output" 'together have more than 4194304 frames, which is the limit'
}
