#!/usr/bin/env bats
# Files that are not in the database are indexed on first use.

load helpers
load dropin

entries() {
	find "$XDG_CACHE_HOME/symq" -type f ! -name usage -printf '%f\n' | sort
}

# An entry is replaced by renaming, so its inode tells whether it was made anew.
entry_inodes() {
	find "$XDG_CACHE_HOME/symq" -type f ! -name usage -printf '%i\n' | sort
}

# build_one OUTPUT FUNCTION [ARG]...: a library with that one function, on line 1 of FUNCTION.c.
build_one() {
	echo "int $2(void) { return 1; }" >"$2.c"
	cross_cc x86_64 -g -shared -fPIC "$2.c" -o "$1" "${@:3}"
}

# assert_place FILE ADDRESS EXPECTED
assert_place() {
	run -0 --separate-stderr our_addr2line -fpse "$1" "$2"
	assert_equal "$output" "$3"
}

# Runs symq with a symdb beside it that notes each start in ./starts.
count_indexer_starts() {
	mkdir counting
	cp "$(type -P symq)" counting
	printf '#!/bin/sh\necho >>"%s/starts"\nexec "%s" "$@"\n' "$PWD" "$(type -P symdb)" >counting/symdb
	chmod +x counting/symdb
	PATH=$PWD/counting:$PATH
}

@test "it needs no database and makes none, and symq and both drop-ins share an entry" {
	local probe inode
	build_chain x86_64 chain.so
	probe=$(address_of chain.so probe)
	assert_chain "$probe" -e ./chain.so
	inode=$(entry_inodes | exactly_one entry)
	assert_matches "$(our_addr2line -fe chain.so "$probe")" '^leaf'
	assert_matches "$(our_symbolizer -e chain.so "$probe")" '^leaf'
	assert_equal "$(entry_inodes)" "$inode"
	[[ ! -e $SYMQ_DB && ! -e $XDG_DATA_HOME ]]
}

@test "the cache is private, and by default under HOME" {
	build_one one.so one
	XDG_CACHE_HOME='' HOME=$PWD/home assert_place one.so one 'one at one.c:1'
	assert_equal "$(stat -c %a home/.cache/symq)" 700
}

@test "the database is left alone, and what it has is not cached" {
	local before
	build_one one.so one
	build_one two.so two
	symdb add one.so
	before=$(find "$SYMQ_DB" -printf '%p %s %C@\n')
	assert_place one.so one 'one at one.c:1'
	[[ ! -e $XDG_CACHE_HOME ]]
	assert_place two.so two 'two at two.c:1'
	assert_equal "$(find "$SYMQ_DB" -printf '%p %s %C@\n')" "$before"
}

@test "a stripped file gets its lines from the database" {
	build_one one.so one
	symdb add one.so
	strip one.so
	assert_place one.so one 'one at one.c:1'
}

@test "a file that tells more than the database is preferred to it" {
	build_one one.so one -fvisibility=hidden
	strip one.so -o stripped.so
	strip --strip-debug one.so -o symbols.so
	symdb add stripped.so
	assert_place symbols.so "$(address_of one.so one)" 'one at ??:?'
	assert_place one.so one 'one at one.c:1'
	symdb add symbols.so
	rm -r "$XDG_CACHE_HOME"
	assert_place symbols.so one 'one at ??:?'
	[[ ! -e $XDG_CACHE_HOME ]]
}

@test "of several that start at once, one indexes and all answer" {
	local i children=()
	build_chain x86_64 chain.so
	count_indexer_starts
	for i in {1..8}; do
		symq -e ./chain.so --json probe >"answer-$i" 3>&- &
		children+=($!)
	done
	for i in "${children[@]}"; do
		wait "$i"
	done
	run -0 cat answer-*
	assert_json '.answers[].frames[0].function' "$(printf 'leaf\n%.0s' {1..8})"
	assert_equal "$(wc -l <starts) $(entries | wc -l)" '1 1'
}

@test "a rebuilt file is indexed again, even with the same build ID, size, time and inode" {
	local id address
	for id in sha1 none 0x1234567890; do
		build_one old.so old "-Wl,--build-id=$id"
		build_one new.so new "-Wl,--build-id=$id"
		address=$(address_of old.so old)
		cp old.so library.so
		touch -d 2020-01-01 library.so
		assert_place library.so "$address" 'old at old.c:1'
		cp new.so library.so
		touch -d 2020-01-01 library.so
		assert_equal "$(stat -c %s library.so)" "$(stat -c %s old.so)"
		assert_place library.so "$address" 'new at new.c:1'
	done
}

@test "a debug file that is installed later is used" {
	local id
	build_one one.so one
	id=$(build_id_of one.so)
	split_debug x86_64 one.so root/usr/lib/one.so one.debug
	assert_place root/usr/lib/one.so one 'one at ??:?'
	install -D one.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	assert_place root/usr/lib/one.so one 'one at one.c:1'
}

@test "an index that lacks a .dwo file is not kept" {
	echo 'int one(void) { return 1; }' >one.c
	gcc -g -gsplit-dwarf -c one.c
	gcc -shared one.o -o one.so
	mv one.dwo away
	run -0 --separate-stderr symq -e ./one.so one
	assert_stderr 'dwo'
	assert_equal "$(entries)" ''
	mv away one.dwo
	assert_place one.so one 'one at one.c:1'
}

