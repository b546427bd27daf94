#!/usr/bin/env bats
# A vmcore whose kernel or module is not indexed is read from its own memory. fixtures/kernel/crashed.S has the stack.

load helpers
load boot-image

STACK='.stacks[] | [.id, .name, .complete, (.locations[] | select(.reliable).answers[] | place)] | join(" ")'
WHOLE='7 writer true panic+0x5 demo_fire+0x5 demo_write+0x5 vfs_write+0x5 ret_from_fork+0x5'

make_kdump() {
	python3 -B "$BATS_TEST_DIRNAME/make_kdump.py" "$@"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_running_kernel first 2400000 && make_kdump first 2400000 >vmcore
	build_running_kernel unmoved 0
	symdb add --db empty --exclude '*' first
}

setup() {
	isolate
	cp -r "$BATS_FILE_TMPDIR/empty" "$SYMQ_DB"
	cp "$BATS_FILE_TMPDIR"/{first,unmoved,vmcore} .
}

@test "its stack has names, through the module, and the notes say what to add for lines" {
	run -1 --separate-stderr symq --report --json vmcore
	assert_json "$STACK" "$WHOLE"
	assert_json '.notes[0] | test("^kernel 6.12.0-test .(5a){20}. is not indexed.* no lines; .symdb add. its debug package")' true
	assert_json '.notes[1] | test("^modules .* no lines; .symdb add. .*: demo$")' true
	run -0 --separate-stderr symq --core vmcore --json "$(address_of first init_task)"
	assert_json '.answers[].address' "$(address_of unmoved init_task)"
}

@test "another boot of that kernel is answered from the cache" {
	run -1 symq --report vmcore
	find "$XDG_CACHE_HOME" -name '*.symq' -printf '%i %f\n' | sort >entries
	assert_equal "$(wc -l <entries)" 2
	make_kdump unmoved 0 kallsyms_names __start_BTF >without-tables
	run -1 --separate-stderr symq --report --json without-tables
	assert_json "$STACK" "$WHOLE"
	find "$XDG_CACHE_HOME" -name '*.symq' -printf '%i %f\n' | sort | diff entries -
}

@test "a dump that lacks a table says so, and does not spoil the next" {
	make_kdump first 2400000 __start_orc_unwind >without-orc
	run -1 --separate-stderr symq --report --json without-orc vmcore
	assert_stderr "the dump's memory: its ORC tables are missing"
	assert_json '.stacks[].complete' $'false\ntrue'

	rm -r "$XDG_CACHE_HOME"
	make_kdump first 2400000 kallsyms_token_table >without-names
	run -1 --separate-stderr symq --report --json without-names
	assert_json '.notes[0] | test("cannot be read from the dump .*kallsyms.* add its debug package")' true
}

@test "a dump with a zeroed range in a table says so, and does not spoil the next" {
	cp first zeroed
	head -c 1024 /dev/zero | dd of=zeroed bs=1 seek="$(($(section_offset first .orc_unwind_ip 0)))" conv=notrunc status=none
	make_kdump zeroed 2400000 >damaged
	run -1 --separate-stderr symq --report --json damaged vmcore
	assert_stderr "the dump's memory: its ORC tables are missing or damaged"
	assert_json '.stacks[].complete' $'false\ntrue'
}

@test "a module is read from the dump in a kernel that is indexed by its boot image" {
	objcopy --wildcard --remove-section '.demo.*' unmoved vmlinux
	make_bzimage x86_64 vmlinux bzImage gzip
	symdb add bzImage
	run -1 --separate-stderr symq --report --json vmcore
	assert_json "$STACK" "$WHOLE"
	assert_json '[.notes[] | split(": ")[-1]]' '["demo"]'
}

@test "the list of modules is found where kallsyms does not name it" {
	build_running_kernel unnamed 0 modules && make_kdump unnamed 0 >vmcore
	run -1 --separate-stderr symq --report --json vmcore
	assert_json "$STACK" "$WHOLE"
}

@test "--print has the types of BTF" {
	run -0 --separate-stderr symq --core vmcore --json --print init_task.comm '((struct rq *)&runqueues)->curr->pid'
	assert_json .value $'writer\n7'
}

@test "a kernel that is indexed without types has them from the dump" {
	objcopy --wildcard --remove-section '.demo.*' unmoved vmlinux
	symdb add --lean vmlinux
	run -1 --separate-stderr symq --report --json vmcore
	assert_json "$STACK" "$WHOLE"
}
