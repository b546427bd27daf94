#!/usr/bin/env bats
# DWARF whose entries are in another file (.dwo, .dwp, dwz), and the lines that are left when that file is missing.

load helpers

# link_chain COMPILER [OPTION]...: builds lib.so, with a structure for type units to hold.
link_chain() {
	echo 'struct pair { int first, second; } pair;' >pair.h
	"$@" -g -O2 -fPIC -include pair.h -c "$RULES/chain.c" -o chain.o
	"$1" -shared -nostdlib -Wl,--build-id chain.o -o lib.so
}

check_chain() {
	run -0 symdb add lib.so
	assert_chain "$(address_of lib.so probe)" -e lib.so
}

# check_lines_alone REGEX: the innermost line is given, with a note that says what is missing.
check_lines_alone() {
	run -1 --separate-stderr symdb add lib.so
	assert_stderr "inline chains are missing.*$1"
	run -0 symq --json -e lib.so "$(address_of lib.so probe)"
	assert_json '.answers[] | .symbol.name, (.frames[] | "\(.file):\(.line)")' \
		"outer"$'\n'"$RULES/chain-inner.c:$(line_of "$RULES/chain-inner.c" leaf)"
	assert_json ".answers[].note | test(\"inline chains are missing.*$1\")" true
	run -0 symq -e lib.so "$(address_of lib.so probe)"
	assert_matches "$output" 'inline chains are missing'
}

@test "a .dwo file with type units, plain and compressed" {
	link_chain gcc -gdwarf-5 -gsplit-dwarf -fdebug-types-section
	assert_readelf chain.dwo --sections '\.debug_info\.dwo.*\.debug_info\.dwo'
	check_chain
	rm -r "$SYMQ_DB"
	llvm-objcopy-19 --compress-debug-sections=zstd chain.dwo
	assert_readelf chain.dwo --section-details ZSTD
	check_chain
}

@test "-gsplit-dwarf=single, where the entries stay in the .o file" {
	link_chain clang -gdwarf-5 -gsplit-dwarf=single
	assert_readelf chain.o --sections '\.debug_info\.dwo'
	check_chain
}

@test "a .dwp file of DWARF 4 and of DWARF 5, in which the unit is not the first" {
	local build
	for build in 'gcc -gdwarf-4' 'clang -gdwarf-5'; do
		$build -O2 -gsplit-dwarf -c "$RULES/clones.c" -o first.o
		# shellcheck disable=SC2086
		link_chain $build -gsplit-dwarf -ffunction-sections
		llvm-dwp-19 first.dwo chain.dwo -o lib.so.dwp
		rm -rf chain.dwo "$SYMQ_DB"
		check_chain
	done
}

@test "without its .dwo file, or with another build's, a unit keeps its lines" {
	link_chain gcc -gsplit-dwarf -Dleaf=wrong
	mv chain.dwo another-build
	link_chain gcc -gsplit-dwarf
	rm chain.dwo
	check_lines_alone 'chain.dwo is missing'
	mv another-build chain.dwo
	check_lines_alone 'chain.dwo cannot be used: it is from another build'
}

@test "a reading with no .dwo file left does not replace one that had some" {
	seq -f 'int f%.0f(int x) { return x + 1; }' 50 >other.c
	gcc -g -gsplit-dwarf -fPIC -c other.c
	link_chain gcc -gsplit-dwarf
	gcc -shared -nostdlib -Wl,--build-id chain.o other.o -o lib.so
	mv other.dwo away
	run -1 symdb add lib.so
	rm chain.dwo
	run -1 symdb add lib.so
	assert_chain "$(address_of lib.so probe)" -e lib.so
}

@test "dwz -5: lines without its supplementary file, and chains with it" {
	link_chain gcc -gdwarf-5
	cp lib.so other.so
	dwz -5 --multifile common.dwz --relative lib.so other.so
	assert_readelf lib.so --sections '\.debug_sup'
	mv common.dwz away
	check_lines_alone 'common.dwz'
	mv away common.dwz
	check_chain
}
