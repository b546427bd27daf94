#!/usr/bin/env bats
# The files under search/, which make unscoped queries quick, and must never hide an answer.

load helpers
load database

# libN.so has the one function gNNNN, and all of them have `internal`.
copies() {
	"$BATS_TEST_DIRNAME/copies.py" "$1" "$2" "$3" "$PARTS/whole.so=lib{}.so"
}

setup_file() {
	build_parts && cd "$BATS_FILE_TMPDIR" && copies first.tar 1 20 && copies second.tar 21 24 &&
		symdb --db twenty add first.tar
	export SCENE=$BATS_FILE_TMPDIR
}

setup() {
	isolate
	cp -r "$SCENE/twenty" "$SYMQ_DB"
}

# assert_opens COUNT SYMQ_ARGUMENT...: the query is answered from so many indexes.
assert_opens() {
	faulty FAULT_CALLS=open FAULT_PATH=.symq symq "${@:2}" >answer && assert_equal "$(calls_counted)" "$1"
}

assert_found() {
	assert_answers .object.name <<<$'g0001 => lib1.so\ng0020 => lib20.so'
}

@test "an unscoped name opens only the indexes that have it" {
	assert_opens 1 g0007
	assert_matches "$(<answer)" 'g0007\+0x0.*lib7.so'
	assert_opens 20 internal
	assert_opens 20 .text+0
	run -1 faulty FAULT_CALLS=open FAULT_PATH=.symq symq g0021
	assert_equal "$(calls_counted)" 0
}

@test "a source line opens only the indexes that have its file" {
	printf 'int apart(int x)\n{\n\treturn x + 1;\n}\n' >apart.c
	cc -g -O0 -shared -fPIC apart.c -o apart.so
	symdb add apart.so
	assert_opens 1 ./apart.c:3
	assert_matches "$(<answer)" 'apart  .*apart.c:3'
	run -1 symq nowhere.c:3
	assert_matches "$output" 'nothing in scope has lines of that file'
}

@test "add, merge and remove keep the filter up, and rebuild makes it again" {
	symdb --db other add "$SCENE/second.tar"
	symdb merge other
	assert_opens 1 g0024
	make_library a.so a
	symdb add a.so
	assert_opens 1 outer
	symdb remove lib24.so
	assert_answers .object.name <<<$'g0024 => none\ng0023 => lib23.so'
	assert_equal "$(find "$SYMQ_DB/search" -type f | wc -l)" 2
	rm -r "$SYMQ_DB/search"
	symdb rebuild
	assert_opens 1 g0023
	symdb verify
	symdb remove lib{1..10}.so
	assert_answers .object.name <<<'g0023 => lib23.so'
	assert_tidy
}

@test "a filter that is missing, cut, flipped or swapped hides no answer; verify says so" {
	local files file damage
	files=("$SYMQ_DB"/search/*)
	file=$(grep -l "$(id_of lib1.so)" "${files[@]}")
	cp "$file" sound
	for damage in rm 'truncate -s 4096' 'truncate -s 0' flip_every_page "cp $(grep -L "$(id_of lib1.so)" "${files[@]}")"; do
		cp sound "$file"
		$damage "$file"
		assert_found
		run -1 symdb verify
		assert_matches "$output" "${file##*/}.*symdb rebuild"
	done
	cp sound "$file"
	flip_every_page "$file"
	symdb add "$SCENE/second.tar"
	assert_opens 1 g0001
	symdb verify
}

flip_every_page() {
	local offset
	for ((offset = 900; offset < $(stat -c %s "$1"); offset += 4096)); do
		flip_bit "$1" $offset
	done
}

@test "an object that a writer adds without knowing of the filter is found" {
	symdb --db other add "$SCENE/second.tar"
	cp -r other/objects "$SYMQ_DB"
	sqlite3 "$SYMQ_DB/catalog.sqlite" "ATTACH 'other/catalog.sqlite' AS other;
		REPLACE INTO object SELECT * FROM other.object; INSERT INTO name SELECT * FROM other.name"
	assert_answers .object.name <<<$'g0001 => lib1.so\ng0024 => lib24.so'
	symdb add "$SCENE/first.tar"
	assert_opens 1 g0024
}

@test "a catalog from before the filter answers, and gets one from its next writer" {
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'DROP TRIGGER added; DROP TRIGGER removed; DROP TABLE filter; DROP TABLE unfiltered;
		DROP TABLE spans'
	assert_found
	symdb add "$SCENE/second.tar"
	assert_opens 1 g0001
}

@test "a filter that cannot be written costs only speed" {
	rm -r "$SYMQ_DB/search"
	touch "$SYMQ_DB/search"
	assert_add '4 0 0 0 0' "$SCENE/second.tar"
	assert_stderr 'cannot write .*search/.*slower'
	assert_found
}

@test "demangled names, clones and inlined functions are found through the filter" {
	printf '%s\n' 'namespace shop { int price(int n) { return n; } }' 'int tax(int) asm("tax.constprop.0");' \
		'static inline __attribute__((always_inline)) int vat(volatile int n) { return n * 5; }' \
		'int tax(int n) { return vat(n); }' >shop.cc
	g++ -g -O1 -shared -nostdlib -Wl,--build-id shop.cc -o shop.so
	symdb add shop.so
	assert_opens 1 shop::price 'shop::price(int)' tax vat
}

@test "a session on stdin survives a removal, and sees additions" {
	coproc command symq --json
	# ask QUERY EXPECTED
	ask() {
		echo "$1" >&"${COPROC[1]}" && read -r output <&"${COPROC[0]}" && assert_json '[.answers[].object.name] | join(" ")' "$2"
	}
	ask g0001 lib1.so
	symdb remove lib2.so
	ask g0003 lib3.so
	ask g0002 ''
	symdb add "$SCENE/second.tar"
	ask g0024 lib24.so
	kill "$COPROC_PID"
}

@test "text shows a few of very many objects that span an address, and counts the rest" {
	local address
	address=$(<"$PARTS/address")
	# The catalog's rows are all that is counted, so the others need no index.
	sqlite3 "$SYMQ_DB/catalog.sqlite" "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
		INSERT INTO object SELECT 'f' || i, 'f/f' || i, 'far', kind, arch, NULL, NULL, flags, low + iif(i % 5, 0, $address + 1), high + i + $address,
			0, NULL, 0, 0, 0, last_seen FROM n, (SELECT * FROM object LIMIT 1)"
	symdb add "$SCENE/first.tar"
	assert_opens 20 "$address"
	assert_equal "$(grep -c 'g00[0-9][0-9]+0x' answer)" 20
	assert_matches "$(tail -1 answer)" '^\.\.\. and 1200 more'
}

@test "a name that is also a hex number goes through the filter too" {
	objcopy --redefine-sym outer=face "$PARTS/whole.so" face.so
	make_library other.so other
	objcopy --redefine-sym outer=beef other.so
	symdb add face.so other.so
	assert_opens 1 face
}
