#!/usr/bin/env bats
# LLVM's compact relocations. The reference is the same module with the usual ones.

load helpers

# build_module TRIPLE OUTPUT [OPTION]...
build_module() {
	clang-19 "--target=$1-linux-gnu" -g -O2 -fasynchronous-unwind-tables -c "$RULES/module.c" -o "${@:2}"
}

@test "a module with CREL relocations answers as it does with RELA" {
	local arch form
	for arch in x86_64 i386 s390x riscv64; do
		build_module "$arch" rela.ko
		build_module "$arch" crel.ko -Wa,--crel,--allow-experimental-crel
		assert_readelf crel.ko --sections '\.crel\.debug_info'
		for form in rela crel; do
			symdb add --db "$arch-$form" "$form.ko"
			symq --db "$arch-$form" --json demo_init+0 demo_work+0 | jq -c '.answers[].frames' >"$form"
		done
		diff rela crel
		assert_answers '.frames[-1] | "\(.function) \(.file)"' --db "$arch-crel" <<<"demo_init+0x0 => demo_init $RULES/module.c"
	done
}

@test "CREL relocations that end early are reported" {
	local offset
	build_module x86_64 demo.ko -Wa,--crel,--allow-experimental-crel
	offset=$(llvm-readelf-19 --sections demo.ko | grep -Po '\.crel\.debug_line +CREL +\w+ \K\w+')
	# The header of a million entries, which have no changes.
	poke demo.ko "0x$offset" '\x84\x80\x80\x04'
	run -1 --separate-stderr symdb add demo.ko
	assert_stderr 'relocation'
}
