#!/usr/bin/env bats
# An index may be the only copy left: no command loses one, or a file of the user's.

load helpers
load database

# `full` has library a with lines, and b. `poor` has a without lines, and c.
setup_file() {
	build_parts && cd "$BATS_FILE_TMPDIR" && make_split_library runtime debug a && make_library b.so b &&
		make_library c.so c && symdb --db full add debug b.so && symdb --db poor add runtime c.so
	export SCENE=$BATS_FILE_TMPDIR
}

start_from() {
	cp -a "$SCENE/$1" "$SYMQ_DB"
}

# fail_each SYMDB_ARGUMENT...
fail_each() {
	"$BATS_TEST_DIRNAME/fail_each.py" "$PARTS/faults.so" outer "$@"
}

# wait_until_stopped PID
wait_until_stopped() {
	while [[ $(<"/proc/$1/stat") != *') '[TZ]' '* ]]; do sleep 0.01; done
}

@test "each open, read and map of merge fails in turn" {
	start_from full
	fail_each merge "$SCENE/poor"
}

@test "each open, read and map of rebuild fails in turn" {
	start_from full
	fail_each rebuild
}

@test "each open, read and map of add fails in turn" {
	start_from full
	fail_each add -j1 "$SCENE/runtime"
}

@test "each open, read and map of prune fails in turn" {
	start_from full
	faulty FAULT_DAYS=50 symdb add "$SCENE/debug"
	# An unlisted index gives prune something to map.
	cp -r "$SCENE/poor/objects/$(id_of c | cut -c-2)" "$SYMQ_DB/objects"
	FAULT_DAYS=60 fail_each prune --keep-days 30
}

@test "a database in the user's own folder leaves that folder's files alone" {
	mkdir -p tmp/sub search
	echo mine | tee tmp/draft.sqlite tmp/sub/data search/notes.words >/dev/null
	symdb --db . add "$SCENE/b.so"
	symdb --db . remove b.so
	assert_equal "$(cat tmp/draft.sqlite tmp/sub/data search/notes.words | xargs)" 'mine mine mine'
	ln -s . symdb-work
	run -2 --separate-stderr symdb --db . add "$SCENE/b.so"
	assert_stderr 'symdb-work is not a folder'
	assert_equal "$(<tmp/sub/data)" mine
}

