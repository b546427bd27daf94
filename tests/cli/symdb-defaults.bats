#!/usr/bin/env bats
# What `symdb` must not lose or mistake when it is given no option.

load helpers
load database

# zero_section FILE SECTION [OFFSET]: from that offset to the section's end.
zero_section() {
	head -c "$((0x$(section_column "$1" "$2" 5) - ${3:-0}))" /dev/zero |
		dd of="$1" bs=1 seek="$(($(section_offset "$1" "$2" "${3:-0}")))" conv=notrunc status=none
}

# make_package NAME VERSION SEED...: pool/NAME_VERSION.deb, with libSEED.so for each.
make_package() {
	local seed
	rm -rf tree
	for seed in "${@:3}"; do
		make_library "tree/usr/lib/lib$seed.so" "$seed" || return
	done
	make_deb tree "pool/$1_$2.deb" "$1" "$2" -Znone
}

@test "a new build with the inode, size and time of the old one is indexed" {
	local file
	export SOURCE_DATE_EPOCH=1000000000
	make_library old.so old && make_library new.so new
	make_package p 1 one && mv pool/p_1.deb old.deb
	make_package p 1 two && mv pool/p_1.deb new.deb
	for file in so deb; do
		cp "old.$file" "input.$file" && touch -d @1 "input.$file"
		assert_add '1 0 0 0 0' "input.$file"
		assert_equal "$(stat -c %s "new.$file")" "$(stat -c %s "old.$file")"
		cat "new.$file" >"input.$file" && touch -d @1 "input.$file"
		assert_add '1 0 0 0 0' "input.$file"
	done
	assert_lines new
	assert_lines two
}

@test "a package is not read again for a new hard link" {
	make_package p 1 a
	symdb add pool
	cp -al pool snapshot
	run -0 symdb add --dry-run --json pool
	assert_json '[.paths, .unchanged]' '[[],1]'
}

@test "a copy with a zeroed range is a failure, and the index stays" {
	local section
	make_library sound.so a
	cp sound.so a.so
	symdb add a.so
	cp -a "$SYMQ_DB" before
	for section in .debug_line_str .debug_str '.debug_line 0x60' '.debug_info 0x100' .debug_info .strtab .symtab .text .eh_frame; do
		cp sound.so a.so
		# shellcheck disable=SC2086 # perhaps with an offset
		zero_section a.so $section
		run -1 --separate-stderr symdb add a.so
		assert_same_indexes before "$SYMQ_DB"
	done
	cp sound.so a.so && zero_section a.so .debug_str && cp a.so elsewhere.so
	assert_add '0 0 0 0 2' a.so elsewhere.so
	assert_stderr 'elsewhere.so: it gives less .*names of functions.* the index is kept'
	assert_same_indexes before "$SYMQ_DB"

	# The damaged file still counts as its source.
	run -1 faulty FAULT_DAYS=40 symdb add a.so
	faulty FAULT_DAYS=41 symdb prune --keep-days 30
	assert_lines a
}

