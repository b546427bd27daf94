#!/usr/bin/env bats
# More objects answer one query than Linux lets a process map.

load ../cli/helpers

COUNT=66000

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int common(int value) { return value + 1; }' >library.c
	gcc -O1 -shared -nostdlib -Wl,--build-id=0x4d41524b4d41524b,-z,noseparate-code,-z,norelro library.c -o library.so
	python3 - "$COUNT" <<-'EOF'
		import io, sys, tarfile
		library = open("library.so", "rb").read()
		with tarfile.open("libraries.tar", "w") as tarball:
		    for number in range(int(sys.argv[1])):
		        member = tarfile.TarInfo(f"lib{number}.so")
		        member.size = len(library)
		        tarball.addfile(member, io.BytesIO(library.replace(b"MARKMARK", number.to_bytes(8, "little"))))
	EOF
	symdb --db db add libraries.tar
}

# assert_all_answer SYMQ_ARGUMENT...
assert_all_answer() {
	symq --db "$BATS_FILE_TMPDIR/db" --json "$@" >answers
	assert_equal "$(jq '[.answers[] | select(.symbol.name == "common" and .section == ".text") | .object.id] | unique | length' answers)" "$COUNT"
}

@test "a name that they all have" { assert_all_answer common; }
@test "an address that they all have" { assert_all_answer "$(address_of "$BATS_FILE_TMPDIR/library.so" common)"; }
@test "a glob that they all match" { assert_all_answer --search 'comm*'; }
