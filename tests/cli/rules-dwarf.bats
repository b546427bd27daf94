#!/usr/bin/env bats
# One inline chain, through every way of writing DWARF; and DWARF that is dead or cannot be read.

load helpers

# host_chain COMPILER [OPTION]...: builds lib.so for this machine.
host_chain() {
	"$@" -g -O2 -fPIC -c "$RULES/chain.c" -o chain.o
	"$@" -shared -nostdlib -Wl,--build-id chain.o -o lib.so
}

check_chain() {
	symdb add lib.so
	assert_chain "$(address_of lib.so probe)" -e lib.so
}

# check_unreadable FILE REGEX: the file's DWARF cannot be read. The reason is reported and recorded.
check_unreadable() {
	run -1 --separate-stderr symdb add "$1"
	assert_stderr "$2"
	run -0 symdb list --failures
	assert_matches "$output" "$2"
}

@test "an inline chain on every architecture" {
	local arch
	for arch in "${ARCHES[@]}"; do
		build_chain "$arch" "$arch.so"
		symdb add "$arch.so"
		assert_chain "$(address_of "$arch.so" probe)" -e "$arch.so"
	done
}

@test "gcc, DWARF 4" {
	host_chain gcc -gdwarf-4
	check_chain
}

@test "gcc, DWARF 5" {
	host_chain gcc -gdwarf-5
	check_chain
}

@test "clang, DWARF 4" {
	host_chain clang -gdwarf-4 -gdwarf-aranges
	check_chain
}

@test "clang, DWARF 5" {
	host_chain clang -gdwarf-5 -gdwarf-aranges
	check_chain
}

@test "DWARF 2 and 3, 64-bit DWARF, and clang's three ways to share an address" {
	local build words
	for build in 'gcc -gdwarf-2' 'clang -gdwarf-3' 'gcc -gdwarf64' 'clang -gdwarf-4 -gdwarf64' \
		'clang -mllvm -minimize-addr-in-v5='{Ranges,Form,Expressions}; do
		read -ra words <<<"$build"
		rm -rf "$SYMQ_DB"
		host_chain "${words[@]}"
		check_chain
	done
}

@test "no .debug_aranges" {
	host_chain gcc
	objcopy --remove-section=.debug_aranges lib.so
	refute_matches "$(readelf --sections --wide lib.so)" aranges
	check_chain
}

# lto_chain COMPILER [OPTION]...
lto_chain() {
	"$@" -flto -DTWO_UNITS -g -O2 -shared -fPIC -nostdlib "$RULES/chain.c" "$RULES/chain-inner.c" -o lib.so
	assert_readelf lib.so --debug-dump=abbrev 'DW_AT_abstract_origin +DW_FORM_ref_addr'
}

@test "gcc LTO, with origins in another unit" {
	lto_chain gcc
	check_chain
}

@test "clang LTO, with origins in another unit" {
	lto_chain clang --ld-path=ld.lld
	check_chain
}

# compressed_chain METHOD
compressed_chain() {
	host_chain gcc
	objcopy "--compress-debug-sections=$1" lib.so
}

@test "zlib sections" {
	compressed_chain zlib-gabi
	assert_readelf lib.so --section-details ZLIB
	check_chain
}

@test ".zdebug sections" {
	compressed_chain zlib-gnu
	assert_readelf lib.so --sections '\.zdebug_info'
	check_chain
}

@test "zstd sections" {
	compressed_chain zstd
	assert_readelf lib.so --section-details ZSTD
	check_chain
}

# dwz_chain [OPTION]...: moves what lib.so shares with a copy of itself to common.dwz.
dwz_chain() {
	host_chain gcc "$@"
	cp lib.so other.so
	dwz --multifile common.dwz --relative lib.so other.so
	assert_readelf lib.so --debug-dump=abbrev 'DW_AT_abstract_origin +DW_FORM_GNU_ref_alt'
}

@test "dwz" {
	dwz_chain
	check_chain
}

@test "a dwz file is no object" {
	dwz_chain
	mkdir tree
	mv lib.so common.dwz tree
	run -0 --separate-stderr symdb add --json tree
	assert_json '[.added, .failed]' '[1,0]'
	assert_chain "$(address_of tree/lib.so probe)"
}

