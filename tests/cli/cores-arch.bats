#!/usr/bin/env bats
# Cores that qemu-user writes, of programs without a C library. It writes none for RISC-V: see tests/real/cores.bats.

load helpers
load cores

# NAME  ARCH  FLAG...
BUILDS='aarch64 aarch64 -mbranch-protection=pac-ret -march=armv8.3-a
i386 i386
arm arm -fno-asynchronous-unwind-tables
ppc64 ppc64
ppc64le ppc64le
s390x s390x'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local row
	mkdir programs
	while read -ra row; do
		cross_cc "${row[1]}" -g -O2 -static -fasynchronous-unwind-tables "${row[@]:2}" "$CORE_SOURCES/bare.c" -o "programs/${row[0]}"
		qemu_core "${row[1]}" "${row[0]}.core" "programs/${row[0]}"
	done <<<"$BUILDS"
	symdb --db db add programs
}

setup() {
	isolate
	CORES=$BATS_FILE_TMPDIR
	export SYMQ_DB=$CORES/db
}

@test "through a signal frame without rules and a null call, on each architecture" {
	local expected core
	expected=$(at bare.c '!fault' on_signal null recurse@last recurse _start@start)
	assert_readelf "$CORES/programs/arm" --sections '\.debug_frame'
	# Neither the trampoline nor address 0 has a symbol.
	run -1 --separate-stderr symq --report --json "$CORES"/*.core
	# ppc64's first ABI faults in the caller, when it loads the function's descriptor.
	assert_json '"\(.file) \(.stacks[0].complete) \(.stacks[0] | own | sub("!null"; "null"))"' \
		"$(for core in "$CORES"/*.core; do echo "$core true $expected"; done)"
}

@test "a build whose ELF header the core lacks is not claimed as proven" {
	run -1 --separate-stderr symq --report --json "$CORES/aarch64.core"
	assert_json '[.builds[] | .name, .evidence - ["calls"]]' '["aarch64",[]]'
}

@test "such a build is refuted by a return address that follows no call in it" {
	isolate # for an empty database
	cross_cc aarch64 -g -O2 -static -fasynchronous-unwind-tables -mbranch-protection=pac-ret -march=armv8.3-a \
		"-Wl,-Ttext=$(section_address "$CORES/programs/aarch64" .text 4)" "$CORE_SOURCES/bare.c" -o aarch64
	symdb add aarch64
	run -1 --separate-stderr symq --report --json "$CORES/aarch64.core"
	assert_json '[.stacks[0].locations[].answers[].status] | unique' '["mismatch"]'
	assert_matches "$output" 'a return address in this crash follows no call in this build'
}

@test "a core that is cut short gives what can be read, and says so" {
	head -c 8192 "$CORES/aarch64.core" >short.core
	zstd -qc "$CORES/aarch64.core" | head -c -1 >short.zst
	run -1 --separate-stderr symq --report --json short.core
	assert_json '.stacks[0] | [.complete, names, (.note | test("the memory at 0x[0-9a-f]+ cannot be read"))]' '[false,"!fault on_signal",true]'
	assert_matches "$output${stderr-}" "the core is cut short: it has 8192 of $(stat -c %s "$CORES/aarch64.core") bytes"
	run -1 --separate-stderr symq --core short.core 0x10
	assert_stderr 'short.core: the core is cut short'
	TMPDIR=$PWD run -1 --separate-stderr symq --report short.zst
	assert_matches "$output${stderr-}" 'could not be unpacked whole: its compressed data is cut short'
}

@test "an index that is older than unwind rules says which sources to add again" {
	local id text
	cp -r "$FIXTURES/format-1/db" db
	isolate # for that database
	read -r id text < <(symq --json -e libchain.so outer | jq -r '.answers[0] | "\(.object.id) \(.address)"')
	echo '.globl _start; _start: ud2' >trap.s
	cross_cc x86_64 -shared "-Wl,--build-id=0x$id,--entry=_start,-z,separate-code,--section-start=.text=$text" trap.s -o libchain.so
	qemu_core x86_64 old.core ./libchain.so
	run -1 --separate-stderr symq --report --json old.core
	assert_json '.stacks[0] | [.complete, names]' '[false,"!outer"]'
	assert_matches "$output" "build ID $id\) was indexed before symq kept unwind rules; add its sources again: symdb add /[^ ]*libchain.so"
}

@test "a process's name stays text" {
	cp "$CORES/programs/aarch64" $'\e[2J"\n\xff'
	qemu_core aarch64 named.core $'./\e[2J"\n\xff'
	run -1 --separate-stderr symq --report --json named.core
	assert_json '.stacks[0].name | explode' '[27,91,50,74,34,10,65533]'
	run -1 --separate-stderr symq --report named.core
	assert_matches "$output" '\\x1b\[2J"\\x0a\\xff'
	refute_matches "$output${stderr-}" $'\e'
}

# arm_stack NAME ARCH FLAG...: the functions of arm_tables.c's stack, each once, from an index without `.debug_frame`.
arm_stack() {
	cross_cc "$2" -O2 -static -mfpu=vfpv3 "${@:3}" "$CORE_SOURCES/arm_tables.c" -o "$1"
	refute_matches "$(readelf --sections "$1")" '_frame'
	qemu_core arm "$1.core" "./$1"
	run -0 --separate-stderr symq -e "$1" --report --json "$1.core"
	assert_json '.stacks[0] | [.complete, (names | gsub("( overflow)+"; ""))]' '[true,"!overflow large floating varying _start"]'
	assert_json '.stacks[0].locations | length > 1000' true
}

@test "ARM and Thumb code is unwound by .ARM.exidx, and by its prologues where that is silent" {
	arm_stack arm arm -funwind-tables
	arm_stack thumb thumb -funwind-tables
	arm_stack untabled thumb -fno-unwind-tables -fno-asynchronous-unwind-tables
	# Without symbols, only the table is left.
	arm-linux-gnueabihf-strip thumb
	run -1 --separate-stderr symq -e thumb --report --json thumb.core
	assert_json '.stacks[0].locations | [length > 1000, all(.reliable)]' '[true,true]'
}

@test "an .ARM.exidx that points outside its file is said" {
	cross_cc arm -O2 -static -funwind-tables "$CORE_SOURCES/arm_tables.c" -o arm
	poke arm "$(readelf -SW arm | awk '/ARM_EXIDX/ { print "0x" $(NF - 6) }') + 4" '\x00\x00\x00\x30'
	run -1 --separate-stderr symdb index arm arm.symq
	assert_stderr 'some unwind rules are missing: .ARM.exidx: .*outside the file'
}
