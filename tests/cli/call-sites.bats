#!/usr/bin/env bats
# Call sites and code hashes, as the index stores them.

load helpers

# has_all_calls ARCH FILE: also checks that the sites are few, which marking every byte would not be.
has_all_calls() {
	local calls sites
	symdb index "$2" calls.symq
	run -0 "$BATS_TEST_DIRNAME/compare_calls.py" "$(binutils_prefix "$1")-objdump" "$2" calls.symq returns_
	read -r calls _ _ _ sites _ <<<"$output"
	((calls >= 4 && sites <= calls * 3 / 2 + 2)) || fail "$1 $2: $output"
}

# block_of FILE ADDRESS: a query for the 16 bytes of .text there.
block_of() {
	local offset=$(($2 - $(section_address "$1" .text) + $(section_offset "$1" .text)))
	echo "$2=$(od --address-radix=n --format=x1 --skip-bytes="$offset" --read-bytes=16 "$1" | tr -d ' ')"
}

@test "every form of call is a call site" {
	local arch
	for arch in "${ARCHES[@]}"; do
		cross_cc "$arch" -Wl,--entry=0 "$RULES/calls.S" -o program
		has_all_calls "$arch" program
	done
}

@test "so are a module's unrelocated calls, and those that a kernel patches in" {
	local arch
	for arch in x86_64 i386 aarch64 ppc64le s390x riscv64; do
		cross_cc "$arch" -c -DKERNEL -DALTERNATIVE_FLAGS_SIZE=2 "$RULES/calls.S" -o calls.ko
		has_all_calls "$arch" calls.ko
	done
	cross_cc x86_64 -Wl,--entry=0 -DKERNEL -DALTERNATIVE_FLAGS_SIZE=4 "$RULES/calls.S" -o vmlinux
	has_all_calls x86_64 vmlinux
}

@test "code hashes tell a block from its neighbour, and outlast the debug file's coming" {
	local block
	build_chain x86_64 full.so
	split_debug x86_64 full.so lib/libchain.so symbols/libchain.debug
	block=$(block_of full.so "$(section_address full.so .text)")
	symdb add lib
	symdb add symbols
	run -0 "$BATS_TEST_DIRNAME/read_index.py" "$(symdb list --json | jq -r .index)" "$block" \
		"$(section_address full.so .text 16)=${block#*=}" "0x0=${block#*=}"
	assert_equal "$output" $'fits\ndiffers\nunknown'
}

@test "code that the loader or the kernel changes has no hashes" {
	local file
	cross_cc i386 -shared -Wl,-z,notext "$RULES/calls.S" -o relocated
	assert_readelf relocated --dynamic TEXTREL
	cross_cc x86_64 -Wl,--entry=0 -DKERNEL -DALTERNATIVE_FLAGS_SIZE=2 "$RULES/calls.S" -o patched
	for file in relocated patched; do
		symdb index "$file" code.symq
		run -0 "$BATS_TEST_DIRNAME/read_index.py" code.symq \
			"$(block_of "$file" "$(hex "$(section_address "$file" .text 15) & ~15")")"
		assert_equal "$output" unknown
	done
}
