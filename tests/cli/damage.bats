#!/usr/bin/env bats
# Damaged, outsized and hostile input: never a crash, a hang or a quietly wrong answer.

load helpers

damage() {
	"$BATS_TEST_DIRNAME/damage.py" "$@"
}

# capped COMMAND...: with 10 CPU-seconds and 1 GiB. ASan needs terabytes of address space.
capped() (
	ulimit -t 10
	[[ ${SYMQ_SANITIZED-} ]] || ulimit -v $((1 << 20))
	exec timeout 300 "$@"
)

assert_indexed() {
	run -0 --separate-stderr capped symdb add -j1 "$1"
}

# assert_refused FILE REGEX: in whole or in part, with that reason.
assert_refused() {
	run -1 --separate-stderr capped symdb add -j1 "$1"
	assert_stderr "$1: .*$2"
}

# tangle DEFINITION: builds `tangled`.
tangle() {
	flat_link x86_64 "-D$1" "$FIXTURES/damage/tangled.S" -o tangled
}

# name_victim NAME: builds `named`, whose function at 0 has that name.
name_victim() {
	tangle PLAIN
	objcopy --strip-debug --redefine-sym "victim=$1" tangled named
}

index_file() {
	symdb list --json | jq --raw-output .index | exactly_one index
}

# ---- Indexes ----

@test "200 flipped or cut indexes give the right answer or an error, and verify catches each" {
	for number in {1..2000}; do
		printf '.globl f%d\n.size f%d, 4\nf%d: .long %d\n' "$number"{,,,}
	done >many.s
	build_chain x86_64 lib.so many.s
	symdb add lib.so
	assert_chain "$(address_of lib.so probe)"
	{
		echo "-e lib.so $(address_of lib.so probe) outer"
		printf '%s\n' f{1,700,1300,2000}+0x2 ".text+0x"{400,800,1000,1800}
	} >queries
	run -0 damage spoil_index "$(index_file)" queries 200
	assert_json '[add, ."all refused" > 0, ."some refused" > 0]' '[200,true,true]'
}

@test "an index of a newer format names the file and the way out" {
	build_chain x86_64 lib.so
	symdb add lib.so
	index=$(index_file)
	chmod u+w "$index"
	poke "$index" 8 '\x63'
	run -2 --separate-stderr symq -e lib.so outer
	assert_stderr "${index##*/}: index format 99 is newer .*upgrade symq"
	run -1 symdb verify
	assert_matches "$output" "${index##*/}: index format 99 is newer"
}

# ---- ELF files ----

@test "300 damaged modules neither crash nor hang, and leave a sound database" {
	for arch in x86_64 aarch64 arm ppc64 s390x riscv64; do
		cross_cc "$arch" -g -O2 -c "$RULES/module.c" -o "$arch.ko"
	done
	mkdir modules
	damage spoil_modules modules 300 ./*.ko
	run -1 --separate-stderr capped symdb add -j2 --json modules
	assert_json '[.added > 100, .failed > 50]' '[true,true]'
	refute_stderr 'crashed|gave up|time limit|killed|exhaust|Sanitizer|runtime error'
	symdb verify
	run -0 capped symq --json --search '*'
	assert_json '.answers | length > 300' true
}

@test "a symbol table that cannot be read is reported" {
	build_chain x86_64 lib.so
	table=$(readelf --header lib.so | awk '/Start of section headers/ { print $5 }')
	number=$(readelf --sections lib.so | sed -n 's/^ *\[ *\([0-9]*\)\] \.symtab .*/\1/p')
	poke lib.so "$table + 64 * $number + 32" '\x19'
	assert_refused lib.so 'a damaged symbol table was left out'
}

@test "a section that claims to unpack past the limit costs only the lines" {
	build_chain x86_64 plain.so
	for method in zlib zstd; do
		rm -rf "$SYMQ_DB"
		objcopy --compress-debug-sections=$method plain.so lib.so
		assert_readelf lib.so --sections '\.debug_abbrev +PROGBITS [0-9a-f ]+ C '
		poke lib.so "$(section_offset lib.so .debug_abbrev 8)" '\0\0\0\0\x02'
		assert_refused lib.so 'would unpack to 8589934592 .* past the limit'
		assert_answers '"\(place), \(chain)"' -e lib.so <<<'outer => outer+0x0, no frames'
	done
}

@test "MiniDebugInfo that does unpack past the limit is stopped there" {
	tangle PLAIN
	damage xz_bomb bomb.xz
	objcopy --add-section .gnu_debugdata=bomb.xz tangled
	assert_refused tangled 'MiniDebugInfo was left out: .* past the limit'
}

@test "inline depth: 1024 is read, and 1025 is refused" {
	tangle INLINE_DEPTH=1024
	assert_indexed tangled
	assert_answers '.frames | length' -e tangled <<<'0x0 => 1025'
	tangle INLINE_DEPTH=1025
	assert_refused tangled 'inlined deeper than the limit of 1024'
}

@test "DWARF nesting: 4096 is read, and more is refused" {
	tangle BLOCK_DEPTH=4095
	assert_indexed tangled
	for depth in 4096 1000000; do
		tangle BLOCK_DEPTH=$depth
		assert_refused tangled 'nest deeper than the limit of 4096'
	done
}

@test "a symbol's name: 1 MiB is read, and a longer one is left out" {
	damage craft long_name $((1 << 20)) fits.ko
	assert_indexed fits.ko
	run -0 capped symq --json -e crafted < <(head -c 1M /dev/zero | tr '\0' n)
	assert_json '.answers[].section_offset' 0x8

	rm -r "$SYMQ_DB"
	damage craft long_name $((1 << 20 | 1)) long.ko
	assert_refused long.ko 'longer than the limit of 1 MiB'
	assert_answers place -e crafted <<-EOF
		.text+0x0 => f0+0x0
		.text+0x8 => gap
	EOF
}

