#!/usr/bin/env bats
# The addr2line drop-in, against binutils.

load helpers
load dropin

# Where DWARF 4 is asked for, binutils 2.40 misreads DWARF 5; docs/drop-ins.md says how.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 "$DROPIN/words.c" -o gcc-O2
	gcc -gdwarf-4 -O0 -no-pie "$DROPIN/words.c" -o gcc-O0
	clang -g -O2 "$DROPIN/words.c" -o clang-O2
	g++ -gdwarf-4 -O0 "$DROPIN/shapes.cc" -o g++-O0
	g++ -g -O2 "$DROPIN/shapes.cc" -o g++-O2
	clang++ -gdwarf-4 -O2 "$DROPIN/shapes.cc" -o clang++-O2
	export PROGRAMS=$PWD WORDS=$PWD/gcc-O2
}

# same INPUT ARG...
same() {
	assert_same binutils_addr2line our_addr2line "$@"
}

# same_for REQUEST... -- ARG...
same_for() {
	: >input
	while [[ $1 != -- ]]; do
		printf '%s\n' "$1" >>input
		shift
	done
	same input "${@:2}"
}

# sample FILE: some of its addresses, and the end marks.
sample() {
	function_bytes "$1" | awk 'NR % 11 == 1'
	printf '%s\n' , 0xffffffffffffffff
}

@test "every combination of flags gives binutils' bytes" {
	local flags
	sample "$PROGRAMS/g++-O0" >c++.in
	sample "$WORDS" >c.in
	for flags in -{,a}{,f}{,i}{,p}{,s}e; do
		same c.in "$flags" "$WORDS"
	done
	for flags in -{,a}{,f}{,i}{,p}Ce; do
		same c++.in "$flags" "$PROGRAMS/g++-O0"
	done
}

@test "every byte of every function has binutils' frames" {
	local program
	for program in "$PROGRAMS"/{gcc-O0,gcc-O2,clang-O2,g++-O0}; do
		function_bytes "$program" >input
		same input -afiCe "$program"
		grep -qx main actual
	done
}

@test "optimized C++ has binutils' files and lines, and its names for all but the innermost frame" {
	local program
	# binutils gives an inlined function that has no linkage name the name of the symbol around it.
	outer_frames() { "$@" | awk '/^0x/ { sub(/: .* at /, ": ") } { print }'; }
	theirs() { outer_frames binutils_addr2line "$@"; }
	ours() { outer_frames our_addr2line "$@"; }
	for program in "$PROGRAMS"/{g++-O2,clang++-O2}; do
		function_bytes "$program" >input
		assert_same theirs ours input -afipCe "$program"
	done
}

@test "under DWARF 5 a header's code is in the header, where binutils names the including file" {
	gcc -gdwarf-5 -O0 "$DROPIN/words.c" -o words
	run -0 our_addr2line -fe words "$(address_of words mix)"
	assert_equal "$output" "mix"$'\n'"$DROPIN/words.h:2"
}

@test "long options, arguments in any order, @FILE and a.out" {
	local address
	address=$(address_of "$WORDS" count_word 0x10)
	same /dev/null --addresses --functions --inlines --pretty-print --basenames --demangle "--exe=$WORDS" "$address"
	same /dev/null "$address" 0 -f --exe "$WORDS" -r -R --no-recurse-limit -b elf64-x86-64 "${address#0x}"
	echo "-f -e '$WORDS'" >options
	same /dev/null @options "$address"
	cp "$WORDS" a.out
	same /dev/null "$address"
}

@test "each demangling style" {
	local style program
	cross_cc x86_64 -shared "$RULES/mangled-rust.S" -o rust.so
	for program in rust.so "$PROGRAMS/g++-O0"; do
		function_bytes "$program" | awk 'NR % 29 == 1 || NR < 9' >input
		for style in auto none gnu-v3 rust; do
			same input -f "--demangle=$style" -e "$program"
		done
	done
}

@test "numbers in every spelling, and text that is no number" {
	local address
	address=$(address_of "$WORDS" main)
	same_for "$address" "${address^^}" "${address#0x}" "00000000${address#0x}" "  $address  " "${address}g" \
		"$address"$'\r' , '' 0x - zz 123456 ffffffffffffffff 1ffffffffffffffff -- -afe "$WORDS"
	same_for , 123456 -- -afpe "$WORDS"
}

