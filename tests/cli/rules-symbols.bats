#!/usr/bin/env bats
# Which symbol an address belongs to, on every architecture. The addresses are those in shapes.S.

load helpers

setup_file() {
	local arch
	cd "$BATS_FILE_TMPDIR" || return
	for arch in "${ARCHES[@]}"; do
		# These options keep the .L, SECTION and undefined symbols.
		flat_link "$arch" -Wa,-L -Wl,--discard-none,--emit-relocs "$RULES/shapes.S" -o "shapes-$arch"
	done
	SYMQ_DB=$PWD/db symdb add shapes-*
}

setup() {
	isolate
	cp -r "$BATS_FILE_TMPDIR/db" "$SYMQ_DB"
}

# on_every_arch FILTER [SYMQ_OPTION]... <<< ROWS
on_every_arch() {
	local arch rows
	rows=$(cat)
	for arch in "${ARCHES[@]}"; do
		assert_answers "$@" -e "shapes-$arch" <<<"$rows"
	done
}

@test "an address past a sized symbol's end is a gap" {
	on_every_arch '"\(place) \(.symbol.size) \(.after.name) \(.after.distance)"' <<-EOF
		0x0f => gap null null null
		0x10 => sized+0x0 16 null null
		0x1f => sized+0xf 16 null null
		0x20 => gap null sized 0
		0x3f => gap null sized 31
		0xb24 => gap null null null
		0xb40 => none
	EOF
}

@test "a gap has no symbol, and is not a success" {
	run -1 --separate-stderr symq --json -e shapes-x86_64 0x10 0x20
	assert_json '.answers[] | [.status, .section, .symbol == null]' '["found",".text",false]
["gap",".text",true]'
	run -0 --separate-stderr symq --json -e shapes-x86_64 0x10
}

@test "a sizeless symbol runs to the next symbol or to its section's end" {
	on_every_arch '"\(place) \(.symbol.size_guessed)"' <<-EOF
		0x11f => sizeless+0x1f true
		0x120 => sizeless_function+0x0 true
		0x13f => sizeless_function+0x1f true
		0x140 => with_labels+0x0 false
		0xb1f => last+0x1f true
		0xb20 => gap null
	EOF
}

@test "a label does not split or extend a sized function, and at its start is an alias" {
	on_every_arch '"\(.address) \(place) \(.symbol.aliases)"' <<-EOF
		0x154 => 0x154 with_labels+0x14 ["label_at_start"]
		0x160 => 0x160 gap null
		label_inside => 0x150 with_labels+0x10 ["label_at_start"]
	EOF
}

@test "of nested symbols the latest start wins, then the smallest, then the outer one again" {
	on_every_arch place <<-EOF
		0x204 => outer_head+0x4
		0x208 => outer+0x8
		0x210 => inner+0x0
		0x21f => innermost+0x7
		0x220 => inner+0x10
		0x230 => outer+0x30
		0x28f => left+0xf
		0x290 => right+0x0
		0x2a0 => right+0x10
	EOF
}

@test "aliases: sized, then function, then not local, then fewer underscores, then byte order" {
	on_every_arch '"\(.symbol.name) \(.symbol.aliases)"' <<-EOF
		0x304 => _sized ["Sizeless"]
		0x314 => _function ["Object"]
		0x324 => _global ["Local"]
		0x334 => _weak ["Local2"]
		0x344 => puts ["_IO_puts"]
		0x354 => Zebra ["apple"]
	EOF
}

@test "an alias is found by its own name" {
	assert_answers .address -e shapes-x86_64 <<-EOF
		_IO_puts => 0x340
		apple+0x4 => 0x354
		label_at_start => 0x140
	EOF
}

@test "an IFUNC is a function, at its resolver" {
	on_every_arch '"\(.address) \(place) \(.symbol.aliases)"' <<-EOF
		0x404 => 0x404 strlen+0x4 ["resolver"]
		strlen => 0x400 strlen+0x0 ["resolver"]
	EOF
}

