#!/usr/bin/env bats
# Names: duplicates, versions, PLT stubs, compiler clones, demangling, and where symbols come from.

load helpers

# Three functions named twin, at 0x0, 0x50 and 0x100, in something that passes for a kernel.
add_twins() {
	cross_cc x86_64 -c -DSIZE=0x10 -DROOM=0x40 "$RULES/twin.S" -o a.o
	cross_cc x86_64 -c -DSIZE=0x20 -DROOM=0xa0 "$RULES/twin.S" -o b.o
	cross_cc x86_64 -c -DSIZE=0x20 -DROOM=0x30 "$RULES/twin.S" -o c.o
	flat_link x86_64 a.o b.o c.o "$RULES/banner.S" -o vmlinux
	symdb add vmlinux
}

@test "static functions of one name all answer, and either kind of size picks among them" {
	add_twins
	assert_answers 'select(.status == "found") | .address' -e vmlinux <<-EOF
		twin => 0x0, 0x100, 0x50
		twin+0x4/0x10 => 0x4
		twin+0x4/0x20 => 0x104, 0x54
		twin+0x4/0x40 => 0x4
		twin+0x4/0xa0 => 0x54
	EOF
	assert_answers .status -e vmlinux <<<"twin+0x4/0x10 => found"
}

@test "a size that fits none of the candidates is a mismatch" {
	add_twins
	run -1 --separate-stderr symq --json -e vmlinux twin+0x4/0x18
	assert_json '[.answers[].status] | unique' '["mismatch"]'
}

@test "a mismatch has no frames" {
	build_chain x86_64 lib.so
	symdb add lib.so
	assert_answers '"\(.status) \(.frames | length > 0)"' -e lib.so <<-EOF
		outer+0x1/$(size_of lib.so outer) => found true
		outer+0x1/0x999 => mismatch false
	EOF
}

@test "functions folded by the linker are aliases" {
	cross_cc x86_64 --ld-path=ld.lld -g -O2 -shared -ffunction-sections -Wl,--icf=all,-Bsymbolic \
		"$RULES/folded.c" -o lib.so
	assert_equal "$(address_of lib.so triple)" "$(address_of lib.so thrice)"
	symdb add lib.so
	assert_answers '"\(place) \(.symbol.aliases)"' -e lib.so <<-EOF
		$(address_of lib.so triple 1) => thrice+0x1 ["triple"]
	EOF
}

@test "a versioned symbol has its plain name, and is found with or without the version" {
	local old new file
	cross_cc x86_64 -shared -Wl,--version-script="$RULES/versions.map" "$RULES/versions.S" -o full.so
	binutil x86_64 strip full.so -o stripped.so
	old=$(address_of full.so old_memcpy) new=$(address_of full.so new_memcpy)
	for file in full.so stripped.so; do
		symdb add --db "db-$file" "$file"
		assert_answers '"\(.address) \(place)"' --db "db-$file" -e "$file" <<-EOF
			$old => $old memcpy+0x0
			$new => $new memcpy+0x0
			memcpy@GLIBC_2.2.5 => $old memcpy+0x0
			memcpy@@GLIBC_2.14 => $new memcpy+0x0
			memcpy => $old memcpy+0x0, $new memcpy+0x0
			memcpy@GLIBC_9.9 => none
		EOF
	done
}

# check_plt ARCH [CC_OPTION]...: every stub that objdump names has that name.
check_plt() {
	local name stub rows="" listing
	cross_cc "$@" -shared -fPIC "$RULES/plt.c" -o lib.so
	listing=$(binutil "$1" objdump -d lib.so)
	for name in first second address_taken; do
		stub=0x$(sed -n "s/ <$name@plt>:\$//p" <<<"$listing" | exactly_one "stub for $name")
		rows+="$(hex "$stub") => $name@plt+0x0"$'\n'"$(hex "$stub + 4") => $name@plt+0x4"$'\n'
	done
	symdb add lib.so
	assert_answers place -e lib.so <<-EOF
		$rows$(section_address lib.so .plt) => gap
		$(section_address lib.so .plt 15) => gap
		$(address_of lib.so _init) => _init+0x0
	EOF
}

@test "PLT stubs are named and the header is not _init: x86-64 .plt and .plt.got" {
	check_plt x86_64
	assert_readelf lib.so --sections '\.plt\.got'
}

@test "PLT stubs: x86-64 .plt.sec" {
	check_plt x86_64 -Wl,-z,ibtplt
	assert_readelf lib.so --sections '\.plt\.sec'
}

@test "PLT stubs: x86-64 linked by lld" {
	check_plt x86_64 --ld-path=ld.lld
}

@test "PLT stubs: AArch64" {
	check_plt aarch64
}

@test "PLT stubs: AArch64 with pointer authentication, whose stubs are longer" {
	check_plt aarch64 -Wl,-z,pac-plt
}