@test "a name in DWARF: 1 MiB is read, and a longer one is refused" {
	tangle NAME_LENGTH=$((1 << 20))
	assert_indexed tangled
	tangle NAME_LENGTH=$((1 << 20 | 1))
	assert_refused tangled 'name is longer than the limit of 1048576'
}

@test "symbols that share one long name are refused" {
	damage craft shared_name 20000 shared.ko
	assert_refused shared.ko 'names .* add up to more than the limit'
}

@test "sections that share their content are refused" {
	damage craft shared_content 20000 shared.ko
	assert_refused shared.ko 'overlap more than the limit'
}

@test "many aliases, nested functions or relocation sections take no quadratic time" {
	for shape in many_aliases many_nested many_relocation_sections; do
		damage craft $shape 50000 $shape.ko
		# Its DWARF is only there to be relocated.
		run "-$([[ $shape == many_relocation_sections ]] && echo 1 || echo 0)" capped symdb add -j1 $shape.ko
		assert_answers .status -e "$(symdb list --json | jq --raw-output .id)" <<<'f49999 => found'
		rm -r "$SYMQ_DB"
	done
}

@test "DWARF entries that are each other's origin end" {
	tangle ORIGIN_CYCLE
	assert_indexed tangled
	assert_answers place -e tangled <<<'0x4 => victim+0x4'
}

@test "a DWARF entry that is its own sibling is refused" {
	tangle SIBLING_CYCLE
	assert_refused tangled 'DWARF could not be read'
	assert_answers place -e tangled <<<'0x4 => victim+0x4'
}

@test "debuglinks to the file itself, or back and forth, end" {
	name_victim victim
	for pair in self:self ping:pong pong:ping; do
		printf '%s\0\0\0\0\0\0\0\0' "${pair#*:}" >link.bin
		objcopy --add-section .gnu_debuglink=link.bin named "${pair%:*}"
		assert_readelf "${pair%:*}" --debug-dump=links,no-follow-links "debug info file: ${pair#*:}"
	done
	assert_indexed self
	assert_indexed ping
	assert_answers place -e ./ping <<<'0x4 => victim+0x4'
}

@test "a dwz link to the file itself ends" {
	flat_link x86_64 -Wl,--build-id=0x01020304 "$FIXTURES/damage/tangled.S" -o tangled
	printf 'tangled\0\1\2\3\4' >link.bin
	objcopy --add-section .gnu_debugaltlink=link.bin tangled
	assert_refused tangled 'dwz file tangled .* is missing'
}

# ---- Queries and output ----

@test "a query past the limit is one error, and the batch goes on" {
	name_victim victim
	symdb add named
	run -1 --separate-stderr capped symq --json < <(head -c 64M /dev/zero | tr '\0' n && printf '\nvictim\n')
	assert_json '.error // (.answers[] | place)' $'longer than the limit of 1049600 bytes\nvictim+0x0'
}

@test "a copy whose lines end in CR alone is refused, not read as one line" {
	name_victim victim
	symdb add named
	printf '%s\r' 'one 4096 0 - Live 0xffffffffc0000000' 'two 4096 0 - Live 0xffffffffc0002000' >modules.txt
	run -2 --separate-stderr symq --modules modules.txt 0xffffffffc0002000
	assert_stderr 'modules.txt: line 1 holds a carriage return'
}

@test "control characters in names and paths are escaped" {
	odd=$'\e[2J\n\r\xc2\x9b\xff'
	shown='\x1b[2J\x0a\x0d\xc2\x9b\xff'
	in_json=$'\e[2J\n\r\xc2\x9b\xef\xbf\xbd'
	build_chain x86_64 lib.so "-fdebug-prefix-map=$RULES=/folder$odd"
	probe=$(address_of lib.so probe)
	objcopy --redefine-sym "outer=name$odd" --rename-section ".text=.text$odd" lib.so "file$odd"
	echo 'no ELF' >"bad$odd.ko"
	run -1 symdb add "file$odd" "bad$odd.ko"
	{
		echo "$output"
		symdb list
		symdb list --failures
		symq "$probe"
		symq --search 'name*'
		exits 1 symq "query$odd"
	} >text 2>&1
	run -1 env LC_ALL=C grep '[^ -~]' text
	for word in name folder file bad; do
		grep --fixed-strings "$word$shown" text
	done

	{
		symq --json "$probe"
		symdb list --json
		symdb list --failures --json
	} >json
	assert_equal "$(wc --lines <json)" 3
	run -1 env LC_ALL=C grep $'[\x01-\x09\x0b-\x1f\x9b\xff]' json
	run -0 head -n 1 json
	assert_json '.answers[] | .symbol.name, .object.name, .frames[-1].file' \
		"name$in_json"$'\n'"file$in_json"$'\n'"/folder$in_json/chain.c"
}

# check_explosive_name [PREFIX]
check_explosive_name() {
	local name
	assert_matches "$(damage doubling_name 2 "$@" | c++filt)" 'P<P<int, int>, P<int, int> >'
	name=$(damage doubling_name 60 "$@")
	name_victim "$name"
	symdb add named
	capped symq 0x4 >text
	grep --fixed-strings " $name+0x4" text
}

@test "a name that would demangle to exabytes is shown raw" {
	check_explosive_name
}

@test "a name that the demangler would search for ever is shown raw" {
	check_explosive_name Dp
}
