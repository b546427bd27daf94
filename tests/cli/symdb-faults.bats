#!/usr/bin/env bats
# Writers that meet each other, signals, failing disks and files that kill their reader.

load helpers
load database

# `before` is a database with the stripped library a. Adding `mirror` to it updates a, adds b, and gives `after`.
make_scene() {
	make_split_library runtime debug a && make_library mirror/b.so b && make_deb debug mirror/a.deb a-dbg 1 &&
		symdb --db before add runtime && cp -a before after && symdb --db after add mirror
}

reset_scene() {
	rm -rf "$SYMQ_DB" && cp -a before "$SYMQ_DB"
}

# The database is valid and answers, and the next run finishes the job and clears up.
assert_recovers() {
	symdb verify >/dev/null && symq -e liba.so outer >/dev/null && faulty symdb add mirror >/dev/null &&
		[[ ! -e $SYMQ_DB/symdb-work ]] && assert_same_indexes "$SYMQ_DB" after
}

# fail_each CALLS ERROR MESSAGE [+]: makes each of these calls fail in turn; with +, the later ones too.
fail_each() {
	local count number status
	make_scene && reset_scene && faulty FAULT_CALLS="$1" symdb add -j1 mirror || return
	count=$(calls_counted)
	((count >= 3)) || fail "only $count calls" || return
	for ((number = 1; number <= count; number++)); do
		status=0
		reset_scene
		ANNOUNCED_STATUS='1 2' faulty FAULT_CALLS="$1" FAULT_AT="$number${4-}" FAULT_DOES="$2" \
			symdb add -j1 mirror &>log || status=$?
		# A run that comes to its summary has only lost some input.
		assert_equal "$status" "$(grep -q '^objects: ' log && echo 1 || echo 2)" &&
			assert_matches "$(<log)" "$3" && assert_recovers || fail "at call $number" || return
	done
}

teardown() {
	[[ -z ${PUBLIC-} ]] || { chmod -R u+w "$PUBLIC" && rm -rf "$PUBLIC"; }
	assert_no_problems
}

@test "each write fails in turn" {
	fail_each write EIO 'Input/output error|disk I/O error'
}

@test "each fsync fails in turn" {
	fail_each fsync EIO 'Input/output error'
}

@test "each rename fails in turn" {
	fail_each rename EIO 'Input/output error'
}

@test "the disk fills up at each write" {
	fail_each write ENOSPC 'No space left|disk is full' +
}

@test "a limit on file size is an error, not a crash" {
	make_scene
	reset_scene
	run -2 --separate-stderr bash -c 'ulimit -f 8 && symdb add mirror'
	assert_stderr 'File too large'
	assert_recovers
}

@test "an index that cannot be removed goes with the next run" {
	make_scene
	reset_scene
	faulty FAULT_CALLS=unlink FAULT_AT=1+ FAULT_DOES=EIO symdb add mirror
	run -1 assert_same_indexes "$SYMQ_DB" after
	assert_recovers
}

@test "index files and their folders are synced before the catalog names them, and it before the old ones go" {
	make_scene
	reset_scene
	ASAN_OPTIONS+=:detect_leaks=0 strace -f -y -o trace -e trace='/^(fsync|rename.*|unlink.*)$' symdb add mirror/a.deb
	assert_equal "$(sed -En 's,.*fsync.*/tmp/[^/]*symq>.*,sync-index,p; s,.*rename.*symq".*,rename-index,p
		s,.*fsync.*/objects(/..)?>.*,sync-folder,p; s,.*fsync.*catalog.sqlite>.*,sync-catalog,p
		s,.*rename.*catalog.sqlite".*,rename-catalog,p; s,.*fsync.*/db>.*,sync-database,p
		s,.*unlink.*symq".*,remove-index,p' trace | xargs)" \
		'sync-index rename-index sync-folder sync-folder sync-catalog rename-catalog sync-database remove-index'
}

# Other users cannot reach the folders of bats, and perhaps not the build.
move_into_public() {
	PUBLIC=$(mktemp -d) && chmod 755 "$PUBLIC" && cp "$(type -P symq)" "$PUBLIC" && SYMQ_DB=$PUBLIC/db
}

# as_analyst COMMAND...: as another user, where the tests have the right to be one.
as_analyst() {
	if ((EUID == 0)); then
		setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
	else
		"$@"
	fi
}

