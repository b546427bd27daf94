#!/usr/bin/env bats
# libsymq as it is built. install.bats has the installed one.

load helpers

LIB=${SYMQ_BUILD:-$REPO/build}/lib

declared_functions() {
	grep -oE '\bsymq_[a-z_]+\(' "$REPO/query/lib/symq.h" | tr -d '(' | sort -u
}

# exported_symbols READELF_OPTION FILE
exported_symbols() {
	readelf --wide "$@" | awk '$5 ~ /GLOBAL|WEAK/ && $7 != "UND" && $7 != "ABS" { print $8 }' | sort
}

@test "the libraries export what the header declares, and nothing else" {
	assert_equal "$(exported_symbols --dyn-syms "$LIB/libsymq.so")" "$(declared_functions | sed 's/$/@@SYMQ_1/' | sort)"
	assert_equal "$(exported_symbols --syms "$LIB/libsymq.a")" "$(declared_functions)"
	assert_readelf "$LIB/libsymq.so" --dynamic 'soname: \[libsymq\.so\.1\]'
}

@test "the header stands alone in C99 and in C++" {
	gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c "$REPO/query/lib/symq.h"
	g++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c++ "$REPO/query/lib/symq.h"
}

@test "the manual has every function" {
	assert_equal "$(grep -oE '\*symq_[a-z_]+\*\(' "$REPO/man/libsymq.3.scd" | tr -d '*(' | sort -u)" "$(declared_functions)"
}

# Byte i of many.so's code is the function f<i>, on line i + 1.
build_many() {
	awk 'BEGIN { for (i = 0; i < 3000; i++) printf ".type f%d, @function; f%d: nop; .size f%d, 1\n", i, i, i }' >many.s
	gcc -g -shared -nostdlib many.s -o many.so
}

@test "every function, from many threads, with no allocation in a lookup" {
	local name
	build_chain x86_64 chain.so
	build_many
	mkdir other
	echo 'static __attribute__((used)) void twin(void) {}' | tee one.c >two.c
	cross_cc x86_64 -shared one.c two.c -o twins.so
	cross_cc x86_64 -shared one.c -o other/twins.so
	flat_link x86_64 one.c "$RULES/banner.S" -o vmlinux
	cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o demo.ko
	symdb add chain.so twins.so other/twins.so vmlinux demo.ko
	for name in chain twins many; do
		symdb index "$name.so" "$name.symq"
	done
	cp many.symq damaged.symq
	poke damaged.symq "$(grep --byte-offset --only-matching --text f2500 many.symq | cut -d: -f1)" g

	# shellcheck disable=SC2086
	gcc ${CFLAGS-} -I"$REPO" "$BATS_TEST_DIRNAME/library_test.c" ${LDFLAGS-} -pthread -lcmocka \
		-L"$LIB" -Wl,-rpath,"$LIB" -lsymq -o library_test
	BUILD_ID=$(build_id_of chain.so) TEXT=$(section_address chain.so .text) PROBE=$(address_of chain.so probe) \
		OUTER=$(address_of chain.so outer) OUTER_SIZE=$(size_of chain.so outer) \
		LEAF_LINE=$(line_of "$RULES/chain-inner.c" leaf) MIDDLE_LINE=$(line_of "$RULES/chain-inner.c" middle) \
		OUTER_LINE=$(line_of "$RULES/chain.c" outer) MANY_TEXT=$(section_address many.so .text) ./library_test
}
