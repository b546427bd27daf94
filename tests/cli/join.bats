#!/usr/bin/env bats
# What happens when an object that has an index meets another source, or the same one again.

load helpers

BUILD_ID=-Wl,--build-id=0x0123456789abcdef

index_in() {
	symdb list --db "$1" --json | jq --raw-output .index
}

# same_in_either_order FIRST SECOND: leaves the result in the database `forwards`.
same_in_either_order() {
	symdb add --db forwards "$1"
	symdb add --db forwards "$2"
	symdb add --db backwards "$2"
	symdb add --db backwards "$1"
	cmp "$(index_in forwards)" "$(index_in backwards)"
}

@test "a file that is read again takes its old names with it, and leaves the other half's" {
	build_chain x86_64 full.so
	split_debug x86_64 full.so lib/libchain.so symbols/libchain.debug
	symdb add lib symbols
	objcopy --redefine-sym internal=new_name symbols/libchain.debug
	rm -r lib
	symdb add --force symbols
	assert_answers place <<-EOF
		new_name => new_name+0x0
		imported@plt => imported@plt+0x0
	EOF
	assert_answers '.symbol | [.name] + (.aliases // [])' -e libchain.so <<<"$(address_of full.so internal) => [\"new_name\"]"
	assert_chain "$(address_of full.so probe)" -e libchain.so
}

@test "a file that is read again replaces its lines" {
	local folder
	for folder in /m /a /z; do
		build_chain x86_64 libchain.so "$BUILD_ID" "-fdebug-prefix-map=$RULES=$folder"
		symdb add --force libchain.so
		assert_answers '.frames[-1].file' <<<"probe => $folder/chain.c"
	done
}

@test "a partly stripped file that is read again does not take the debug file's symbols" {
	build_chain x86_64 full.so
	objcopy --only-keep-debug full.so libchain.debug
	objcopy --strip-all --keep-symbol=outer full.so libchain.so
	symdb add libchain.so libchain.debug
	rm libchain.debug
	symdb add --force libchain.so
	assert_answers place <<<"counter => counter+0x0"
	assert_answers .symbol.source <<<"internal => symtab"
}

@test "a wrong --release can be corrected" {
	local release
	printf 'ffffffff81000000 T _stext\nffffffff81000010 T work\nffffffff81000020 T _etext\n' >names
	for release in 6.2.0 6.1.0 6.3.0; do
		symdb add --force --release "$release" names
		assert_answers .object.release <<<"work => $release"
	done
}

@test "the order of two debug files with one build ID does not show" {
	local folder
	for folder in one two; do
		mkdir "$folder"
		build_chain x86_64 "$folder/libchain.so" "$BUILD_ID" "-fdebug-prefix-map=$RULES=/$folder"
	done
	same_in_either_order one two
}

@test "a 32-bit wrapper gives way to the 64-bit image of its build ID" {
	cross_cc x86_64 -Wl,--entry=0 "$BUILD_ID" "$RULES/calls.S" -o image
	cross_cc i386 -s -Wl,--entry=0 "$BUILD_ID" "$RULES/calls.S" -o wrapper
	same_in_either_order wrapper image
	assert_answers '"\(.object.arch) \(place)"' --db forwards <<<"$(address_of image caller) => x86_64 caller+0x0"
}

@test "an index with an unknown chunk, column or revision answers, and is never rewritten" {
	local addition index
	build_chain x86_64 full.so
	split_debug x86_64 full.so lib/libchain.so symbols/libchain.debug
	symdb add --db debug symbols
	symdb index lib/libchain.so plain.symq
	for addition in chunk column revision; do
		index=$("$BATS_TEST_DIRNAME/alter_index.py" "$addition" plain.symq "$addition")
		symdb rebuild --db "$addition"
		cp "$index" before
		run -1 --separate-stderr symdb add --db "$addition" symbols
		assert_stderr 'newer symdb'
		run -1 --separate-stderr symdb merge --db "$addition" debug
		assert_stderr 'newer symdb'
		cmp before "$(index_in "$addition")"
		assert_answers place --db "$addition" <<<"outer => outer+0x0"
	done
}
