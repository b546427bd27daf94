# Types against drgn, pahole, gdb and rustc. docs/accuracy.md gives the method and the results.

load ../cli/helpers

TYPES=$FIXTURES/types

# types_match ORACLE SET GLOB: the largest of the set's debug files that match.
types_match() {
	local root file
	root=$("$BATS_TEST_DIRNAME/corpus" get "$2")/root
	file=$(find "$root/usr/lib/debug" -type f -name "$3" -printf '%s %p\n' | sort -n | sed -n '$s/^[0-9]* //p')
	symdb add "$file"
	run -0 "$BATS_TEST_DIRNAME/compare_types.py" "$1" "$file" || fail "$output" || return
	printf '#   %s\n' "${lines[@]}" >&3
}

@test "amd64 6.1: every named structure" { types_match drgn kernel-amd64 'vmlinux-*'; }
@test "arm64 6.1: every named structure" { types_match drgn kernel-arm64 'vmlinux-*'; }
@test "amd64 6.12: every named structure" { types_match drgn kernel-amd64-new 'vmlinux-*'; }
@test "arm64 6.12: every named structure" { types_match drgn kernel-arm64-new 'vmlinux-*'; }
@test "s390x libc: every named structure" { types_match drgn libc-s390x '*.debug'; }
@test "libceph-common: classes" { types_match gdb rados-amd64 '*.debug'; }

@test "a kernel's BTF gives the layouts that its DWARF has" {
	local kernel
	kernel=$(echo "$("$BATS_TEST_DIRNAME/corpus" get kernel-amd64)"/root/usr/lib/debug/boot/vmlinux-*)
	objcopy --strip-debug "$kernel" vmlinux
	symdb add vmlinux
	run -0 "$BATS_TEST_DIRNAME/compare_types.py" drgn "$kernel" || fail "$output"
}

@test "Rust's structures and enums" {
	rustc -g -C prefer-dynamic "$TYPES/orders.rs" -o orders
	LD_LIBRARY_PATH=$(rustc --print target-libdir) ./orders >measured
	run -0 symq -e ./orders --json --type orders::Order
	assert_json '.answers[] | .size, (.members[] | "\(.name) \(.offset)")' "$(<measured)"
	run -0 symq -e ./orders --type orders::Payment
	assert_matches "$output" 'u64  \(discriminant\).*Nothing  \(variant 0\).*Card \{  \(variant 1\).* 8 +8 +u64 number'
	run -0 symq -e ./orders --json --type orders::Payment+{2,8}
	assert_json '.answers[] | [., .other_members[]?] | map(.member) | join(" ")' $'(discriminant)\nCard.number'
}
