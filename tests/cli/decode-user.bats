#!/usr/bin/env bats
# Crashes and backtraces of user space.

load helpers
load decode

BASE=0x7f3d015c0000

# In each library, the code is mapped from link address 0x1000, and `parse` is at 0x1010 in the first.
setup_file() {
	local library=(-shared -fPIC '-Wl,-soname,libdemo.so.1,-z,separate-code' "$DECODE/library.c")
	cd "$BATS_FILE_TMPDIR" || return
	mkdir right longer moved
	decode_cc x86_64 "${library[@]}" -o right/libdemo.so.1.2
	decode_cc x86_64 "${library[@]}" -DPAGES -o longer/libdemo.so.1.2
	decode_cc x86_64 "${library[@]}" -DGROWN -o moved/libdemo.so.1.2
	decode_cc x86_64 "$DECODE/library.c" -Wl,--entry=first -o right/program
	assert_equal "$(address_of right/libdemo.so.1.2 parse)" 0x1010
	assert_equal "$(address_of right/program parse)" 0x401010
}

setup() {
	isolate
	ID=$(build_id_of "$BATS_FILE_TMPDIR/right/libdemo.so.1.2")
}

add() {
	symdb add "${@/#/$BATS_FILE_TMPDIR/}"
}

AT_PC='pc parse+0x8 @parse_after'
AT_CALL='return parse+0x8 @parse_call'
SEGFAULT='a b[95]: segfault at 0 ip 00007f3d015c1018 sp 00007ffd49a69078 error 4 in libdemo.so.1.2'

@test "segfault and trap lines count from the executable mapping" {
	add right
	assert_decodes <<-EOF
		[    6.121225] ${SEGFAULT}[7f3d015c1000+1000] likely on CPU 1 (core 1, socket 0) => $AT_PC
		traps: x[99] general protection fault ip:7f3d015c1018 sp:7ffd0a2012d8 error:0 in libdemo.so.1[7f3d015c1000+1000] => $AT_PC
		x[7]: segfault at 0 ip 0000000000401018 sp 00007ffd49a69078 error 4 in program[401000+1000] => $AT_PC
		x[7]: segfault (11) at 0 nip 401018 lr 401000 code 1 in program[401000+1000] => $AT_PC
		${SEGFAULT}[1018,7f3d015c1000+1000] => $AT_PC
		${SEGFAULT}[7f3d015c2000+1000] => pc none
		x[7]: segfault at 0 ip 0000000000000000 sp 00007ffd49a69078 error 14
	EOF
}

@test "a debug file alone places a segfault of either form" {
	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/right/libdemo.so.1.2" libdemo.so.1.2
	symdb add libdemo.so.1.2
	assert_decodes <<-EOF
		${SEGFAULT}[7f3d015c1000+1000] => $AT_PC
		${SEGFAULT}[1018,7f3d015c1000+1000] => $AT_PC
	EOF
}

@test "the mapping's length rules builds out, and those that are left are listed" {
	add longer
	assert_decodes <<<"${SEGFAULT}[7f3d015c1000+1000] => pc mismatch"
	assert_said_once 'libdemo.so.1.2 is not indexed in the build that ran'
	add right
	assert_decodes <<<"${SEGFAULT}[7f3d015c1000+1000] => $AT_PC"
	add moved
	assert_decodes <<<"${SEGFAULT}[7f3d015c1000+1000] => pc first+0x18 @?, parse+0x8 @parse_after"
	run -0 symq --decode <<<"${SEGFAULT}[7f3d015c1000+1000]"
	assert_matches "$output" "ambiguous: 2 candidates.*${ID:0:12}"
}

@test "glibc's backtrace has return addresses, by symbol or by link address" {
	add right
	assert_decodes <<-EOF
		/usr/lib/libdemo.so.1(parse+0x8) [$(hex "$BASE + 0x1018")] => $AT_CALL
		/usr/lib/libdemo.so.1(+0x1018)[$(hex "$BASE + 0x1018")] => $AT_CALL
		Jul 14 09:12:01 host program[7]: ./program[0x401018] => $AT_CALL
		./program() [0x401018] => $AT_CALL
	EOF
}

@test "a symbol's place in its page rules out a build of the same name" {
	add right moved
	run -0 symq --decode --json <<<"libdemo.so.1(parse+0x8) [$(hex "$BASE + 0x1018")]"
	assert_json '.answers[].object.id' "$ID"
}

@test "sanitizer and Android frames are already moved back, and their build ID picks the file" {
	add right moved
	assert_decodes <<-EOF
		    #1 0x7f3d015c1018  (/tmp/renamed.so+0x1018) (BuildId: $ID) => $AT_PC
		    #2 0x7f3d015c1018 in parse (/usr/lib/libdemo.so.1+0x1018) (BuildId: $ID) => $AT_PC
		    #3 0x401019  (/usr/bin/program+0x401019) => pc parse+0x9 @parse_after
		    #4 0x401018 in parse /src/library.c:18:2
		07-14 09:12:01.123  77  77 F DEBUG   :       #01 pc 0000000000001018  /system/lib64/libdemo.so.1 (parse+8) (BuildId: $ID) => $AT_PC
	EOF
}

@test "systemd-coredump counts from the lowest load address, and has return addresses after #0" {
	add right moved
	assert_decodes <<-EOF
		Process 7 (program) of user 0 dumped core.
		                Module libdemo.so.1 with build-id $ID
		                Stack trace of thread 7:
		                #0  0x00007f3d015c1018 parse (libdemo.so.1 + 0x1018) => $AT_PC
		                #1  0x00007f3d015c1018 n/a (libdemo.so.1 + 0x1018) => $AT_CALL
		                #2  0x0000000000401018 n/a (program + 0x1018) => $AT_CALL
		Process 8 (program) of user 0 dumped core.
		                #0  0x00007f3d015c1018 n/a (libdemo.so.1 + 0x1018) => pc first+0x18 @?, parse+0x8 @parse_after
	EOF
}

@test "another build ID is a mismatch, and a file that is not indexed is named once" {
	add moved
	assert_decodes <<<"#1 0x7f3d015c1018  (/usr/lib/libdemo.so.1+0x1018) (BuildId: $ID) => pc mismatch"
	assert_said_once "with build ID $ID is not indexed"
	assert_decodes <<-EOF
		./program[0x401018] => return none
		./program[0x401008] => return none
	EOF
	assert_said_once 'program is not indexed'
}