@test "writers are killed at seeded points while a user with no write access queries" {
	local count round reader calls='write fsync rename unlink'
	umask 022
	make_scene
	move_into_public
	reset_scene
	faulty FAULT_CALLS="$calls" FAULT_SLOW=100 symdb add mirror
	count=$(calls_counted)
	RANDOM=4
	for round in {1..8}; do
		reset_scene
		touch writing
		while as_analyst "$PUBLIC/symq" -e liba.so outer >/dev/null; do [[ -e writing ]] || exit 0; done && exit 1 &
		reader=$!
		run -137 faulty FAULT_CALLS="$calls" FAULT_SLOW=100 FAULT_AT=$((1 + RANDOM % (count * 3 / 4))) \
			FAULT_DOES='signal 9' symdb add mirror
		rm writing
		wait $reader || fail "a query failed in round $round"
		chmod a-w "$SYMQ_DB"{,/catalog.sqlite}
		as_analyst "$PUBLIC/symq" -e liba.so outer
		chmod u+w "$SYMQ_DB"{,/catalog.sqlite}
		assert_recovers
	done
}

@test "a reader that holds an old catalog follows a replaced index" {
	make_scene
	reset_scene
	make_module demo.ko demo
	symdb add demo.ko
	coproc command symq --json
	echo 'demo_work [demo]' >&"${COPROC[1]}"
	read -r output <&"${COPROC[0]}"
	symdb add mirror/a.deb
	echo outer >&"${COPROC[1]}"
	read -r output <&"${COPROC[0]}"
	assert_json '.answers[] | "\(.object.name) \(.frames != [])"' 'liba.so true'
	kill "$COPROC_PID"
}

@test "a long run publishes as it goes" {
	make_library tree/a.so a
	# The pause after publishing lasts for 50 looks at the stopwatch, and each file takes at least one.
	tee tree/copy-{1..60}.so <tree/a.so >tree/last.so
	run -137 faulty FAULT_SLOW=100 FAULT_CALLS=open FAULT_PATH=last.so FAULT_WORKER=1 FAULT_AT=1 FAULT_DOES='signal 9' \
		symdb add -j1 tree
	assert_lines a
	symdb add tree
	assert_equal "$(sql 'SELECT finished NOT NULL FROM runs' | xargs)" '0 1'
}

@test "SIGINT and SIGTERM keep what was finished" {
	local signal
	make_library tree/a.so a
	make_library tree/b.so b
	for signal in 2 15; do
		rm -rf "$SYMQ_DB"
		run -$((128 + signal)) --separate-stderr faulty FAULT_CALLS=open FAULT_PATH=b.so FAULT_WORKER=1 FAULT_AT=1 \
			FAULT_DOES="signal $signal" symdb add --json -j1 tree
		assert_tally 1 0 0 0 0
		assert_stderr 'stopped early'
		assert_lines a
		assert_tidy
		assert_add '1 0 1 0 0' tree
	done
}

@test "a second writer waits and says so, and readers do not wait" {
	local lock writer line
	make_library a.so a
	make_library b.so b
	symdb add a.so
	exec {lock}>>"$SYMQ_DB/lock"
	flock "$lock"
	mkfifo messages
	command symdb add b.so 2>messages {lock}>&- &
	writer=$!
	read -r line <messages
	assert_matches "$line" 'waiting for another symdb'
	assert_answers .object.name <<<'outer => a.so'
	symdb verify
	flock -u "$lock"
	wait $writer
	assert_answers .object.name <<<'outer => a.so, b.so'
}

@test "a file that crashes, hangs or exhausts its reader is one failure, and is not read again" {
	local action reason trap=(FAULT_CALLS=open FAULT_PATH=bad.so FAULT_WORKER=1 FAULT_AT=1+)
	make_library tree/a.so a
	make_library tree/bad.so bad
	make_library tree/c.so c
	for action in 'crash:crashed the process' 'hang:longer than the time limit' exhaust:memory 'die:was killed'; do
		reason=${action#*:}
		rm -rf "$SYMQ_DB"
		run -1 --separate-stderr faulty "${trap[@]}" FAULT_DOES="${action%:*}" symdb add --json --time-limit 2 tree
		assert_tally 2 0 0 0 1
		# ASan's own allocator is the first to find no memory, and says so.
		[[ $reason != memory ]] || grep -slZ 'Failed to mmap' "$PROBLEMS".* | xargs -0 rm -f
		assert_matches "$(symdb list --failures)" "bad.so: .*$reason"
		run -1 --separate-stderr faulty "${trap[@]}" symdb add --json tree
		assert_tally 0 0 2 0 1
		assert_equal "$(calls_counted)" 0
		assert_tidy
	done
	assert_add '1 0 2 0 0' --force tree
}
