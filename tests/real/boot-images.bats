#!/usr/bin/env bats
# Debian's kernels without their debug packages: from their boot images, and from their dumps alone.

load ../cli/helpers

SETS=(kernel-amd64 kernel-amd64-new kernel-amd64-next kernel-arm64 kernel-arm64-new)

# find_in SET NAME: the one large file of that name.
find_in() {
	find "$("$BATS_TEST_DIRNAME/corpus" get "$1")/root" -type f -name "$2" -size +100k | exactly_one "$2 in $1"
}

@test "each function of System.map has its name from the boot image alone" {
	local set
	for set in "${SETS[@]}"; do
		symdb add --db "$set" "$(find_in "$set" 'vmlinuz*')"
		# kallsyms leaves out the EFI stub's names, and arm64's prefixed labels.
		sed -n '/ _stext$/,/ _etext$/p; / _sinittext$/,/ _einittext$/p' "$(find_in "$set" 'System.map*')" |
			awk '$2 ~ /[tTwW]/ && $3 !~ /^(__efistub_|__(kvm_nvhe|pi)_[$.]|_etext|_einittext|__exittext_begin)/ { print $1, $3 }' | sort -u >wanted
		symq --db "$set" --search '*' --no-demangle | awk '/^0x/ { sub(/\+.*/, "", $2); print substr($1, 3), $2 }' | sort -u >found
		echo "# $set: $(wc -l <wanted) functions" >&3
		(($(wc -l <wanted) > 40000))
		assert_equal "$(comm -23 wanted found | head)" ''
	done
}

@test "the debug package's vmlinux joins the boot image in either order, and loses nothing" {
	local set image vmlinux
	for set in kernel-amd64 kernel-arm64; do
		image=$(find_in "$set" 'vmlinuz*') vmlinux=$(find_in "$set" 'vmlinux*')
		symdb add --db "$set-alone" "$vmlinux"
		cp -r "$set-alone" "$set-forwards" && symdb add --db "$set-forwards" "$image"
		symdb add --db "$set-backwards" "$image" && symdb add --db "$set-backwards" "$vmlinux"
		diff -r "$set"-{forwards,backwards}/objects
		diff -r "$set"-{forwards,alone}/objects
	done
}

@test "with an empty database, a dump's stacks are the console's and /proc/PID/stack's" {
	local dump folder count
	symdb add --exclude '*' .
	for dump in 'kernel-amd64 kdump softdog' 'kernel-amd64-new kdump softdog' 'kernel-arm64 qemu sysrq' \
		'kernel-arm64-new qemu softdog' 'kernel-amd64-next qemu softdog'; do
		# shellcheck disable=SC2086 # three words
		folder=$("$BATS_TEST_DIRNAME/make-dump" $dump)
		count=$(exits 1 symq --report --all --json "$folder/vmcore.elf" | "$BATS_TEST_DIRNAME/compare_vmcore.py" "$folder")
		((count >= 40))
	done
}