@test "a symbol without lines, a variable and a PLT stub" {
	gcc -O2 "$DROPIN/words.c" -o words
	same_for "$(address_of words main 1)" "$(section_address words .plt 0x10)" -- -afie words
	assert_equal "$(sed -n 2,3p actual)" $'main\n??:?'
	# As binutils 2.40 has it. Later ones name the label before the variable, `__bss_start`.
	assert_equal "$(our_addr2line -fie words "$(address_of words histogram 4)")" $'??\n??:0'
	gcc -O2 -s -shared -fPIC "$DROPIN/words.c" -o stripped.so
	same_for "$(address_of stripped.so count_word 1)" -- -fpe stripped.so
	assert_equal "$(<actual)" 'count_word at ??:?'
}

@test "a 32-bit file has addresses of 8 digits" {
	build_chain i386 chain.so -gdwarf-4
	same_for "$(address_of chain.so probe)" , ffffffffffffffff -- -afie chain.so
	assert_matches "$(head -1 actual)" '^0x[0-9a-f]{8}$'
}

@test "the end marks do not resolve, even with code at address 0" {
	local file
	cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o demo.ko
	flat_link x86_64 -g -Wl,--defsym=imported=outer "$RULES/chain.c" -o flat
	for file in demo.ko flat; do
		run -0 our_addr2line -fe "$file" 0
		refute_matches "$output" '\?\?'
		run -0 our_addr2line -afie "$file" , '' 0x nothing ffffffffffffffff
		assert_equal "$output" "$(printf '0x%016x\n??\n??:0\n' 0 0 0 0 -1)"
	done
	run -0 our_addr2line -fe demo.ko -j .init.text , 0xffffffffffffffff
	assert_equal "$output" $'??\n??:0\n??\n??:0'
}

@test "it answers before it waits for more input" {
	run -0 converse "$(address_of "$WORDS" main)"$'\n,' 4 our_addr2line -e "$WORDS" -i -f
	assert_equal "$output" "$(binutils_addr2line -e "$WORDS" -i -f "$(address_of "$WORDS" main)" ,)"
}

@test "a last line without its newline, and a line of any length, get one reply each" {
	{ head -c 300000 /dev/zero | tr '\0' z && printf '\nmain'; } >input
	run -0 our_addr2line -fe "$WORDS" <input
	assert_equal "$output" "$(binutils_addr2line -fe "$WORDS" , main)"
}

@test "-j counts from the start of a section" {
	same_for 0 10 "$(hex "$(address_of "$WORDS" count_word) - $(section_address "$WORDS" .text)")" 100000 \
		-- -afie "$WORDS" -j .text
	run -1 --separate-stderr our_addr2line -e "$WORDS" -j .absent 0
	assert_stderr 'cannot find section .absent'
}

@test "a module, by section and without one" {
	local section
	cross_cc x86_64 -gdwarf-4 -O2 -c "$RULES/module.c" -o demo.ko
	for section in .text .init.text .text.unlikely; do
		same_for 0 0x1 100 -- --functions --pretty-print --inlines --addresses --exe=demo.ko "--section=$section"
	done
	same_for 0 1 100 -- -fie demo.ko
	run -0 our_addr2line -fie demo.ko demo_init+0
	assert_equal "${lines[*]:2}" "demo_init $RULES/module.c:$(line_of "$RULES/module.c" init)"
}

@test "symbol+offset" {
	same_for main main+4 'main + 0x10' main+010 count_word+16 count_word absent+4 -- -afie "$WORDS"
	same_for 'show(double)+4' _ZL4showd+4 'geometry::absent()' -- -afCe "$PROGRAMS/g++-O0"
}

@test "a name that several symbols share is not picked silently" {
	echo 'static __attribute__((used)) void twin(void) {}' | tee one.c >two.c
	gcc -g -shared one.c two.c -o twins.so
	run -0 --separate-stderr our_addr2line -fe twins.so twin+0
	assert_equal "$output" $'??\n??:0'
	assert_stderr 'twin: several symbols'
}

@test "an option that is not supported is an error" {
	local option
	for option in -z --pretty-inlines --demangle=java --target=pei-x86-64 -j; do
		run -1 --separate-stderr our_addr2line -e "$WORDS" main "$option"
		assert_equal "$output" ''
		assert_stderr 'addr2line: '
	done
}

@test "a file that cannot be read is an error that names it" {
	echo text >notes
	head -c 2000 "$WORDS" >short
	run -1 --separate-stderr our_addr2line -e absent 0
	assert_stderr 'absent: .*No such file'
	run -1 --separate-stderr our_addr2line -e notes 0
	assert_stderr 'notes: not an ELF file'
	run -1 --separate-stderr our_addr2line -e short 0
	assert_stderr 'short: cut short'
}

@test "control characters in a name or a path do not split a line" {
	build_hostile hostile.so
	run -0 our_addr2line -fse hostile.so "$(address_of plain.so badXname)"
	assert_equal "$output" 'bad\x0aname'$'\n''one\x0atwo\x1b.c:1'
}
