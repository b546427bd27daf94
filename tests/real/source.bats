#!/usr/bin/env bats
# From source to code in a real kernel and C library.

load ../cli/helpers

# runs_match ADDRESS_COUNT FILE
runs_match() {
	run -0 python3 "$BATS_TEST_DIRNAME/compare_runs.py" --addresses "$@" || fail "$output" || return
	printf '#   %s\n' "${lines[@]}" >&3
}

@test "vmlinux: LLVM's line of an address leads back to it, and LLVM confirms the runs" {
	local vmlinux=("$("$BATS_TEST_DIRNAME/corpus" get kernel-amd64)"/root/usr/lib/debug/boot/vmlinux-*)
	symdb add "${vmlinux[0]}"
	runs_match 1000 "${vmlinux[0]}"
	# proc_reg_write() calls it twice, and nothing else does.
	assert_answers '"\(.frames[-2].function) in \(.symbol.name)"' \
		<<<'pde_write => pde_write in proc_reg_write, pde_write in proc_reg_write'
}

@test "libc: the same" {
	local root id
	root=$("$BATS_TEST_DIRNAME/corpus" get libc-amd64)/root
	id=$(build_id_of "$root/lib/x86_64-linux-gnu/libc.so.6")
	symdb add "$root/lib/x86_64-linux-gnu/libc.so.6"
	runs_match 3000 "$root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
}

@test "libceph-common: what --search prints of C++ leads back to its symbol" {
	local library=("$("$BATS_TEST_DIRNAME/corpus" get rados-amd64)"/root/usr/lib/*/ceph/libceph-common.so.2)
	symdb add "${library[0]}"
	symq --search '_Z*' | sed -n 1~10p >found
	(($(wc -l <found) > 500))
	awk -F '  ' '{ print $2 }' found | symq --json | jq --raw-output '[.answers[].address] | join(" ")' >answered
	awk '{ print $1 }' found | paste - answered | awk '{ for (i = 2; i <= NF; i++) if ($i == $1) next; print }' >lost
	assert_equal "$(<lost)" ''
}
