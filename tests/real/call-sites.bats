# No right build may be refused: each call that objdump finds in real code must be a call site.

load ../cli/helpers

MODULE_STEP=100

# has_all_calls ARCH FILE [FILE_FOR_OBJDUMP]
has_all_calls() {
	symdb index "$2" calls.symq
	run -0 python3 "$REPO/tests/cli/compare_calls.py" "$(binutils_prefix "$1")-objdump" "${3:-$2}" calls.symq
	echo "#   ${2##*/}: $output" >&3
}

# objdump needs the debug file's mapping symbols to tell Thumb from ARM and from data.
check_libc() {
	local root library id
	root=$("$BATS_TEST_DIRNAME/corpus" get "libc-$1")/root
	library=$(find "$root" -type f -name libc.so.6)
	id=$(build_id_of "$library")
	eu-unstrip "$library" "$root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" -o unstripped
	has_all_calls "$2" "$library" unstripped
}

check_kernel() {
	local root module
	root=$("$BATS_TEST_DIRNAME/corpus" get "kernel-$1")/root/usr/lib/debug
	has_all_calls "$2" "$root"/boot/vmlinux-*
	while read -r module; do
		has_all_calls "$2" "$module" 3>/dev/null
	done < <(find "$root" -name '*.ko' -size +1M | LC_ALL=C sort | sed -n "1~${MODULE_STEP}p")
}

@test "amd64 libc" { check_libc amd64 x86_64; }
@test "arm64 libc" { check_libc arm64 aarch64; }
@test "armhf libc" { check_libc armhf arm; }
@test "ppc64el libc" { check_libc ppc64el ppc64le; }
@test "s390x libc" { check_libc s390x s390x; }

@test "riscv64 libc" {
	has_all_calls riscv64 "$(find "$("$BATS_TEST_DIRNAME/corpus" get cross-riscv64)/root" -name libc.so.6)"
}

@test "amd64 vmlinux and modules" { check_kernel amd64 x86_64; }
@test "arm64 vmlinux and modules" { check_kernel arm64 aarch64; }
@test "armhf vmlinux and modules" { check_kernel armhf arm; }
@test "ppc64el vmlinux and modules" { check_kernel ppc64el ppc64le; }
@test "s390x vmlinux and modules" { check_kernel s390x s390x; }
