#!/usr/bin/env bats
# Where the objects of a core or a copy of /proc/PID/maps lay, and which builds they were.

load helpers
load cores

# The library asks for a place in the gap between the program's two segments.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O1 -shared -fPIC -Wl,-Ttext-segment=0x480000 "$CORE_SOURCES/layout-library.c" -o liblayout.so
	gcc -O1 -no-pie -Wl,-z,noseparate-code,-z,max-page-size=0x200000,-rpath,"$PWD" "$CORE_SOURCES/layout.c" \
		-L. -llayout -ldl -o layout
	symdb --db db add layout liblayout.so
	cp layout doomed
	gcores doomed d
	gcores layout gap hf h
}

setup() {
	isolate
	CORES=$BATS_FILE_TMPDIR
}

@test "a library in another object's gap is its own, even with its first page mapped as data" {
	run -1 --separate-stderr symq --db "$CORES/db" --report --json "$CORES"/layout-{gap,h,hf}.core
	assert_json '.stacks[0] | [.locations[0].query[:4], (names | split(" ")[:2][])] | join(" ")' \
		$'0x48 !right main\n0x48 !right main\n0x48 !right main'
}

@test "--maps: the same, and the data after the gap is the program's" {
	assert_answers '.symbol.name' --db "$CORES/db" --maps "$CORES/maps" <<-EOF
		$(address_of "$CORES/liblayout.so" right) => right
		$(address_of "$CORES/layout" main) => main
		$(address_of "$CORES/layout" zeroed 16000) => zeroed
	EOF
}

@test "the advice for a file that was deleted while it ran says so" {
	symdb add "$CORES/liblayout.so"
	run -1 --separate-stderr symq --report --json "$CORES/doomed-d.core"
	assert_json '.stacks[0].note | test("/doomed \\(build ID .*deleted or replaced")' true
}

@test "a build ID is found outside the note segments" {
	echo 'void _start(void) { *(volatile int *)0 = 1; }' >bare.c
	gcc -O1 -fno-delete-null-pointer-checks -static -nostdlib -Wl,--build-id,-T,"$CORE_SOURCES/note.ld" bare.c -o bare
	refute_matches "$(readelf --segments bare)" NOTE
	gcores bare any
	symdb add bare
	run -0 --separate-stderr symq --report --json bare-any.core
	assert_json '[(.stacks[0] | names), .builds[0].evidence]' '["!_start",["build-id"]]'
}

@test "a rebuild without a build ID is refused by a return address, though its segments are the same" {
	local start='void fault(void) { *(volatile int *)0 = 1; } int main(void) {'
	gcc -Wl,--build-id=none -xc - -o program <<<"$start __asm__(\"nop\"); fault(); }"
	symdb add program
	gcc -Wl,--build-id=none -xc - -o program <<<"$start fault(); __asm__(\"nop\"); }"
	gcores program any
	run -1 --separate-stderr symq --report --json program-any.core
	assert_json '.stacks[0].locations[0].answers | map(.status)' '["mismatch"]'
}
