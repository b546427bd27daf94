#!/usr/bin/env bats
# A stripped file and its debug file: finding one from the other, and joining them.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	# lld gives each segment its own distance between file offset and address.
	build_chain x86_64 with-id.so --ld-path=ld.lld -Wl,-soname,libchain.so.1
	build_chain x86_64 without-id.so --ld-path=ld.lld -Wl,-soname,libchain.so.1,--build-id=none
	build_chain x86_64 other-build.so --ld-path=ld.lld -Wl,-soname,libchain.so.1,--build-id=0x0123456789abcdef
	build_chain ppc64 ppc64.so -Wl,-soname,libchain.so.1
}

setup() {
	isolate
	WITH_ID=$BATS_FILE_TMPDIR/with-id.so
	WITHOUT_ID=$BATS_FILE_TMPDIR/without-id.so
	OTHER_BUILD=$BATS_FILE_TMPDIR/other-build.so
	LIBRARY=root/usr/lib/libchain.so.1
}

# check_found FULL DEBUG PATH: with its debug file at DEBUG, adding PATH gives the library lines.
check_found() {
	split_debug x86_64 "$1" "$LIBRARY" "$2"
	run -0 --separate-stderr symdb add --json "$3"
	assert_json '[.added, .failed]' '[1,0]'
	assert_chain "$(address_of "$1" probe)" -e libchain.so.1
}

assert_symbols_only() {
	assert_answers '"\(place) \(chain)"' -e "$LIBRARY" <<<"outer+0x1 => outer+0x1 no frames"
}

build_id_path() {
	local id
	id=$(build_id_of "$1")
	echo "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
}

@test "a debug file is found by build ID" {
	split_debug x86_64 "$WITH_ID" "$LIBRARY" "$(build_id_path "$WITH_ID")"
	binutil x86_64 objcopy --remove-section=.gnu_debuglink "$LIBRARY"
	run -0 --separate-stderr symdb add --json root
	assert_json '[.added, .failed]' '[1,0]'
	assert_chain "$(address_of "$WITH_ID" probe)" -e libchain.so.1
}

@test "a debuglink is followed beside the file" {
	check_found "$WITH_ID" root/usr/lib/libchain.debug "$LIBRARY"
}

@test "a debuglink is followed beside the file, without a build ID" {
	check_found "$WITHOUT_ID" root/usr/lib/libchain.debug "$LIBRARY"
}

@test "a debuglink is followed into .debug" {
	check_found "$WITHOUT_ID" root/usr/lib/.debug/libchain.debug "$LIBRARY"
}

@test "a debuglink is followed under usr/lib/debug of the tree" {
	check_found "$WITHOUT_ID" root/usr/lib/debug/usr/lib/libchain.debug root
}

@test "a debug file with the wrong CRC is rejected, with a message" {
	split_debug x86_64 "$WITHOUT_ID" "$LIBRARY" root/usr/lib/libchain.debug
	echo changed >>root/usr/lib/libchain.debug
	run -0 --separate-stderr symdb add "$LIBRARY"
	assert_stderr 'libchain\.debug.*CRC|CRC.*libchain\.debug'
	assert_symbols_only
}

@test "a debug file with the right CRC but the wrong build ID is rejected, with a message" {
	split_debug x86_64 "$OTHER_BUILD" unused root/usr/lib/libchain.debug
	binutil x86_64 objcopy --strip-all --add-gnu-debuglink=root/usr/lib/libchain.debug "$WITH_ID" "$LIBRARY"
	run -0 --separate-stderr symdb add "$LIBRARY"
	assert_stderr 'libchain\.debug.*build ID|build ID.*libchain\.debug'
	assert_symbols_only
}

@test "a debug file filed under another build's ID is rejected, with a message" {
	split_debug x86_64 "$OTHER_BUILD" unused "$(build_id_path "$WITH_ID")"
	binutil x86_64 objcopy --strip-all "$WITH_ID" "$LIBRARY"
	run -0 --separate-stderr symdb add root
	assert_stderr 'build ID'
	assert_symbols_only
}

