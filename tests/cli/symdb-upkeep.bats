#!/usr/bin/env bats
# verify, remove, prune, merge, rebuild, the SQL views, and the files in ops/.

load helpers
load database

add_two() {
	cp -r "$BATS_FILE_TMPDIR/tree" . && symdb add tree
}

# views DATABASE: all that the views say, less the times.
views() {
	sqlite3 -readonly "$1/catalog.sqlite" 'SELECT id, name, version, has_lines, index_file FROM objects ORDER BY 1;
		SELECT * FROM object_names ORDER BY 1, 2, 3; SELECT * FROM kernel_modules ORDER BY 1, 2;
		SELECT id, path, member, package, version, is_current FROM sources ORDER BY 1, 2, 3;
		SELECT path, member, reason FROM failures ORDER BY 1, 2'
}

setup_file() {
	build_parts && cd "$BATS_FILE_TMPDIR" && make_library tree/a.so a && make_library tree/b.so b &&
		make_split_library runtime debug a && make_kernel_tree runtime one && make_library other/b.so b &&
		make_deb runtime mirror/a.deb a 1 && make_deb debug 'mirror/a dbg.deb' a-dbg 1 && make_deb other mirror/b.deb b 2
}

copy_mirror() {
	cp -r "$BATS_FILE_TMPDIR/mirror" .
}

@test "verify names each index that is flipped, cut, swapped or gone, and add repairs it" {
	local index damage
	add_two
	index=$(index_of a)
	cp -r "$SYMQ_DB" sound
	for damage in "flip_bit $index 300" "flip_bit $index 9" "truncate -s -1 $index" "cp $(index_of b) $index" "rm $index"; do
		$damage
		run -1 symdb verify
		assert_matches "$output" "^$index: .*objects: 2 checked; problems: 1$"
		assert_add '0 1 1 0 0' tree
		assert_same_indexes "$SYMQ_DB" sound
	done
	assert_tidy
}

@test "an index is repaired from all its sources, also when they come one by one" {
	make_split_library runtime debug a
	symdb add runtime debug
	cp -r "$SYMQ_DB" sound
	flip_bit "$(index_of a)" 300
	assert_add '0 1 0 0 0' runtime
	assert_add '0 1 0 0 0' debug
	assert_same_indexes "$SYMQ_DB" sound
}

@test "a flipped bit in any page of the catalog changes no answer silently, and verify finds it" {
	local catalog=$SYMQ_DB/catalog.sqlite offsets offset expected answers status
	make_kernel_tree tree one
	add_two
	cp "$catalog" sound
	expected=$(symq --json outer 'demo_work [demo]' linux_banner)
	RANDOM=1
	# Rows lie at the end of a page. The rest are the header's page size, counters, version and application.
	offsets=(16 27 63 71 95)
	for ((offset = 4096; offset <= $(stat -c %s sound); offset += 4096)); do
		offsets+=($((offset - 1 - RANDOM % 150)))
	done
	for offset in "${offsets[@]}"; do
		cp sound "$catalog"
		flip_bit "$catalog" "$offset"
		status=0
		answers=$(ANNOUNCED_STATUS=2 symq --json outer 'demo_work [demo]' linux_banner 2>&1) || status=$?
		[[ $status$answers == "0$expected" || $status$answers == 2*"$catalog: damaged"*'symdb rebuild'* ]] ||
			fail "offset $offset: status $status" "$answers"
		assert_matches "$offset $(exits 1 symdb verify)" "^$offset $catalog: damaged"
	done
}

@test "a damaged or lost catalog stops writers, who name the way out; rebuild is that way" {
	local catalog=$SYMQ_DB/catalog.sqlite damage
	add_two
	for damage in 'truncate -s 0' 'truncate -s 10000' 'truncate -s -4096' 'cp tree/a.so' rm; do
		$damage "$catalog"
		run -2 --separate-stderr symdb add tree
		assert_stderr "$catalog.*symdb rebuild"
		run -1 symdb verify
		run -0 --separate-stderr symdb rebuild --json
		assert_tally 2 0 0 0 0
		assert_answers .object.name <<<'outer => a.so, b.so'
		assert_tidy
	done
}

@test "a newer catalog is refused, and left as it is" {
	local command
	add_two
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'PRAGMA user_version = 3'
	cp "$SYMQ_DB/catalog.sqlite" newer
	for command in 'symq outer' 'symdb '{'add tree',list,verify,rebuild}; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr $command
		assert_stderr 'catalog.sqlite: catalog format 3 is newer.*upgrade'
	done
	cmp newer "$SYMQ_DB/catalog.sqlite"
}

@test "a catalog that sqlite3 has written to still answers; verify says so, and a writer seals it again" {
	add_two
	sqlite3 "$SYMQ_DB/catalog.sqlite" 'PRAGMA page_size = 1024; VACUUM'
	assert_lines a
	run -1 symdb verify
	assert_matches "$output" 'another program has written to it'
	assert_add '0 0 2 0 0' tree
	assert_tidy
}

@test "verify finds a catalog that is older than the index files" {
	add_two
	cp "$SYMQ_DB/catalog.sqlite" backup
	make_library c.so c
	symdb add c.so
	cp backup "$SYMQ_DB/catalog.sqlite"
	run -1 symdb verify
	assert_matches "$output" "$(id_of c).*not in the catalog.*symdb rebuild"
	symdb rebuild
	assert_lines c
	assert_tidy
}