@test "a compiler's clone keeps its name and offset, and its outermost frame is the function" {
	gcc -g -O2 -freorder-blocks-and-partition -shared -fPIC -nostdlib "$RULES/clones.c" -o lib.so
	symdb add lib.so
	assert_answers '"\(place) \(.frames[-1].function)"' -e lib.so <<-EOF
		$(address_of lib.so with_cold.cold 1) => with_cold.cold+0x1 with_cold
		$(address_of lib.so with_part.part.0 1) => with_part.part.0+0x1 with_part
		$(address_of lib.so with_isra.isra.0 1) => with_isra.isra.0+0x1 with_isra
		with_cold.cold+0x1 => with_cold.cold+0x1 with_cold
	EOF
}

@test "with .dynsym alone, exported functions are named and static ones are gaps" {
	build_chain x86_64 full.so
	binutil x86_64 strip full.so -o lib.so
	symdb add lib.so
	assert_answers '"\(place) \(chain)"' -e lib.so <<-EOF
		$(address_of full.so outer 1) => outer+0x1 no frames
		$(address_of full.so internal 1) => gap no frames
	EOF
	assert_answers '.note | length > 0' -e lib.so <<<"outer => true"
}

@test "MiniDebugInfo is merged with .dynsym" {
	build_chain x86_64 full.so
	binutil x86_64 objcopy --only-keep-debug full.so debug
	binutil x86_64 objcopy --strip-all --keep-symbol=internal debug mini
	xz mini
	binutil x86_64 objcopy --strip-all --add-section .gnu_debugdata=mini.xz full.so lib.so
	symdb add lib.so
	assert_answers place -e lib.so <<-EOF
		$(address_of full.so outer 1) => outer+0x1
		$(address_of full.so internal 1) => internal+0x1
	EOF
}

@test "without section headers, .dynsym is found through PT_DYNAMIC" {
	local arch style file
	# s390x is big-endian, and its SysV hash table has 8-byte entries.
	for arch in x86_64 i386 s390x; do
		for style in gnu sysv; do
			file=$arch-$style.so
			build_chain "$arch" full.so "-Wl,--hash-style=$style"
			eu-strip --strip-sections full.so -o "$file"
			assert_readelf "$file" --sections 'no sections'
			symdb add "$file"
			assert_answers place -e "$file" <<-EOF
				$(address_of full.so outer 2) => outer+0x2
				$(address_of full.so counter 1) => counter+0x1
			EOF
		done
	done
}

@test "SHN_XINDEX is followed in a file with more than 65,280 sections" {
	cross_cc x86_64 -c "$RULES/many-sections.S" -o many.o
	symdb add many.o
	# The indexes of these sections are, as 16 bits, SHN_ABS, SHN_COMMON and SHN_XINDEX.
	assert_readelf many.o --syms ' 65521 f65518'
	assert_answers '"\(.section) \(place)"' -e many.o <<-EOF
		.text.7+0x1 => .text.7 f7+0x1
		.text.65518+0x1 => .text.65518 f65518+0x1
		.text.65519+0x1 => .text.65519 f65519+0x1
		.text.65532+0x1 => .text.65532 f65532+0x1
		f65599+0x1 => .text.65599 f65599+0x1
	EOF
}

add_mangled() {
	cross_cc x86_64 -g -O2 -shared -fPIC "$RULES/mangled.cc" "$RULES/mangled-rust.S" -o lib.so
	symdb add lib.so
}

@test "C++: JSON has the raw name, and the demangled one beside it" {
	add_mangled
	run -0 --separate-stderr symq --json -e lib.so "$(address_of lib.so probe)"
	assert_json '.answers[] | (.symbol | .name, .demangled), (.frames[] | .function, .demangled)' \
		"_ZN8geometry5paintERKNS_6SquareEi
geometry::paint(geometry::Square const&, int)
_ZNK8geometry6Square4drawEl
geometry::Square::draw(long) const
_ZN8geometry5paintERKNS_6SquareEi
geometry::paint(geometry::Square const&, int)"
	assert_answers .symbol.demangled -e lib.so <<<"plain_c => null"
}

@test "C++: text is demangled, unless --no-demangle" {
	add_mangled
	run -0 symq -e lib.so "$(address_of lib.so probe)"
	assert_matches "$output" 'geometry::paint.*geometry::Square::draw'
	refute_matches "$output" _ZN
	run -0 symq --no-demangle -e lib.so "$(address_of lib.so probe)"
	assert_matches "$output" '_ZN8geometry5paint.*_ZNK8geometry6Square4draw'
	refute_matches "$output" ::
}

@test "Rust: both manglings are demangled" {
	add_mangled
	# A demangler may keep or drop the hashes.
	assert_answers '.symbol.demangled | sub("::h[0-9a-f]{16}$|\\[[0-9a-f]+\\]"; "")' -e lib.so <<-'EOF'
		_ZN6shapes14Stack$LT$T$GT$4push17h0123456789abcdefE => shapes::Stack<T>::push
		_RNvNtCs1234_6shapes6circle4area => shapes::circle::area
	EOF
}

@test "--search matches raw and demangled names" {
	local glob
	add_mangled
	for glob in 'geometry::paint*' '_ZN8geometry5*'; do
		run -0 --separate-stderr symq --json -e lib.so --search "$glob"
		assert_json '.answers[].symbol.name' _ZN8geometry5paintERKNS_6SquareEi
	done
}