@test "the entries that were used longest ago go when the cache is full" {
	local name
	for name in one two three; do
		build_one "$name.so" "$name"
	done
	assert_place one.so one 'one at one.c:1'
	touch -d '3 days ago' "$XDG_CACHE_HOME"/symq/*
	truncate -s 600K "$XDG_CACHE_HOME"/symq/{older,old}.symq
	touch -d '2 days ago' "$XDG_CACHE_HOME/symq/older.symq"
	touch -d '1 day ago' "$XDG_CACHE_HOME/symq/old.symq"
	assert_place one.so one 'one at one.c:1'
	rm "$XDG_CACHE_HOME/symq/usage"
	SYMQ_CACHE_MB=1 assert_place two.so two 'two at two.c:1'
	assert_equal "$(entries | sed 's/-.*//')" "$({ build_id_of one.so && build_id_of two.so && echo old.symq; } | sort)"
	SYMQ_CACHE_MB=0 assert_place three.so three 'three at three.c:1'
	assert_equal "$(entries)" ''
}

@test "a new entry is counted without listing the others, until the cache is full" {
	local name
	for name in one two three; do
		build_one "$name.so" "$name"
	done
	export SYMQ_CACHE_MB=1
	assert_place one.so one 'one at one.c:1'
	# Only a listing would find this one.
	truncate -s 2M "$XDG_CACHE_HOME/symq/uncounted.symq"
	touch -d '1 day ago' "$XDG_CACHE_HOME/symq/uncounted.symq"
	assert_place two.so two 'two at two.c:1'
	[[ -e $XDG_CACHE_HOME/symq/uncounted.symq ]]
	truncate -s 256 "$XDG_CACHE_HOME/symq/usage"
	assert_place three.so three 'three at three.c:1'
	[[ ! -e $XDG_CACHE_HOME/symq/uncounted.symq ]]
	assert_equal "$(entries | wc -l)" 3
}

@test "one that is stopped while it indexes holds up no other, of its own file or another" {
	local stopped
	build_one one.so one
	build_one two.so two
	mkdir slow
	cp "$(type -P symq)" slow
	mkfifo started resume
	printf '#!/bin/sh\necho >started\nread _ <resume\nexec symdb "$@"\n' >slow/symdb
	chmod +x slow/symdb
	slow/symq -e ./one.so one >answer 3>&- &
	stopped=$!
	read -r <started
	kill -STOP "$stopped"
	timeout 60 sh -c 'symq -e ./two.so two && symq -e ./one.so one' >others || echo "status $?" >others
	kill -CONT "$stopped"
	echo >resume
	wait "$stopped"
	assert_matches "$(<others)" 'two.c:1.*one.c:1'
	assert_matches "$(<answer)" 'one.c:1'
	assert_equal "$(entries | wc -l)" 2
}

@test "a runtime file gives its file offsets to the lines of its indexed debug file" {
	local offset
	build_one one.so one -Wl,-Ttext-segment=0x200000
	offset=$(hex "$(address_of one.so one) - $(section_address one.so .text) + $(section_offset one.so .text)")
	split_debug x86_64 one.so lib.so away/one.debug
	symdb add away/one.debug
	rm -r away
	assert_answers '"\(place) \(chain)"' -e ./lib.so --file-offset <<<"$offset => one+0x0 one:1"
}

@test "symdb index refuses to join the index of another build" {
	build_one one.so one
	build_one two.so two
	symdb index two.so two.symq
	run -2 --separate-stderr symdb index one.so one.symq two.symq
	assert_stderr 'two.symq is the index of another build'
	[[ ! -e one.symq ]]
}

@test "a damaged entry is made again" {
	local entry
	build_one one.so one
	assert_place one.so one 'one at one.c:1'
	entry=$XDG_CACHE_HOME/symq/$(entries)
	cp "$entry" sound
	poke "$entry" "$(($(stat -c %s sound) / 2))" 'damage'
	assert_place one.so one 'one at one.c:1'
	cmp sound "$entry"
	: >"$entry"
	assert_place one.so one 'one at one.c:1'
	cmp sound "$entry"
}

@test "a cache that cannot be used is an error that says what to set" {
	build_one one.so one
	XDG_CACHE_HOME=$PWD/one.c run -2 --separate-stderr symq -e ./one.so one
	assert_stderr 'cannot use the cache .*XDG_CACHE_HOME'
	XDG_CACHE_HOME='' HOME='' run -2 --separate-stderr symq -e ./one.so one
	assert_stderr 'set XDG_CACHE_HOME or HOME'
	SYMQ_CACHE_MB=1G run -2 --separate-stderr symq -e ./one.so one
	assert_stderr "SYMQ_CACHE_MB is '1G'"
}

@test "symdb is taken from beside symq, even after an upgrade has replaced symq" {
	build_one one.so one
	mkdir bin
	cp "$(type -P symq)" bin/llvm-symbolizer
	run -1 --separate-stderr bin/llvm-symbolizer -e one.so 0
	assert_stderr "cannot run .*/bin/symdb"
	ln -s "$(type -P symdb)" bin
	mkfifo requests replies
	bin/llvm-symbolizer <requests >replies 3>&- &
	# The first reply shows that it is running.
	{ echo && read -r <&6 && rm bin/llvm-symbolizer && echo "one.so $(address_of one.so one)" && exec 5<&6; } \
		>requests 6<replies
	assert_matches "$(cat <&5)" $'\none\n.*/one.c:1:'
	wait $!
}
