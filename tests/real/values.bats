# The stored places of variables against libdw, and the values in reports against gdb and drgn.

load ../cli/helpers
load ../cli/cores

VALUES=$FIXTURES/values

# places_match FILE STEP [COPY]: libdw reads COPY in place of FILE.
places_match() {
	symdb index "$1" places.symq
	run -0 "${SYMQ_BUILD:-$REPO/build}/tests/compare_variables" "${3-$1}" places.symq "$2"
	echo "#   ${1##*/}: $output" >&3
}

largest_debug_file() {
	find "$("$BATS_TEST_DIRNAME/corpus" get "$1")/root/usr/lib/debug/.build-id" -type f -printf '%s %p\n' |
		sort -n | sed -n '$s/^[0-9]* //p'
}

# kernel_places_match SET ARCH
kernel_places_match() {
	local root file
	root=$("$BATS_TEST_DIRNAME/corpus" get "$1")/root/usr/lib/debug
	places_match "$root"/boot/vmlinux-* 5
	while read -r file; do
		# An arm64 module's .data may have an address. The kernel ignores it, but libdw lays it over .text.
		"$2-linux-gnu-objcopy" --change-section-address .data=0 "$file" at-zero.ko
		places_match "$file" 1 at-zero.ko
	done < <(find "$root" -name xfs.ko -o -name fuse.ko)
}

@test "places: amd64 kernel and modules" { kernel_places_match kernel-amd64 x86_64; }
@test "places: arm64 kernel and modules" { kernel_places_match kernel-arm64-new aarch64; }
@test "places: libceph-common" { places_match "$(largest_debug_file rados-amd64)" 5; }
@test "places: s390x libc" { places_match "$(largest_debug_file libc-s390x)" 1; }
@test "places: armhf libc" { places_match "$(largest_debug_file libc-armhf)" 1; }

@test "places: clang's C and C++, as a program and as a module" {
	clang-19 -g -O2 -D_GNU_SOURCE -I"$REPO" -shared -fPIC "$REPO"/query/lib/*.c -o library.so
	places_match library.so 1
	clang-19 -g -O2 -D_GNU_SOURCE -I"$REPO" -r -nostdlib "$REPO"/query/lib/*.c -o module.ko
	places_match module.ko 1
	clang++-19 -g -O2 "$VALUES/values.cc" -o program
	places_match program 1
}

# values_match WHAT PEER_OUTPUT SYMQ_ARG...
values_match() {
	ANNOUNCED_STATUS=1 symq --report --full --json "${@:3}" >report.json || (($? == 1))
	"$BATS_TEST_DIRNAME/compare_values.py" "$2" report.json >compared || fail "$1: $(<compared)"
	sed "s|^|#   $1: |" compared >&3
	tail -n 1 compared >>counts
}

# gdb takes a register that a callee may have used for the caller's, so a few of its values are not to be had.
enough_values_match() {
	awk '{ same += $1; all += $3 } END { print "#   in all: " same " of " all; exit same < 0.95 * all }' counts >&3
}

# core_matches WHAT PROGRAM GDB_ARG...: of the file `core`. symq has only its database.
core_matches() {
	local id
	gdb-multiarch -q -batch -nx -iex 'set auto-load off' -iex 'set backtrace past-main' "${@:3}" -ex "file $2" \
		-ex 'core-file core' -x "$BATS_TEST_DIRNAME/gdb_values.py" >gdb.out 2>&1
	symdb add "$2" >/dev/null
	id=$(build_id_of "$2")
	rm "$2"
	values_match "$1" gdb.out core
	symdb remove "$id" >/dev/null
}

# crash_natively PROGRAM ARG...
crash_natively() {
	gdb -q -batch -nx --readnever -ex run -ex 'gcore core' --args "$@" >/dev/null 2>&1
}

# native_matches COMPILER SOURCE [ARG]...
native_matches() {
	local level
	for level in 0 2; do
		if [[ $1 == rustc ]]; then
			rustc -g -Copt-level=$level "$VALUES/$2" -o program
		else
			"$1" -g -w -O$level "$VALUES/$2" -o program
		fi
		crash_natively ./program "${@:3}"
		core_matches "$1 -O$level ${*:2}" program
	done
}

@test "cores: x86-64" {
	symdb add "$(gcc -print-file-name=libc.so.6)"
	native_matches gcc values.c
	native_matches gcc values.c tail
	native_matches clang-19 values.c
	native_matches clang-19 values.c tail
	native_matches g++ values.cc
	native_matches clang++-19 values.cc
	native_matches rustc values.rs
	enough_values_match
}

# gdb is no peer here: it shows other bytes for variables in prologues and epilogues.
@test "at each instruction, an argument is right or absent" {
	local compiler level
	for compiler in gcc clang clang-19; do
		for level in 0 2; do
			"$compiler" -g -O$level -static -nostdlib -Wl,--build-id "$VALUES/steps.c" -o program
			gdb -q -batch -nx --readnever -ex starti -x "$BATS_TEST_DIRNAME/gdb_steps.py" program >gdb.out 2>&1
			symdb add program
			# At a few instructions gcc's unwind rules lead nowhere, as after a realigned frame has popped rbp.
			run "-$([[ $compiler == gcc ]] && echo 1 || echo 0)" --separate-stderr symq --report --full --json ./*.core
			output=$(jq --slurp '[.. | objects | select(.argument)]' <<<"$output")
			assert_json 'map(select(.value and .value != (.name | sub(".*_"; ""))))' '[]'
			assert_json '(map(select(.value)) | length) > 0.7 * length' true
			rm ./*.core
		done
	done
}

# aarch64_matches SOURCE COMPILER...
aarch64_matches() {
	local level
	for level in 0 2; do
		if [[ $1 == *.rs ]]; then
			"${@:2}" -g -Copt-level=$level -Ctarget-feature=+crt-static "$VALUES/$1" -o program
		else
			"${@:2}" -g -w -O$level -static "$VALUES/$1" -o program
		fi
		qemu_core aarch64 whole.core ./program
		mv whole.core core
		core_matches "$2 -O$level $1" program
	done
}

@test "cores: AArch64" {
	aarch64_matches values.c aarch64-linux-gnu-gcc
	aarch64_matches values.cc aarch64-linux-gnu-g++
	aarch64_matches values.c clang-19 --target=aarch64-linux-gnu
	aarch64_matches values.cc clang++-19 --target=aarch64-linux-gnu
	# Only Debian's own compiler can use Debian's library.
	aarch64_matches values.rs /usr/bin/rustc --target=aarch64-unknown-linux-gnu -Clinker=aarch64-linux-gnu-gcc \
		--sysroot "$("$BATS_TEST_DIRNAME/corpus" get rust-arm64)/root/usr"
	enough_values_match
}

# Through sorting, the JSON encoder and a regular expression, each of which calls back.
PYTHON_CRASH='
import json, os, re
def crash(match): os.abort()
sorted([1, 2], key=lambda item: json.dumps({"a": [{item}]}, default=lambda value: re.sub("x", crash, "x")))'

# python_root ARCH: Python and its libraries, with their debug files.
python_root() {
	local root file id
	root=$("$BATS_TEST_DIRNAME/corpus" get "python-$1")/root
	for file in "$root"/usr/bin/python3.11 "$root"/usr/lib/python3.11/lib-dynload/_json.cpython-311-*.so "$root"/lib/*/libc.so.6; do
		id=$(build_id_of "$file")
		symdb add "$file" "$root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug" >/dev/null
	done
	install "$root/usr/bin/python3.11" python
	echo "$root"
}