# dwo_chain COMPILER [OPTION]...
dwo_chain() {
	host_chain "$@" -gsplit-dwarf
	assert_readelf chain.dwo --sections '\.debug_info\.dwo'
}

@test ".dwo: gcc, DWARF 4" {
	dwo_chain gcc -gdwarf-4
	check_chain
}

@test ".dwo: gcc, DWARF 5" {
	dwo_chain gcc -gdwarf-5
	check_chain
}

@test ".dwo: clang, DWARF 5" {
	dwo_chain clang -gdwarf-5
	check_chain
}

assert_symbols_kept() {
	assert_answers place -e lib.so <<<"$(address_of lib.so internal 1) => internal+0x1"
}

@test "a missing dwz file is reported, and tried again on the next add" {
	dwz_chain
	mv common.dwz away
	check_unreadable lib.so 'common\.dwz'
	assert_symbols_kept
	mv away common.dwz
	check_chain
}

@test "a dwz file from another build is refused" {
	dwz_chain -Dleaf=wrong
	mv common.dwz another-build
	dwz_chain
	mv another-build common.dwz
	check_unreadable lib.so 'common\.dwz'
	assert_symbols_kept
	assert_answers '[.frames[].function] | index("wrong")' -e lib.so <<<"$(address_of lib.so probe) => null"
}

@test "a missing .dwo file is reported, and tried again on the next add" {
	dwo_chain gcc
	mv chain.dwo away
	check_unreadable lib.so 'chain\.dwo'
	assert_symbols_kept
	mv away chain.dwo
	check_chain
}

@test "an unknown relocation in a module's DWARF is reported, and its symbols are kept" {
	cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o demo.ko
	poke demo.ko "$(section_offset demo.ko .rela.debug_info 8)" '\xee'
	assert_readelf demo.ko --relocs 'unrecognized: ee'
	check_unreadable demo.ko '[Rr]elocation'
	assert_answers place -e demo <<<".init.text+0x1 => demo_init+0x1"
}

@test "the relocations that --emit-relocs leaves in a kernel are not applied again" {
	local arch
	# Applying them twice does most harm where the addend is in place (i386, ARM) or added (RISC-V).
	for arch in x86_64 i386 arm s390x riscv64; do
		cross_cc "$arch" -g -O2 -Wl,--emit-relocs,--entry=outer,--defsym=imported=outer \
			"$RULES/chain.c" "$RULES/banner.S" -o vmlinux
		assert_readelf vmlinux --sections '\.rela?\.debug_info'
		symdb add --db "$arch" vmlinux
		assert_chain "$(address_of vmlinux probe)" --db "$arch"
	done
}

# check_dead_code CC_OPTION...: no byte of the live code has a frame from the removed function.
check_dead_code() {
	local text
	cross_cc x86_64 -g -O2 -shared -fPIC -ffunction-sections -Wl,--gc-sections "$@" "$RULES/dead.c" -o lib.so
	refute_matches "$(readelf --syms lib.so)" ' dead'$'\n'
	check_chain
	text=$(section_address lib.so .text)
	seq "$((text))" "$((text + 0x200))" | xargs printf '0x%x\n' >addresses
	exits 1 symq --json -e lib.so <addresses >answers 2>/dev/null
	run -0 jq --slurp '[.[].answers[].frames[]]' answers
	assert_json 'map(.function) | unique' '["internal","leaf","middle","outer"]'
	assert_json 'map(select(.file // "" | endswith("dead.c")))' '[]'
}

@test "--gc-sections leftovers at 0 are dropped: GNU ld" {
	check_dead_code
}

@test "--gc-sections leftovers at 0 are dropped: lld, DWARF 4" {
	check_dead_code --ld-path=ld.lld -gdwarf-4
}

@test "--gc-sections leftovers at -1 are dropped" {
	check_dead_code --ld-path=ld.lld '-Wl,-z,dead-reloc-in-nonalloc=.debug_*=0xffffffffffffffff'
}

@test "--gc-sections leftovers at 0 are dropped where .text starts at 0 but no function does" {
	check_dead_code -T "$RULES/padded.ld"
	assert_equal "$(section_address lib.so .text)" 0x0
}
