#!/usr/bin/env bats
# libsymq as it is built. install.bats has the installed one.

load helpers
load decode

LIB=${SYMQ_BUILD:-$REPO/build}/lib

declared_functions() {
	grep -oE '\bsymq_[a-z_]+\(' "$REPO/query/lib/symq.h" | tr -d '(' | sort -u
}

# exported_symbols READELF_OPTION FILE
exported_symbols() {
	readelf --wide "$@" | awk '$5 ~ /GLOBAL|WEAK/ && $7 != "UND" && $7 != "ABS" { print $8 }' | sort
}

@test "the libraries export what the header declares, and nothing else" {
	assert_equal "$(exported_symbols --dyn-syms "$LIB/libsymq.so" | sed 's/@@SYMQ_[12]$//' | sort)" "$(declared_functions)"
	assert_equal "$(exported_symbols --dyn-syms "$LIB/libsymq.so" | sed -n 's/^symq_\(.*\)@@SYMQ_1$/\1/p' | LC_ALL=C sort | xargs)" \
		"database_close database_find database_open error index_close index_open index_property lookup lookup_batch \
lookup_name lookup_section next_frame"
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

@test "the library calls nothing that exits, prints, spawns or handles a signal" {
	# The archive, since the shared library may hold a sanitizer's runtime too.
	nm --undefined-only "$LIB/libsymq.a" >undefined
	grep -q ' mmap' undefined
	run -1 grep -E ' (_?exit|(__)?v?f?printf(_chk)?|f?puts|write|fork|posix_spawn|exec[a-z]*|signal|sigaction|setitimer)(@|$)' undefined
}

@test "the example prints its own stack" {
	local source=$REPO/examples/own_stack.c
	# shellcheck disable=SC2086
	gcc ${CFLAGS-} -g -I"$REPO/query/lib" "$source" ${LDFLAGS-} -L"$LIB" -Wl,-rpath,"$LIB" -lsymq -o own_stack
	symdb add own_stack
	run -0 ./own_stack
	assert_matches "$output" "show_stack[.a-z0-9]*\+0x[0-9a-f]+ in $PWD/own_stack"
	assert_matches "$output" "own_stack.c:$(grep -n '= backtrace' "$source" | cut -d: -f1)"
	assert_matches "$output" "own_stack.c:$(grep -n 'show_stack(space) != 0' "$source" | cut -d: -f1)"
	assert_matches "$output" '0x[0-9a-f]+ in /.*/libc.so.6'
}

@test "address spaces and the demangler, with each allocation failing in turn" {
	decode_cc x86_64 -shared -fPIC -Wl,-z,separate-code "$DECODE/library.c" -o libdemo.so
	build_kernel x86_64 vmlinux
	build_module x86_64 demo.ko
	symdb add libdemo.so vmlinux demo.ko
	echo '61000-62000 r-xp 00001000 08:01 7 /lib/libdemo.so' >maps
	{
		kallsyms_of vmlinux 0x3c00000
		printf 'ffffffffc0010000 t demo_work\t[demo]\n'
	} >kallsyms
	# shellcheck disable=SC2046,SC2086
	gcc ${CFLAGS-} -I"$REPO" "$BATS_TEST_DIRNAME/library_space_test.c" ${LDFLAGS-} "$LIB/libsymq.a" -pthread -lcmocka \
		$(pkg-config --libs sqlite3) -Wl,--wrap={malloc,calloc,reallocarray,strdup,strndup} -o space_test
	BUILD_ID=$(build_id_of libdemo.so) ./space_test
}