# python_matches ARCH QEMU_ARCH
python_matches() {
	local root
	root=$(python_root "$1")
	PYTHONHOME=$root/usr qemu_core "$2" whole.core -L "$root" -s 8388608 ./python -S -c "$PYTHON_CRASH"
	mv whole.core core
	core_matches "python3 on $1" python -iex "set sysroot $root" -iex "set debug-file-directory $root/usr/lib/debug" \
		-iex "set solib-search-path $root/usr/lib/python3.11/lib-dynload"
	enough_values_match
}

@test "cores: python3 on AArch64" { python_matches arm64 aarch64; }

@test "cores: python3 on x86-64" {
	local root
	root=$(python_root amd64)
	symdb add "$(gcc -print-file-name=libc.so.6)"
	PYTHONHOME=$root/usr crash_natively ./python -S -c "$PYTHON_CRASH"
	core_matches 'python3 on amd64' python -iex "set debug-file-directory $root/usr/lib/debug:/usr/lib/debug"
	enough_values_match
}

# vmcore_matches SET SAVER CRASH
vmcore_matches() {
	local vmcore files
	vmcore=$("$BATS_TEST_DIRNAME/make-dump" "$@")/vmcore.elf
	mapfile -t files < <(find "$("$BATS_TEST_DIRNAME/corpus" get "$1")/root/usr/lib/debug" -type f -regextype egrep \
		-regex '.*/(vmlinux-.*|(loop|fuse|watchdog|softdog)\.ko)')
	symdb add "${files[@]}"
	drgn --quiet --no-default-symbols "${files[@]/#/--symbols=}" -c "$vmcore" "$BATS_TEST_DIRNAME/drgn_values.py" \
		"$vmcore" >drgn.out
	values_match "$*" drgn.out --all "$vmcore"
	enough_values_match
}

@test "vmcores: amd64" { vmcore_matches kernel-amd64 kdump softdog; }
@test "vmcores: arm64" { vmcore_matches kernel-arm64 qemu sysrq; }