@test "TLS, absolute, undefined, FILE, SECTION and .L symbols never name an address" {
	local kind
	for kind in 'TLS .* per_thread' 'ABS absolute' 'UND undefined' FILE SECTION '\.Ltemporary'; do
		assert_readelf "$BATS_FILE_TMPDIR/shapes-x86_64" --syms "$kind"
	done
	on_every_arch place <<-EOF
		0x0 => gap
		0x70 => gap
		0x80 => gap
		0x90 => gap
		0x20004 => variable+0x4
	EOF
}

@test "Thumb: bit 0 is cleared in function symbols only" {
	assert_equal "$(address_of "$BATS_FILE_TMPDIR/shapes-thumb" sized)" 0x11
	assert_answers '"\(.address) \(place)"' -e shapes-thumb <<-EOF
		sized => 0x10 sized+0x0
		0x20 => 0x20 gap
		odd_object => 0x501 odd_object+0x0
		0x500 => 0x500 gap
	EOF
}

@test "x86: a function may start at an odd address" {
	local arch
	for arch in x86_64 i386; do
		assert_answers place -e "shapes-$arch" <<-EOF
			0x510 => gap
			0x511 => odd_function+0x0
		EOF
	done
}

@test "a name with a dollar is a mapping symbol only in the forms and on the architectures that have them" {
	local arch
	on_every_arch place <<-'EOF'
		0x604 => $dollar+0x4
	EOF
	for arch in x86_64 i386 ppc64 ppc64le s390x; do
		assert_answers place -e "shapes-$arch" <<-'EOF'
			0x614 => $d+0x4
			0x624 => $x+0x4
		EOF
	done
}

@test "a word that is both hex and a symbol is the symbol, unless it has 0x" {
	assert_answers place -e shapes-x86_64 <<-EOF
		add => add+0x0
		add+0 => add+0x0
		0xadd => covers_0xadd+0xd
		ade => covers_0xadd+0xe
		ade+0 => none
	EOF
}

@test "a size or an offset that contradicts the build is a mismatch" {
	assert_answers place -e shapes-x86_64 <<-EOF
		sized+0x4/0x10 => sized+0x4
		sized+0x4/0x18 => mismatch
		sized+0x44 => mismatch
		missing+0x4/0x10 => none
	EOF
	run -1 --separate-stderr symq --json -e shapes-x86_64 sized+0x4/0x18
}

@test "--return looks up the byte before, and reports the address and offset as given" {
	assert_answers place -e shapes-x86_64 <<<"0x50 => neighbour+0x0"
	on_every_arch '"\(.address) \(place)"' --return <<-EOF
		0x50 => 0x50 never_returns+0x10
		0x54 => 0x54 neighbour+0x4
		0x20 => 0x20 sized+0x10
		never_returns+0x10/0x10 => 0x50 never_returns+0x10
	EOF
}

@test "--search lists the symbols in scope that match" {
	run -0 --separate-stderr symq --json -e shapes-s390x --search 'inner*'
	assert_json '.answers[] | "\(.object.name) \(.symbol.name) \(.address)"' \
		"shapes-s390x inner 0x210
shapes-s390x innermost 0x218"
	run -0 --separate-stderr symq -e shapes-s390x --search '_IO_pu?s'
	assert_matches "$output" _IO_puts
	refute_matches "$output" inner
	run -1 --separate-stderr symq -e shapes-s390x --search 'nner*'
}

@test "with no scope, every object that has the address answers" {
	# The fixture has no instructions, so ARM and Thumb give the same build, which is one object.
	assert_equal "$(build_id_of "$BATS_FILE_TMPDIR/shapes-arm")" "$(build_id_of "$BATS_FILE_TMPDIR/shapes-thumb")"
	assert_answers '"\(.object.name) \(place)"' <<<"0x14 => $(
		printf 'shapes-%s sized+0x4\n' "${ARCHES[@]}" | grep -v thumb | LC_ALL=C sort | paste -sd, | sed 's/,/, /g'
	)"
}