@test "so is one whose zeros fall on exported names, or on the places of variables" {
	local damage
	echo 'int imported(int); int exported(int a, int b) { return imported(a) + imported(b) + a; }' >a.c
	gcc -g -O2 -shared -fPIC a.c -o whole && strip whole -o stripped
	for damage in 'stripped .dynsym 0x30' 'stripped .dynstr 0x10' 'whole .dynstr' 'whole .rela.plt' 'whole .debug_loclists'; do
		rm -rf "$SYMQ_DB" before
		cp "${damage%% *}" a.so && symdb add a.so && cp -a "$SYMQ_DB" before
		# shellcheck disable=SC2086 # perhaps with an offset
		zero_section a.so ${damage#* }
		assert_add '0 0 0 0 1' a.so
		assert_same_indexes before "$SYMQ_DB"
	done
}

@test "a file that is stripped, restored or shrunk by dwz in place is no damaged copy" {
	make_library whole a
	cp whole a.so && symdb add a.so
	symdb add --lean --force a.so
	dwz a.so && symdb add a.so
	strip --strip-debug a.so && symdb add a.so
	strip a.so && symdb add a.so
	cp whole a.so && symdb add a.so
	assert_lines a
}

@test "the sound file mends the index of a damaged copy" {
	make_library sound/a.so a
	cp sound/a.so a.so && zero_section a.so .debug_line_str
	symdb add a.so
	assert_add '0 1 0 0 0' sound
	assert_lines a
}

@test "a later indexer may make less of the same file, but not of a changed one" {
	local index
	make_library sound.so a
	cp sound.so a.so && zero_section a.so .debug_line_str
	symdb index sound.so sound.symq
	index=$("$BATS_TEST_DIRNAME/alter_index.py" older sound.symq "$SYMQ_DB")
	symdb rebuild
	assert_add '0 0 0 0 1' a.so
	assert_lines a
	# As if the earlier indexer had made that index of this very file.
	sqlite3 "$SYMQ_DB/catalog.sqlite" "DELETE FROM input; INSERT INTO source(path, member, object, size, mtime)
		VALUES ('$PWD/a.so', '', '$(id_of a)', $(stat -c '%s, %Y' a.so))"
	assert_add '0 1 0 0 0' a.so
	[[ ! -e $index ]]
}

@test "a folder that has lost all its inputs is a failure, and prune spares its objects" {
	local how
	for how in 'mv disk/mirror away; mkdir disk/mirror; touch disk/mirror/NOT_MOUNTED' 'mv disk away' \
		'mv disk/mirror/sub away; mkdir disk/mirror/sub; cp other.so disk/mirror'; do
		rm -rf "$SYMQ_DB" disk away mirror
		make_library disk/mirror/sub/a.so a && make_library gone/b.so b && make_library other.so c
		ln -s disk/mirror mirror
		symdb add mirror gone
		eval "$how"
		run -1 --separate-stderr faulty FAULT_DAYS=40 symdb add mirror
		assert_stderr "/disk/mirror/(sub/)?: it had inputs, and now has none"
		faulty FAULT_DAYS=40 symdb add other.so
		symdb rebuild
		run -0 --separate-stderr faulty FAULT_DAYS=41 symdb prune --keep-days 30
		assert_equal "$output" "$(id_of b)  b.so"$'\nobjects: 1 removed'
		assert_stderr '1 object is spared'
		assert_lines a
	done
	run -0 faulty FAULT_DAYS=41 symdb prune --keep-days 30 --force
	assert_equal "$output" "$(id_of a)  a.so"$'\nobjects: 1 removed'
	assert_equal "$(sql 'SELECT count(*) FROM failures')" 0
	assert_add '0 0 1 0 0' mirror
}

@test "so is one in which a glob no longer matches, unless it has other files" {
	make_library mirror/one/a.so a
	symdb add mirror/*/*.so
	assert_add '0 0 0 0 1' mirror/*.deb
	mv mirror away && mkdir mirror
	assert_add '0 0 0 0 2' mirror/*/*.so
	run -0 --separate-stderr symdb prune --keep-days 0
	assert_equal "$output" 'objects: 0 removed'
	rmdir mirror && mv away mirror
	assert_add '0 0 1 0 0' mirror/*/*.so
	assert_equal "$(sql 'SELECT count(*) FROM failures')" 0
}

@test "a mirror that comes back, drops a folder or replaces every file is no failure" {
	make_library mirror/one/a.so a && make_library mirror/two/b.so b
	symdb add mirror
	mv mirror away && mkdir mirror
	assert_add '0 0 0 0 1' mirror
	rmdir mirror && mv away mirror && rm -r mirror/two
	assert_add '0 0 1 0 0' mirror
	assert_equal "$(sql 'SELECT count(*) FROM failures')" 0
	rm mirror/one/a.so && make_library mirror/one/c.so c
	assert_add '1 0 0 0 0' mirror
}

@test "index replaces only an index" {
	make_library a.so a
	echo precious >vmcore
	run -2 --separate-stderr symdb index a.so vmcore
	assert_stderr 'vmcore is not an index'
	assert_equal "$(<vmcore)" precious
	mkfifo pipe
	run -2 symdb index a.so pipe
	[[ -p pipe ]]
	symdb index a.so a.symq
	symdb index a.so a.symq
}

@test "a build has all its versions, in dpkg's order" {
	local version versions=(1.0~rc1-1 1.0-9 1.0-10 1.0-10+b1 1.0a-1 1.0+dfsg-1 1.00.1 1.10 1:0.1)
	for version in "${versions[@]}"; do
		make_package p "$version" a
	done
	for version in {1..8}; do
		dpkg --compare-versions "${versions[version - 1]}" lt "${versions[version]}"
	done
	symdb add pool/p_1.0-{9,10}.deb
	assert_equal "$(sql 'SELECT version FROM objects')" 1.0-10
	run -0 symdb list
	assert_matches "$output" 'liba.so 1.0-9, 1.0-10  from p'
	printf '%s\n' '==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0' \
		"    #0 $(hex "0x7f0000000000 + $(<"$PARTS/address")")  (/lib/liba.so+$(<"$PARTS/address"))" >log
	run -1 --separate-stderr symq --report log
	assert_matches "$output" 'Build: +liba.so 1.0-9 or 1.0-10 x86_64'
	run -1 --separate-stderr symq --report --json log
	assert_json '.builds[] | [.version, .versions]' '["1.0-10",["1.0-9","1.0-10"]]'
	symdb add pool
	run -0 symdb list --json
	assert_json '.version, (.versions | join(" "))' $'1:0.1\n'"${versions[*]}"
}

@test "remove and export take NAME:ARCH=VERSION, and remove keeps what another version has too" {
	make_package p 1:1.0 a b shared
	make_package p 2.0 c shared
	mkdir arm && build_chain aarch64 arm/liba.so "-Wl,--build-id=0x$(id_of arm)"
	symdb add pool arm
	symdb export --to one liba.so:aarch64
	symdb export --to two p:amd64=2.0
	assert_equal "$(symdb list --db one --json | jq -r .id)" "$(id_of arm)"
	assert_equal "$(symdb list --db two --json | jq -r .name | xargs)" 'libc.so libshared.so'

	run -1 --separate-stderr symdb remove liba.so p p:arm64=2.0
	assert_equal "$output" 'objects: 0 removed'
	run -0 symdb remove --dry-run liba.so:x86_64 libb.so=1.0
	assert_equal "$output" "$(id_of a)  liba.so"$'\n'"$(id_of b)  libb.so"$'\nobjects: 2 would be removed'
	run -1 --separate-stderr symdb remove p=1:1.0
	assert_stderr "another version has too are kept, such as $(id_of shared)"
	assert_equal "$(sql 'SELECT name FROM objects ORDER BY 1' | xargs)" 'liba.so libc.so libshared.so'
}

@test "a suggested command can be pasted, whatever the names in it" {
	local odd=$'a b $(touch ran) \'"\\ é\n!' advice
	echo 'static __attribute__((used)) void twin(void) {}' | tee one.c >two.c
	gcc -shared one.c two.c -o "$odd"
	run -0 --separate-stderr "$(symq --shim-dir)/addr2line" -e "./$odd" twin+0
	advice=$(cut -d'`' -f2 <<<"${stderr?}")
	assert_equal "$(eval "$advice" | grep -c twin+0x0)" 2

	symdb add --db "$odd.db" "$odd"
	sqlite3 "$odd.db/catalog.sqlite" 'PRAGMA journal_mode = WAL'
	run -2 --separate-stderr symq --db "$odd.db" twin
	eval "$(cut -d'`' -f2 <<<"$stderr")"
	symq --db "$odd.db" twin
	[[ ! -e ran ]]
}
