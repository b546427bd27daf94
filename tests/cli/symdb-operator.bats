#!/usr/bin/env bats
# export, add's --exclude and --dry-run, list, and the messages that name a cause and a way out.

load helpers
load database

setup_file() {
	build_parts && cd "$BATS_FILE_TMPDIR" && make_split_library runtime debug a && make_library runtime/b.so b &&
		make_library old/b.so old && make_kernel_tree one one && make_kernel_tree two two &&
		make_deb runtime mirror/ab.deb libab 2 && make_deb debug mirror/ab-dbg.deb libab-dbg 2 &&
		make_deb old mirror/old/ab.deb libab 1 && make_deb one mirror/one.deb linux 1 &&
		make_deb two mirror/two.deb linux 2 && symdb --db all add mirror
	export MIRROR=$BATS_FILE_TMPDIR/mirror ALL=$BATS_FILE_TMPDIR/all
}

# assert_objects SEED...
assert_objects() {
	local seed
	assert_equal "$(sql 'SELECT id FROM objects ORDER BY 1')" "$(for seed; do id_of "$seed"; done | sort)"
}

@test "export copies a kernel with its modules and their records, and nothing of other inputs" {
	run -0 --separate-stderr symdb --db "$ALL" export --json --to "$SYMQ_DB" "$(id_of one-kernel | cut -c-8)"
	assert_tally 2 0 0 0 0
	assert_objects one-kernel one-module
	assert_modules one-kernel one-module
	assert_equal "$(sql 'SELECT DISTINCT package, version, is_proven FROM sources, kernel_modules')" 'linux|1|1'
	refute_matches "$(sqlite3 -readonly "$SYMQ_DB/catalog.sqlite" .dump)" 'ab.deb|two.deb'
	assert_tidy
}

@test "export takes a package, one version of it, or a release, and adds to a database that is there" {
	symdb --db "$ALL" export --to "$SYMQ_DB" libab=2
	assert_objects a b
	assert_lines a
	run -1 --separate-stderr symdb --db "$ALL" export --to "$SYMQ_DB" libab libab=3 "$RELEASE"
	assert_stderr 'libab=3: no such object'
	assert_objects a b old {one,two}-{kernel,module}
	assert_modules two-kernel two-module
}

@test "export that finds nothing makes no database" {
	run -1 symdb --db "$ALL" export --to "$SYMQ_DB" nothing
	run -2 --separate-stderr symdb --db "$ALL" export libab
	assert_stderr 'export needs --to'
	[[ ! -e $SYMQ_DB ]]
}

@test "--exclude leaves out files and folders, and ends a file's nightly failure" {
	cp -r "$MIRROR" .
	echo junk >mirror/junk_1.deb
	assert_add '2 0 0 3 1' --exclude ./old/ --exclude 'o?e.deb' --exclude "$(pwd -P)/mirror/two.deb" mirror
	assert_objects a b
	assert_add '0 0 2 2 0' --exclude 'junk_*' --exclude mirror/one.deb mirror/{junk_1,one,ab}.deb
	run -0 symdb list --failures
	assert_equal "$output" ''
	assert_add '5 0 2 1 0' --exclude 'junk_*' --exclude ld mirror
}

@test "--dry-run lists what would be read, and writes nothing" {
	cp -r "$MIRROR" .
	echo text >mirror/README
	run -0 symdb add --dry-run --exclude 'mir*' --exclude README mirror/{README,ab.deb}
	assert_matches "$output" "^$(pwd -P)/mirror/ab.deb"$'\nfiles: 1 would be read .*, 0 unchanged, 1 skipped, 0 failed$'
	[[ ! -e $SYMQ_DB ]]
	symdb add mirror/{ab,one,two}.deb
	cp -a "$SYMQ_DB" before
	touch -d tomorrow mirror/one.deb
	run -1 --separate-stderr symdb add --dry-run --json mirror absent
	assert_json '[(.paths[] | sub(".*/mirror/"; "")), .unchanged, .skipped, .failed]' '["ab-dbg.deb","old/ab.deb","one.deb",2,1,1]'
	diff -r before "$SYMQ_DB"
}

@test "list shows packages and totals, and puts objects without a name last" {
	symdb add "$MIRROR"/{ab-dbg,old/ab,one}.deb
	run -0 symdb list
	assert_equal "$(cut -c59- <<<"${output%$'\n'*}")" "vmlinux $RELEASE 1 (1 module)  from linux
b.so 1  from libab
demo $RELEASE 1  from linux
(unnamed) 2  from libab-dbg"
	assert_matches "${lines[-1]}" '^total: 4 objects \(1 kernel, 1 module\), 3 with lines, 0.0 MB of indexes$'
	symdb add "$MIRROR/ab.deb"
	run -0 symdb list liba.so
	assert_matches "$output" ' liba.so 2  from libab$'
}

@test "a folder of symlinks is not indexed in silence" {
	mkdir links
	ln -s "$MIRROR"/{ab,one}.deb links
	run -1 --separate-stderr symdb add links
	assert_stderr '2 symlinks .*links/ab.deb, were not followed.*symdb add FOLDER/\*'
	assert_add '4 0 0 0 0' links/*
	make_library tree/a.so.1 a
	ln -s a.so.1 tree/a.so
	assert_add '0 1 0 1 0' tree
	assert_equal "${stderr?}" ''
}

@test "a boot image is named as one, and other binary files are not read as text" {
	head -c 2000 /dev/zero | tee bzImage data >Image
	poke bzImage 0x202 HdrS
	poke Image 0x38 ARMd
	gzip <Image >vmlinuz-6.1.0-arm64
	assert_add '0 0 0 0 4' bzImage Image vmlinuz-6.1.0-arm64 data
	assert_equal "$(grep -c "boot image.*debug package or its vmlinux" <<<"$stderr")" 3
	assert_stderr 'data: not an ELF file or a package, nor text'
}

@test "a catalog in WAL mode is not called damaged, and the advice works" {
	local command
	cp -a "$ALL" "$SYMQ_DB"
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'PRAGMA journal_mode = WAL'
	for command in 'symdb verify' 'symdb rebuild' 'symq outer'; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr $command
		assert_stderr 'WAL mode'
		refute_stderr damaged
	done
	eval "$(cut -d'`' -f2 <<<"$stderr")"
	assert_lines a
}

@test "a wrong option is named, also in a cluster" {
	run -2 --separate-stderr symdb add -vv x
	assert_stderr "no option '-v'"
	run -2 --separate-stderr symdb add --force=yes x
	assert_stderr "no option '--force=yes'"
}

@test "with only a debug package indexed, the advice for a name is to add the runtime file" {
	symdb add "$MIRROR/ab-dbg.deb"
	run -2 --separate-stderr symq -e liba.so outer
	assert_stderr 'only the runtime file or package is missing'
	run -1 symq --decode <<<'liba.so(+0x1000)[0x7f0000001000]'
	assert_matches "$output" 'only the runtime file or package is missing'
	refute_matches "$output" 'with its debug file'
	symdb add "$MIRROR/ab.deb"
	run -2 --separate-stderr symq -e libc.so outer
	refute_stderr 'runtime file'
}