@test "rebuild of a sound database loses nothing" {
	copy_mirror
	symdb add mirror
	views "$SYMQ_DB" >before
	symdb rebuild
	views "$SYMQ_DB" | diff before -
	faulty FAULT_CALLS=open FAULT_PATH=.deb symdb add mirror
	assert_equal "$(calls_counted)" 0
}

@test "rebuild reports a damaged index, which the next add makes again" {
	add_two
	flip_bit "$(index_of a)" 300
	run -1 --separate-stderr symdb rebuild --json
	assert_tally 1 0 0 0 1
	assert_add '1 0 1 0 0' tree
	assert_tidy
}

@test "remove takes a name, a path or the start of an ID, and add brings the object back" {
	local name id
	add_two
	id=$(id_of a)
	run -0 symdb remove --dry-run a.so
	assert_equal "$output" "$id  a.so"$'\nobjects: 1 would be removed'
	for name in a.so tree/a.so "${id:0:8}"; do
		run -0 symdb remove "$name"
		assert_answers .object.name <<<'outer => b.so'
		assert_tidy
		assert_add '1 0 1 0 0' tree
	done
	run -1 --separate-stderr symdb remove nothing
	assert_stderr 'nothing: no such object'
}

@test "prune goes by when a source was last seen" {
	add_two
	rm tree/a.so
	faulty FAULT_DAYS=20 symdb add tree
	run -0 faulty FAULT_DAYS=29 symdb prune --keep-days 30
	assert_equal "$output" 'objects: 0 removed'
	run -0 faulty FAULT_DAYS=31 symdb prune --keep-days 30 --dry-run
	assert_equal "$output" "$(id_of a)  a.so"$'\nobjects: 1 would be removed'
	assert_lines a
	faulty FAULT_DAYS=31 symdb prune --keep-days 30
	assert_answers .object.name <<<'outer => b.so'
	assert_tidy
}

@test "merged shards equal one run" {
	copy_mirror
	echo junk >mirror/junk.deb
	run -1 symdb --db whole add mirror
	symdb --db first add mirror/a.deb
	run -1 symdb --db second add mirror/{'a dbg',b,junk}.deb
	run -0 --separate-stderr symdb merge --json first second
	assert_tally 4 0 0 0 0
	assert_same_indexes "$SYMQ_DB" whole
	diff <(views "$SYMQ_DB") <(views whole)
	run -0 --separate-stderr symdb merge --json second first "$SYMQ_DB"
	assert_tally 0 0 4 0 0
	rm -r first second
	run -1 faulty FAULT_CALLS=open FAULT_PATH=.deb symdb add mirror
	assert_equal "$(calls_counted)" 0
	assert_tidy
}

@test "merge takes in no damaged index, and mends one of its own" {
	add_two
	cp -r "$SYMQ_DB" sound
	flip_bit "$(index_of a)" 300
	run -1 --separate-stderr symdb --db new merge --json "$SYMQ_DB" absent
	assert_tally 1 0 0 0 2
	assert_add '1 0 1 0 0' --db new tree
	run -0 --separate-stderr symdb merge --json sound
	assert_tally 0 1 1 0 0
	assert_tidy
}

@test "the views have the columns that docs/catalog.md lists" {
	local view columns count=0
	add_two
	while read -r view columns; do
		assert_equal "$(sql "SELECT group_concat(name, ', ') FROM pragma_table_info('$view')")" "$columns"
		count=$((count + 1))
	done < <(tr -d '`' <"$REPO/docs/catalog.md" | sed -n '/^| View /,/^$/s/^| \([a-z_]*\) |.*| \(.*\) |$/\1 \2/p')
	assert_equal "$(sql "SELECT count(*) FROM sqlite_schema WHERE type = 'view'")" $count
}

@test "the views say what was indexed, and from where" {
	copy_mirror
	symdb add mirror
	assert_equal "$(sql "SELECT package, version FROM sources WHERE id = '$(id_of a)' ORDER BY 1")" $'a|1\na-dbg|1'
	assert_equal "$(sql 'SELECT name, kind, has_lines, names_only, build_id = id FROM objects ORDER BY 1')" \
		$'b.so|binary|1|0|1\ndemo|module|1|0|1\nliba.so|binary|1|0|1\nvmlinux|kernel|0|0|1'
	assert_equal "$(sql 'SELECT * FROM kernel_modules')" "$(id_of one-kernel)|$(id_of one-module)|demo|1"
	assert_equal "$(sql 'SELECT number, finished >= started, added, failed FROM runs')" '1|1|4|0'
}

@test "symdb-backfill gives what one run gives" {
	copy_mirror
	symdb --db whole add mirror
	HOME=$PWD "$REPO/ops/symdb-backfill" --hosts 2/: --batch 1 --db "$SYMQ_DB" mirror
	assert_same_indexes "$SYMQ_DB" whole
	diff <(views "$SYMQ_DB") <(views whole)
}

@test "symdb-backfill keeps the rest of a batch that has a bad package" {
	copy_mirror
	echo junk >mirror/junk.deb
	HOME=$PWD run -1 "$REPO/ops/symdb-backfill" mirror
	assert_matches "$output" 'junk.deb: damaged'
	assert_lines a
	run -2 "$REPO/ops/symdb-backfill" absent
}

@test "the service's command indexes the paths of its settings file" {
	local command
	add_two
	command=$(sed -n 's,^ExecStart=/usr/bin/,,; s,/var/lib/symq add,served add,p' "$REPO/ops/symdb.service")
	sed 's,^SYMDB_PATHS=.*,SYMDB_PATHS="tree/a.so tree/b.so",' "$REPO/ops/symq.default" >settings
	sh -c ". ./settings && $command"
	assert_same_indexes "$SYMQ_DB" served
}
