#!/usr/bin/env bats
# The stored formats: that their specification is enough, and that a released database still opens.

load helpers

@test "a reader written from the specification finds symbols, lines, chains and names" {
	local arch index probe inner=$RULES/chain-inner.c
	for arch in x86_64 s390x arm; do
		build_chain "$arch" "$arch.so"
		symdb add "$arch.so"
		index=$(symdb list --json "$arch.so" | jq --raw-output .index)
		probe=$(address_of "$arch.so" probe)
		run -0 "$BATS_TEST_DIRNAME/read_index.py" "$index" "$probe" outer no_such_name 0xffffff00
		assert_equal "$output" "outer+$(hex "$probe - $(address_of "$arch.so" outer)") in .text\
 < leaf $inner:$(line_of "$inner" leaf)\
 < middle $inner:$(line_of "$inner" middle)\
 < outer $RULES/chain.c:$(line_of "$RULES/chain.c" outer)
$(address_of "$arch.so" outer)
none
none"
	done
}

@test "that reader finds every symbol among dense, sparse and far-flung ones" {
	awk 'BEGIN {
		for (i = 0; i < 3000; i++) {
			size = i < 1500 ? 1 : i % 97 + 1
			if (i == 2900) print ".section .far, \"ax\""
			printf ".type f%d, @function\nf%d: .skip %d\n.size f%d, %d\n", i, i, size, i, size
		}
	}' >many.s
	cross_cc x86_64 -Wl,--entry=0,--section-start=.far=0xffffffff81000000 many.s -o many
	symdb index many many.symq
	readelf --syms --wide many | awk '$4 == "FUNC" { print "0x" $2, $8 }' >symbols
	assert_equal "$(wc -l <symbols)" 3000
	cut -d' ' -f1 symbols | xargs "$BATS_TEST_DIRNAME/read_index.py" many.symq | sed 's/+0x0 in .*//' >found
	diff <(cut -d' ' -f2 symbols) found
}

@test "a missing map or name table is absent, and the rest answers" {
	local chunk probe row='"\(place) \(.frames | length)"'
	build_chain x86_64 lib.so
	symdb index lib.so lib.symq
	probe=$(address_of lib.so probe)
	for chunk in 9 10 11; do
		"$BATS_TEST_DIRNAME/alter_index.py" "$chunk" lib.symq "without-$chunk"
		symdb rebuild --db "without-$chunk"
	done
	assert_answers "$row" --db without-9 <<<"$probe => none"
	assert_answers "$row" --db without-10 <<<"$(address_of lib.so outer) => outer+0x0 0"
	assert_answers '.frames | length' --db without-11 <<-EOF
		$probe => 3
		outer => none
	EOF
}

# The sources of this database, and the answers that follow from them, are in fixtures/format-1/README.md.
check_format_1() {
	local row='"\(.object.name) \(place) \(chain)"'
	assert_answers "$row" <<-EOF
		0x583350 => vmlinux vfs_write+0x1d8 no frames
		probe => libchain.so outer+0xe leaf:19 < middle:24 < outer:21
		demo_init+0x0 [demo] => demo demo_init+0x0 step:15 < demo_init:25
	EOF
	assert_answers .object.release -k 6.1.0-rules <<<"demo_work => 6.1.0-rules"
	run -0 symdb verify
}

@test "a database of format 1 opens and answers" {
	cp -r "$FIXTURES/format-1/db" "$SYMQ_DB"
	check_format_1
	run -0 sqlite3 -readonly "$SYMQ_DB/catalog.sqlite" 'SELECT release, modules FROM kernels'
	assert_equal "$output" '6.1.0-rules|1'
}

@test "a database of format 1 can be added to, merged and rebuilt" {
	symdb merge "$FIXTURES/format-1/db"
	check_format_1
	cp -r "$FIXTURES/format-1/db" copy
	export SYMQ_DB=copy
	flat_link x86_64 "$RULES/shapes.S" -o shapes
	symdb add shapes
	check_format_1
	rm copy/catalog.sqlite
	symdb rebuild
	check_format_1
}
