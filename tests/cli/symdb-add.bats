#!/usr/bin/env bats
# symdb add and list, on loose files and folders.

load helpers
load database

@test "bad usage is status 2, says what is wrong, and creates no database" {
	local arguments expected
	while IFS='|' read -r arguments expected; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr symdb $arguments
		assert_stderr "$expected.*symdb --help"
		assert_equal "$output" ''
	done <<-'EOF'
		|no command given
		frob|no command 'frob'
		add|add needs more arguments
		add -j 0 x|--jobs takes a number
		add x -j|-j needs a value
		add --bogus x|no option '--bogus'
		list a b|too many arguments
		list --force|list does not take --force
		list --kernels --failures|not both
		prune|prune needs --keep-days
		prune --keep-days -1|--keep-days takes a number
	EOF
	[[ ! -e $SYMQ_DB ]]
}

@test "only add and merge create a database" {
	local command
	for command in list verify 'remove x' 'prune --keep-days 1' rebuild; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr symdb $command
		assert_stderr "no database in $SYMQ_DB yet.*symdb add"
	done
	[[ ! -e $SYMQ_DB ]]
}

@test "the database is --db, else SYMQ_DB, else under XDG_DATA_HOME" {
	make_library a.so a
	symdb add a.so --db chosen
	[[ -e chosen/catalog.sqlite && ! -e $SYMQ_DB ]]
	env -u SYMQ_DB symdb add a.so
	assert_lines a --db "$XDG_DATA_HOME/symq"
	symdb --db file:odd add a.so
	assert_lines a --db file:odd
	run -2 --separate-stderr symdb --db a.so/db add a.so
	assert_stderr 'cannot create a.so/db'
}

@test "a walk skips what is no object, follows no symlink, and stays out of the database" {
	make_library tree/a.so a
	make_library outside/b.so b
	cp "$PARTS/chain.o" tree
	ar rc tree/libchain.a "$PARTS/chain.o"
	echo text >tree/README
	touch tree/empty
	mkfifo tree/fifo
	ln -s ../outside tree/folder
	ln -s ../outside/b.so tree/link.so
	assert_add '1 0 0 7 0' --db tree/db tree
	assert_add '0 0 1 7 0' --db tree/db tree
	assert_add '2 0 0 0 0' --db tree/db tree/link.so tree/chain.o
}

@test "a named file that cannot be used is a failure with a reason, and stops no other" {
	make_library a.so a
	head -c 1000 a.so >cut.so
	echo text >README
	gzip -k README
	mkfifo fifo
	assert_add '1 0 0 0 5' absent cut.so README README.gz fifo a.so
	assert_stderr 'absent: cannot open: No such file'
	assert_stderr 'cut.so: [^:]*cut short'
	assert_stderr 'README: not an ELF file'
	assert_stderr 'README.gz: what is compressed in it is not an ELF file'
	assert_stderr 'fifo: not a regular file'
	assert_lines a
	run -0 symdb list --failures --json '*/cut.so'
	assert_json '"\(.path) \(.reason | test("cut short"))"' "$(pwd -P)/cut.so true"
}

@test "a failure is listed until its file is mended or gone" {
	make_library tree/a.so a
	head -c 1000 tree/a.so | tee tree/mended.so >tree/gone.so
	assert_add '1 0 0 0 3' tree mistyped
	assert_add '0 0 1 0 2' tree
	assert_stderr 'gone.so: .*unchanged since it failed'
	make_library tree/mended.so b
	rm tree/gone.so
	assert_add '1 0 1 0 0' tree
	run -0 symdb list --failures
	assert_equal "$output" ''
}

@test "list shows objects and kernels, and takes a glob" {
	make_kernel_tree tree one
	make_library tree/liba.so a
	symdb add tree
	run -0 symdb list --json
	assert_json '"\(.name) \(.id == .build_id) \(.release)"' "vmlinux true $RELEASE
demo true $RELEASE
liba.so true null"
	run -0 symdb list --json 'lib*'
	assert_json '"\(.id) \(.index)"' "$(id_of a) $(realpath "$(index_of a)")"
	run -0 symdb list --kernels
	assert_matches "$output" "^$(id_of one-kernel) +x86_64 +names +vmlinux $RELEASE \(1 module\)$"
	run -0 symdb list 'nothing*'
	assert_equal "$output" ''
}

