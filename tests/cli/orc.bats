#!/usr/bin/env bats
# How ORC's registers are numbered. tests/cli/vmcore.bats unwinds through the tables.

load helpers
load vmcore

# renumber FILE OLD=NEW...: gives the registers of its ORC entries other numbers.
renumber() {
	objcopy --dump-section .orc_unwind=entries "$1"
	python3 - "${@:2}" <<-'EOF'
		import sys
		numbers = dict(map(int, pair.split("=")) for pair in sys.argv[1:])
		entries = bytearray(open("entries", "rb").read())
		entries[4::6] = [sum(numbers.get(n, n) << 4 * i for i, n in enumerate([b & 15, b >> 4])) for b in entries[4::6]]
		open("entries", "wb").write(entries)
	EOF
	dd if=entries of="$1" bs=4096 seek="$(($(section_offset "$1" .orc_unwind)))" oflag=seek_bytes conv=notrunc status=none
}

@test "the numbers of Linux 7.1 give the same rules as the older ones, and unknown ones give none" {
	local file
	build_crashed_kernel old x86_64 614 64
	cp -r old new
	cp -r old unknown
	for file in vmlinux demo.ko; do
		# As in arch/x86/include/asm/orc_types.h: sp, and the previous sp.
		renumber "new/$file" 5=3 1=8
		renumber "unknown/$file" 5=7
	done
	for file in old new unknown; do
		symdb --db "$file.db" add "$file"/{vmlinux,demo.ko}
	done
	diff -r old.db/objects new.db/objects
	make_vmcore old >vmcore
	run -1 symq --db new.db --report --json vmcore
	assert_json '.stacks[0] | .complete, .locations[1].answers[0].symbol.name' $'true\ndemo_fire'
	run -1 symq --db unknown.db --report --json vmcore
	assert_json '.stacks[0].complete' false
}