@test "index does not write over a program" {
	cp "$SCENE"/{b,c}.so .
	run -2 --separate-stderr symdb index ./*.so
	assert_stderr 'c.so is not an index, and is not written over'
	cmp c.so "$SCENE/c.so"
}

@test "rebuild does not replace another program's database" {
	mkdir "$SYMQ_DB"
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'CREATE TABLE books(title); INSERT INTO books VALUES (1)'
	run -2 --separate-stderr symdb rebuild
	assert_stderr "not marked as symq's"
	assert_equal "$(sql 'SELECT * FROM books')" 1
}

@test "a file-by-file copy of a database in use keeps the index that its catalog does not name" {
	cp -a "$SCENE/poor" live
	mkdir "$SYMQ_DB"
	cp live/catalog.sqlite "$SYMQ_DB"
	symdb --db live add "$SCENE/debug"
	cp -a live/objects "$SYMQ_DB"
	mkdir "$SYMQ_DB/symdb-work"
	run -0 --separate-stderr symdb add "$SCENE/b.so"
	assert_stderr 'took in 1 index that the catalog did not name'
	assert_lines a
	assert_tidy
}

@test "merge takes the indexes that the other catalog does not name" {
	cp -a "$SCENE/poor" other
	symdb --db other add "$SCENE/b.so"
	cp "$SCENE/poor/catalog.sqlite" other
	symdb merge other
	assert_lines b
	assert_tidy
}

@test "after a catalog is restored, an add that is stopped keeps the newer indexes" {
	start_from poor
	symdb add "$SCENE/b.so"
	cp "$SCENE/poor/catalog.sqlite" "$SYMQ_DB"
	make_library d.so d
	run -130 faulty FAULT_CALLS=open FAULT_PATH=d.so FAULT_WORKER=1 FAULT_AT=1 FAULT_DOES='signal 2' symdb add d.so
	assert_lines b
	assert_tidy
}

@test "an unlisted file that is no sound index is left where it is, and named" {
	start_from full
	mkdir -p "$SYMQ_DB/objects/00"
	echo mine >"$SYMQ_DB/objects/00/notes.symq"
	run -0 --separate-stderr symdb remove b.so
	assert_stderr 'notes.symq: .*left where it is'
	assert_equal "$(<"$SYMQ_DB/objects/00/notes.symq")" mine
}

@test "a remove that is killed before it deletes is finished by the next writer, and not undone" {
	start_from full
	run -137 faulty FAULT_CALLS=unlink FAULT_AT=1 FAULT_DOES=die symdb remove b.so
	assert_add '1 0 0 0 0' "$SCENE/c.so"
	assert_equal "$(sql 'SELECT id FROM objects' | sort)" "$({ id_of a && id_of c; } | sort)"
	assert_tidy
}

@test "a clock that is set back lowers no last_seen, and prune keeps everything" {
	local before option
	start_from full
	before=$(sql 'SELECT min(last_seen) FROM objects')
	run -0 --separate-stderr faulty FAULT_DAYS=-900 symdb add "$SCENE/c.so"
	assert_stderr 'the clock is behind'
	for option in --json --force; do
		faulty FAULT_DAYS=-900 symdb add $option "$SCENE"/{b.so,c.so,debug}
	done
	assert_equal "$(sql "SELECT count(*) FROM objects o JOIN sources s USING (id) WHERE min(o.last_seen, s.last_seen) >= $before")" 3
	run -0 symdb prune --keep-days 30
	assert_equal "$output" 'objects: 0 removed'
}

@test "a module's name beats a build ID that starts so, and remove refuses a word that is both" {
	local kernel=e100000000000000000000000000000000000001
	binutil x86_64 ld --entry=0 --build-id=0x$kernel "$PARTS/banner.o" -o vmlinux
	make_module demo.ko module
	sed 's/name=demo/name=e100/' demo.ko >e100.ko
	symdb add vmlinux e100.ko
	rm e100.ko
	assert_answers .object.name -k "$RELEASE" -e e100 <<<'demo_work => e100'
	assert_answers .object.name -e e100 <<<'demo_work => e100'
	run -1 --separate-stderr symdb remove e100
	assert_stderr "2 objects fit.*$kernel  vmlinux"
	assert_equal "$(sql 'SELECT count(*) FROM objects')" 2
	symdb remove "$(id_of module)"
	assert_equal "$(sql 'SELECT id FROM objects')" $kernel
}

@test "merge follows a writer that replaces one index and removes another" {
	local pid
	cp -a "$SCENE/poor" live
	symdb --db live add "$SCENE/b.so"
	LD_PRELOAD=$PARTS/faults.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 FAULT_COUNTER=calls FAULT_CALLS=open \
		FAULT_PATH=.symq FAULT_AT=1 FAULT_DOES=stop "$(type -P symdb)" merge live &
	pid=$!
	wait_until_stopped $pid
	symdb --db live add "$SCENE/debug"
	symdb --db live remove c.so
	kill -CONT $pid
	wait $pid
	assert_lines a
	assert_lines b
	assert_equal "$(sql 'SELECT count(*) FROM sources')" 3
}

@test "a backup takes over a correction, rather than joining it with the mistake" {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000010 T start_kernel' 'ffffffff81000020 T _etext' >System.map
	symdb --db live add --release 1.0-wrong System.map
	symdb merge live
	cp -a "$SYMQ_DB" old
	faulty FAULT_DAYS=1 symdb --db live add --release 2.0-right System.map
	symdb merge live old
	assert_equal "$(sql 'SELECT release FROM kernels')" 2.0-right
}

@test "time in which a worker is stopped does not count against its file" {
	local pid worker
	LD_PRELOAD=$PARTS/faults.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 FAULT_COUNTER=calls FAULT_CALLS=open \
		FAULT_PATH=b.so FAULT_WORKER=1 FAULT_AT=1 FAULT_DOES=stop "$(type -P symdb)" add --time-limit 2 "$SCENE/b.so" &
	pid=$!
	until worker=$(pgrep --parent $pid); do sleep 0.01; done
	wait_until_stopped "$worker"
	sleep 2.5
	kill -CONT "$worker"
	wait $pid
	assert_lines b
}