# check_any_order ARCH FULL: however the halves arrive, there is one object with the same answers.
# They are in unrelated folders, so neither can find the other.
check_any_order() {
	local stripped=runtime/libchain.so.1 debug=symbols/libchain.debug probe bias db lacks_plt_entry=0
	probe=$(address_of "$2" probe)
	bias=$(($(section_address "$2" .text) - $(section_offset "$2" .text)))
	split_debug "$1" "$2" "$stripped" "$debug"
	cp -a "$stripped" saved

	symdb add --db together "$stripped" "$debug"
	symdb add --db together-reversed "$debug" "$stripped"

	symdb add --db stripped-first "$stripped"
	rm "$stripped"
	symdb add --db stripped-first "$debug"

	symdb add --db debug-first "$debug"
	rm "$debug"
	mv saved "$stripped"
	symdb add --db debug-first "$stripped"
	rm "$stripped"

	# Lines and static functions are in the debug file; true file offsets only in the other.
	assert_chain "$(hex "$probe - $bias")" --db together -e libchain.so.1 --file-offset
	assert_answers place --db together <<<"internal+0x2 => internal+0x2"

	# The stubs of ppc64 ELFv1 are not named after their functions.
	[[ $1 != ppc64 ]] || lacks_plt_entry=1
	for db in together together-reversed stripped-first debug-first; do
		assert_equal "$(symdb list --db "$db" --json | wc -l)" 1
		{
			symq --db "$db" --json -e libchain.so.1 "$probe" outer internal counter
			exits "$lacks_plt_entry" symq --db "$db" --json -e libchain.so.1 imported@plt
			symq --db "$db" --json -e libchain.so.1 --file-offset "$(hex "$probe - $bias")"
		} >"$db.json"
		diff together.json "$db.json"
	done
}

@test "the halves may arrive in any order: with a build ID" {
	check_any_order x86_64 "$WITH_ID"
}

@test "the halves may arrive in any order: without a build ID" {
	check_any_order x86_64 "$WITHOUT_ID"
}

@test "the halves may arrive in any order: ppc64 ELFv1, where symbols need the other half's .opd" {
	check_any_order ppc64 "$BATS_FILE_TMPDIR/ppc64.so"
}

@test "the second half updates the object, which keeps it when the first is added again" {
	split_debug x86_64 "$WITH_ID" "$LIBRARY" symbols/libchain.debug
	symdb add "$LIBRARY"
	assert_symbols_only
	run -0 --separate-stderr symdb add --json symbols
	assert_json '[.added, .updated]' '[0,1]'
	rm -r symbols
	symdb add --force "$LIBRARY"
	assert_chain "$(address_of "$WITH_ID" probe)" -e libchain.so.1
}

@test "LTO's symbols in .debug_info are skipped, and cost nothing else" {
	gcc -flto -g -O2 -shared -fPIC -nostdlib -Wl,--build-id "$RULES/chain.c" -o full.so
	assert_readelf full.so --syms ' chain\.c\.[0-9a-f]+'
	mkdir -p root/usr/lib
	objcopy --only-keep-debug full.so libchain.debug
	objcopy --strip-all full.so "$LIBRARY"
	symdb add "$LIBRARY" libchain.debug
	assert_chain "$(address_of full.so probe)" -e libchain.so.1
	assert_answers place -e libchain.so.1 <<<"internal+0x1 => internal+0x1"
	run -1 symq -e libchain.so.1 --search 'chain.c.*'
}

@test "a symbol with an impossible section index does not cost the file" {
	local number
	cp "$WITH_ID" lib.so
	number=$(readelf --syms --wide lib.so | awk '$NF == "internal" { print $1 + 0 }')
	poke lib.so "$(section_offset lib.so .symtab "$number * 24 + 6")" '\x77\x77'
	assert_readelf lib.so --syms '(30583|0x7777).* internal'
	symdb add lib.so
	assert_chain "$(address_of lib.so probe)" -e lib.so
}