@test "control characters in a file's name do not reach the terminal" {
	make_library $'tree/a\033[2Jb.so' a
	head -c 1000 tree/* >$'tree/bad\033\n.so'
	run -1 symdb add tree
	output+=$(symdb list && symdb list --failures && symdb remove "$(id_of a)")
	refute_matches "$output" $'\033'
	assert_matches "$output" 'bad\\x1b\\x0a.so.*a\\x1b\[2Jb.so'
}

@test "the index bytes are the same for any -j and any order" {
	local seed
	for seed in a b c d; do
		make_split_library runtime debug $seed
	done
	cp runtime/usr/lib/liba.so runtime/usr/lib/copy.so
	make_kernel_tree runtime one
	symdb --db one add -j1 runtime debug
	symdb --db many add -j8 debug runtime
	assert_same_indexes one many
	assert_lines d --db many
}

@test "an unchanged input is not opened, unless by --force" {
	make_library tree/a.so a
	make_deb tree mirror/a.deb a 1
	cp tree/a.so mirror
	symdb add mirror
	local name
	for name in a.deb a.so; do
		run -0 --separate-stderr faulty FAULT_CALLS=open FAULT_PATH=$name symdb add --json mirror mirror/$name
		assert_tally 0 0 1 0 0
		assert_equal "$(calls_counted)" 0
		run -0 --separate-stderr faulty FAULT_CALLS=open FAULT_PATH=$name symdb add --json --force mirror
		assert_tally 0 0 1 0 0
		(($(calls_counted) > 0))
	done
}

@test "a changed input is read again, and the earlier build stays" {
	make_library tree/a.so old
	symdb add tree
	make_library new.so new
	# The same inode and size.
	cat new.so >tree/a.so
	assert_add '1 0 0 0 0' tree
	assert_lines old
	assert_lines new
	assert_equal "$(sql 'SELECT id FROM sources WHERE is_current')" "$(id_of new)"
}

@test "a stripped file is read again when its debug file turns up" {
	make_split_library root debug a
	assert_add '1 0 0 0 0' root/usr/lib/liba.so
	cp -r debug/usr root
	assert_add '0 1 0 0 0' root/usr/lib/liba.so
	assert_lines a
	assert_add '0 0 1 0 0' root/usr/lib/liba.so
	assert_tidy
}

@test "an input that an older indexer read is read again" {
	make_library a.so a
	symdb add a.so
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'UPDATE input SET revision = revision - 1'
	faulty FAULT_CALLS=open FAULT_PATH=a.so symdb add a.so
	(($(calls_counted) > 0))
	faulty FAULT_CALLS=open FAULT_PATH=a.so symdb add a.so
	assert_equal "$(calls_counted)" 0
}

@test "progress is a bar on a terminal" {
	make_library tree/a.so a
	make_library tree/b.so b
	run -0 faulty FAULT_SLOW=1 script -qec 'symdb add -j1 tree' /dev/null
	assert_matches "$output" $'\r''\[#+\.+\] 50%, [0-9.]+ of [0-9.]+ MB, 1 file, [0-9]+:[0-9]{2} left'
	assert_matches "$output" $'\033''\[Kobjects: 2 added, 0 updated, 0 unchanged; files: 0 skipped, 0 failed'
}

@test "progress is plain lines in a log, and a short run has only its summary" {
	make_library tree/a.so a
	make_library tree/b.so b
	run -0 --separate-stderr faulty FAULT_SLOW=11 symdb add -j1 tree
	assert_stderr 'symdb: 50%, [0-9.]+ of [0-9.]+ MB, 1 file, [0-9]+:[0-9]{2} left'
	refute_stderr $'[\r\033]'
	run -0 symdb add tree
	assert_equal "$output" 'objects: 0 added, 0 updated, 2 unchanged; files: 0 skipped, 0 failed'
}
