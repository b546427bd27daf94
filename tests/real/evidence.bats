#!/usr/bin/env bats
# One security update of libc against the next: the wrong build is said, and the right one is never refused.

load ../cli/helpers

setup_file() {
	local set root library id
	cd "$BATS_FILE_TMPDIR" || return
	for set in libc-amd64-old libc-amd64; do
		root=$("$BATS_TEST_DIRNAME/corpus" get "$set")/root
		library=$(find "$root" -type f -name libc.so.6)
		id=$(build_id_of "$library")
		mkdir "$set"
		eu-unstrip "$library" "$root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" -o "$set/libc.so.6"
		symdb --db "$set.db" add "$set/libc.so.6"
		symdb --db both.db merge "$set.db"
	done
}

# judge SET_THAT_RAN OTHER_SET
judge() {
	cd "$BATS_FILE_TMPDIR" || return
	run -0 python3 "$BATS_TEST_DIRNAME/evidence.py" "$1/libc.so.6" "$2/libc.so.6" "$1.db" "$2.db" both.db
	printf '#   %s\n' "${lines[@]}" >&3
}

@test "crashes of the older libc" { judge libc-amd64-old libc-amd64; }
@test "crashes of the newer libc" { judge libc-amd64 libc-amd64-old; }

@test "no name that addr2line, LLVM or the nearest export gives a place in libc refuses it" {
	cd "$BATS_FILE_TMPDIR" || return
	python3 "$BATS_TEST_DIRNAME/name_claims.py" libc-amd64/libc.so.6 libc-amd64.db >&3
}

@test "nor does one in a C++ library" {
	local root library id
	root=$("$BATS_TEST_DIRNAME/corpus" get rados-amd64)/root
	library=$(find "$root" -type f -name 'librados.so.*')
	id=$(build_id_of "$library")
	eu-unstrip "$library" "$root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" -o librados.so.2
	symdb add librados.so.2
	python3 "$BATS_TEST_DIRNAME/name_claims.py" librados.so.2 "$SYMQ_DB" >&3
}
