#!/usr/bin/env bats
# The stored formats: that their specification is enough, and that a released database still opens.

load helpers
load vmcore # for its settings of the sanitizers

FORMAT_1_2=$FIXTURES/format-1.2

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

# By the ABI, arguments are in rdi (0x55) and rsi (0x54). 0x9c is the CFA, a30155 rdi on entry, and 0ad204 is 1234.
@test "that reader finds globals, variables and calls, in a library that was moved too" {
	local index file=moved.so id=-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	local build=(gcc -g -O2 -nostdlib -shared -fPIC -fvisibility=hidden -fcf-protection=none "$id" "$FORMAT_1_2/ledger.c")
	"${build[@]}" -o zero.so
	"${build[@]}" -Wl,-Ttext-segment=0x3000000000 -o "$file"
	objcopy --only-keep-debug zero.so lib.debug
	objcopy --strip-all "$file" lib.so
	symdb add lib.debug lib.so
	index=$(symdb list --json | jq --raw-output .index)
	run -0 "$BATS_TEST_DIRNAME/read_index.py" "$index" global:{book,visits,nothing} \
		variables:{"$(address_of $file store)","$(address_of $file audit "$(size_of $file audit) - 1")"} \
		calls:{"$(address_of $file post)","$(address_of $file _start)"}
	assert_equal "${lines[*]:0:3}" "$(address_of $file book) 4 entry 0x0 6 int none"
	# gcc 12 lists an inlined call's arguments backwards, and gcc 14 does not.
	assert_matches "${lines[3]}" \
		'^base=9c entry#1/=55 amount#2/long int=54 (amount#2/long int=54 place#1/=55|place#1/=55 amount#2/long int=54)$'
	assert_equal "${lines[4]}" 'base=9c code#1/long int=a301559f'
	assert_matches "${lines[5]}" "^$(address_of $file post "$(size_of $file post) - 1"):jump:$(address_of $file store)\(54=a30155"
	assert_matches "${lines[6]}" ":call:$(address_of $file audit)\(55=0ad204\) [^ ]+:call:$(address_of $file stop)\(\)$"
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

@test "a guide points at each key's leaves, and no answer depends on it" {
	local db
	gcc -nostdlib -static -Wl,--entry=0,--build-id,-Ttext=0x1000000 "$RULES/spread.S" -o spread
	symdb index spread spread.symq
	PYTHONPATH=$BATS_TEST_DIRNAME run -0 python3 -Bc 'from read_index import *
index = Index(open("spread.symq", "rb").read())
for number in range(index.chunks[GUIDE][1]):
    key, *leaves, _, _ = index.row(GUIDE, number + 1)
    print(key, leaves == [index.find_leaf(kind, key)[0] // 2 for kind in (LINE_MAP, SYMBOL_MAP)])'
	assert_equal "$output" "$(seq --format '%.0f True' $((0x1000000)) 2048 $((0x1080000)))"
	symdb add spread
	"$BATS_TEST_DIRNAME/alter_index.py" 22 spread.symq unguided
	symdb rebuild --db unguided
	seq $((0x10003ff)) 1024 $((0x1080000)) | xargs printf '%#x\n' >addresses
	for db in "$SYMQ_DB" unguided; do
		run -0 symq --db "$db" --json <addresses
		assert_json '.answers[].frames[].line' "$(seq 512)"
	done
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
	rm -r "$SYMQ_DB"
	cp -r "$FIXTURES/format-1/db" "$SYMQ_DB"
	flat_link x86_64 "$RULES/shapes.S" -o shapes
	symdb add shapes
	check_format_1
	rm "$SYMQ_DB/catalog.sqlite"
	symdb rebuild
	check_format_1
}

# The sources of this database, and the answers that follow from them, are in fixtures/format-1.1/README.md.
FORMAT_1_1=$FIXTURES/format-1.1

check_places_of_1_1() {
	run -0 symq --json probe
	assert_json '[.answers[] | chain] | length, unique[]' $'9\nleaf:19 < middle:24 < outer:21'
	assert_answers '"\(place) \(.symbol.shared_with)"' -e folded <<<'0x400144 => thrice+0x0 ["triple"]'
	assert_answers '.region | "\(.kind) \(.address)"' -e mapping <<<'0x24 => data 0x20'
	assert_answers place -e overlays <<-EOF
		0x80008 => in_bank1+0x8, in_bank2+0x8
		0x80018 => in_bank2+0x18
	EOF
	assert_answers '.frames[].line' -e spread <<<'0x1040000 => 257'
	assert_answers '"\(.object.release) \(place)"' <<<'start_kernel => 5.10.0-names start_kernel+0x0'
}

check_evidence_of_1_1() {
	local view='.answers[] | "\(.status) \(.evidence)"'
	run -0 --separate-stderr symq --decode --json "$FORMAT_1_1/segfault.log"
	assert_json "$view" 'found ["code"]'
	run -1 --separate-stderr symq --decode --json < <(sed 's/ 53 48 / 55 48 /' "$FORMAT_1_1/segfault.log")
	assert_json "$view" 'mismatch []'
	printf 'libchain.so(+0x%s)[0x7f000000%s]\n' 103a{,} 103f{,} >calls.log
	run -0 --separate-stderr symq --decode --json calls.log
	assert_json "$view" $'found ["calls"]\nfound ["calls"]'
	run -1 --separate-stderr symq --decode --json < <(sed 's/103f/1041/g' calls.log)
	assert_json "$view" $'mismatch []\nmismatch []'
}

# The task's name and its module are found by the layouts, and the frames by ORC and by CFI.
check_dumps_of_1_1() {
	xz -dc "$FORMAT_1_1/vmcore.xz" >vmcore
	run -1 --separate-stderr symq --report --json vmcore
	assert_json '.stacks[0] | [.id, .name, .complete, (.locations[] | select(.reliable).answers[].symbol.name)] | join(" ")' \
		'10 dd true panic demo_fire run_timers sysvec_timer asm_sysvec_timer copy_data vfs_read entry_SYSCALL_64'
	xz -dc "$FORMAT_1_1/core.xz" >bare.core
	run -1 --separate-stderr symq --report --json bare.core
	assert_json '.stacks[0] | [.complete, (.locations[] | select(.reliable).answers[].frames[].line)]' '[true,55,60,73,82,80,115]'
}

check_format_1_1() {
	check_places_of_1_1
	check_evidence_of_1_1
	check_dumps_of_1_1
	run -0 symdb verify
}

# chunks_of DATABASE: a line for each chunk of each index, with the ID and the number.
chunks_of() {
	local indexes
	mapfile -t indexes < <(symdb list --db "$1" --json | jq --raw-output .index)
	PYTHONPATH=$BATS_TEST_DIRNAME python3 -B -c 'import os, read_index, sys
for path in sys.argv[1:]:
    for chunk in read_index.Index(open(path, "rb").read()).chunks:
        print(os.path.basename(path).split("-")[0], chunk)' "${indexes[@]}" | sort
}

@test "the database of version 1.1 opens, and answers from each chunk" {
	cp -r "$FORMAT_1_1/db" "$SYMQ_DB"
	check_format_1_1
	run -0 sqlite3 -readonly "$SYMQ_DB/catalog.sqlite" 'SELECT release, modules FROM kernels ORDER BY 1'
	assert_equal "$output" $'5.10.0-names|0\n6.14.0-test|1'
	assert_answers .object.name -e libchain=1.1-1 <<<'0x102e => libchain.so'
	# Its filter of names spares a query the other indexes.
	find "$SYMQ_DB/objects" -type f ! -name "$(symdb list --json overlays | jq -r .id)-*" -delete
	assert_answers place <<<'in_bank2 => in_bank2+0x0'
}

@test "the database of version 1.1 can be added to and rebuilt" {
	cp -r "$FORMAT_1_1/db" "$SYMQ_DB"
	flat_link x86_64 "$RULES/shapes.S" -o shapes
	symdb add shapes
	check_format_1_1
	rm "$SYMQ_DB/catalog.sqlite"
	symdb rebuild
	check_format_1_1
}

@test "the database of version 1.1 can be merged, and loses nothing when each index is joined with another" {
	local index
	for index in "$FORMAT_1_1"/db/objects/*/*; do
		"$BATS_TEST_DIRNAME/alter_index.py" 11 "$index" "$SYMQ_DB"
	done
	symdb rebuild
	run -0 symdb merge --json "$FORMAT_1_1/db"
	assert_json .updated 17
	check_format_1_1
	chunks_of "$FORMAT_1_1/db" >released
	assert_equal "$(cut -d' ' -f2 released | sort -nu | xargs)" "$(echo {0..16} {18..22})"
	assert_equal "$(chunks_of "$SYMQ_DB" | comm -13 - released)" ''
}

# The sources of this database, and the answers that follow from them, are in fixtures/format-1.2/README.md.
check_format_1_2() {
	run -0 symq --json --type entry
	assert_json '.answers[] | [.object.name, .size, (.members[] | .name, .offset)] | join(" ")' \
		"$(printf '%s 24 amount 0 kind 8 state 12 next 16\n' btf ledger libledger.so)"
	assert_answers .member -e ledger <<<'0x40301c => book.state'
	assert_answers .member -e libledger.so <<<'0x3000004020 => book.next'
	run -1 --separate-stderr symq -e lean --type entry
	assert_stderr 'lean was indexed by .symdb add --lean'
	run -0 --separate-stderr symq --report --json "$FORMAT_1_2/core.xz"
	assert_json '.stacks[0].locations | [.. | objects | .function // empty] | join(" ")' 'put store post audit _start'
	assert_json '[.. | .variables? // empty | .[] | "\(.name)=\(.value)"] | join(" ")' \
		'place=0x0 amount=41 entry=0x0 amount=41 code=1234'
	run -0 --separate-stderr symq --core "$FORMAT_1_2/core.xz" --json --print book
	assert_json .value '{"amount":"7","kind":"5","state":"CLOSED","next":"0x0"}'
	run -1 --separate-stderr symq --report --json "$FORMAT_1_2/stripped-core.xz"
	assert_json '[.signature | scan("0x[0-9a-f]+")][:2] | join(" ")' '0x401000 0x401020'
	run -0 symdb verify
}

@test "the database of version 1.2 opens and answers, also after each index is joined with another" {
	local index
	cp -r "$FORMAT_1_2/db" "$SYMQ_DB"
	check_format_1_2
	rm -r "$SYMQ_DB"
	for index in "$FORMAT_1_2"/db/objects/*/*; do
		"$BATS_TEST_DIRNAME/alter_index.py" 11 "$index" "$SYMQ_DB"
	done
	symdb rebuild
	symdb merge "$FORMAT_1_2/db"
	check_format_1_2
	chunks_of "$FORMAT_1_2/db" >released
	assert_equal "$(awk '$2 > 22 { print $2 }' released | sort -nu | xargs)" "23 $(echo {30..34})"
	assert_equal "$(chunks_of "$SYMQ_DB" | comm -13 - released)" ''
	PYTHONPATH=$BATS_TEST_DIRNAME run -0 python3 -Bc 'import sys, read_index
ledger, stripped = (read_index.Index(open(path, "rb").read()) for path in sys.argv[1:])
print(*sorted(ledger.string(row[0]) for row in ledger.rows(7) if row[5]))
print(*(f"{key:#x}>{target:#x}" for kind, key, _, target, _ in stripped.rows(13) if kind == 8))' \
		"$(symdb list --json ledger | jq -r .index)" "$(symdb list --json stripped | jq -r .index)"
	assert_equal "$output" $'_start stop\n0x401072>0x401050'
}

@test "a released index says that it is older than types and variables, and what to do" {
	local advice='was indexed before symq kept types, variables and calls; add its debug information again'
	cp -r "$FORMAT_1_1/db" "$SYMQ_DB"
	run -1 --separate-stderr symq -e libchain.so --type int
	assert_stderr "libchain.so $advice"
	run -1 symq --report --full "$FORMAT_1_1/core.xz"
	assert_matches "$output" "bare $advice"
}

@test "readers leave a released catalog as it is, and the first writer brings it to format 2 with every row" {
	local fixture view
	dump_views() {
		for view in 'objects' object_names sources kernels kernel_modules failures runs; do
			sqlite3 -readonly "$SYMQ_DB/catalog.sqlite" "SELECT * FROM $view"
		done
	}
	shape_of() {
		sqlite3 -readonly "$1/catalog.sqlite" 'PRAGMA user_version' \
			'SELECT s.type, s.name, c.name, c.type FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY 2, cid'
	}
	symdb add --db new "$FIXTURES/format-1/README.md" --exclude '*.md'
	for fixture in format-1 format-1.1; do
		rm -rf "$SYMQ_DB" && cp -r "$FIXTURES/$fixture/db" "$SYMQ_DB"
		dump_views >before
		symq -e libchain.so probe
		symdb list
		symdb add --dry-run "$RULES"
		symdb prune --keep-days 0 --dry-run
		symdb export --to "from-$fixture" libchain.so
		diff -r "$FIXTURES/$fixture/db" "$SYMQ_DB"

		run -0 symdb prune --keep-days 100000
		assert_equal "$output" 'objects: 0 removed'
		dump_views | diff before -
		assert_equal "$(shape_of "$SYMQ_DB")" "$(shape_of new)"
		assert_equal "$(shape_of "$SYMQ_DB" | sed -n 1p)" 2
		symdb verify
	done
}

@test "the migration and a merge put right a version that format 1 chose by text" {
	cp -r "$FORMAT_1_1/db" "$SYMQ_DB"
	sqlite3 "$SYMQ_DB/catalog.sqlite" "UPDATE object SET version = '1.1-9' WHERE version = '1.1-1';
		INSERT INTO source(path, member, object, version) SELECT v, '', id, v FROM object,
		(SELECT '1.1-9' v UNION SELECT '1.1-10') WHERE version = '1.1-9'"
	symdb merge --db merged "$SYMQ_DB"
	symdb prune --keep-days 100000
	for db in merged "$SYMQ_DB"; do
		assert_equal "$(sqlite3 -readonly "$db/catalog.sqlite" 'SELECT DISTINCT version FROM objects WHERE version NOT NULL')" 1.1-10
	done
}
