#!/usr/bin/env bats
# make install and make uninstall, and what they install.

load helpers

# make_in_copy ARG...: works on a copy of what is built, so that the tests write nothing into the build.
make_in_copy() {
	MAKEFLAGS='' make --silent -C "$REPO" --old-file=all BUILD="$BATS_FILE_TMPDIR/build" "$@"
}

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/build"
	cp -a "${SYMQ_BUILD:-$REPO/build}"/{bin,lib,libexec} "$BATS_FILE_TMPDIR/build"
	export INSTALLED=$BATS_FILE_TMPDIR/prefix
	make_in_copy install PREFIX="$INSTALLED"
}

# build_example ARG...
build_example() {
	# shellcheck disable=SC2086
	gcc ${CFLAGS-} -Wall -Wextra -Werror "$REPO/examples/lookup.c" ${LDFLAGS-} "$@" -o lookup
}

check_example() {
	local probe
	build_chain x86_64 chain.so
	probe=$(address_of chain.so probe)
	symdb add chain.so
	run -0 ./lookup chain.so "$probe" 0xffffff
	assert_equal "$output" "$probe: outer+$(hex "$probe - $(address_of chain.so outer)")
    leaf at $RULES/chain-inner.c:$(line_of "$RULES/chain-inner.c" leaf) (inlined)
    middle at $RULES/chain-inner.c:$(line_of "$RULES/chain-inner.c" middle) (inlined)
    outer at $RULES/chain.c:$(line_of "$RULES/chain.c" outer)
0xffffff: no symbol"
	run -1 ./lookup absent 0
	assert_matches "$output" absent
}

# symq_flags OPTION...: sets `flags`.
symq_flags() {
	read -ra flags <<<"$(PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig pkg-config "$@" --cflags --libs symq)"
}

@test "DESTDIR, PREFIX and LIBDIR place every file, and uninstall removes just those" {
	local places=(DESTDIR="$PWD/the stage" PREFIX=/opt/symq LIBDIR=/opt/symq/lib64)
	install -D /dev/null 'the stage/opt/symq/bin/other'
	(umask 077 && make_in_copy install "${places[@]}" && make_in_copy install "${places[@]}")
	assert_equal "$(find 'the stage/opt/symq' ! -type d -printf '%P %m %l\n' | LC_ALL=C sort | sed 's/ $//')" "\
bin/other 755
bin/symdb 755
bin/symdb-backfill 755
bin/symq 755
include/symq.h 644
lib64/libsymq.a 644
lib64/libsymq.so 777 libsymq.so.1
lib64/libsymq.so.1 644
lib64/pkgconfig/symq.pc 644
libexec/symq/addr2line 777 ../../bin/symq
libexec/symq/llvm-symbolizer 777 ../../bin/symq
share/bash-completion/completions/symdb 777 symq
share/bash-completion/completions/symq 644
share/man/man1/symdb-backfill.1 644
share/man/man1/symdb.1 644
share/man/man1/symq.1 644
share/man/man3/libsymq.3 644
share/zsh/site-functions/_symq 644"
	assert_equal "$(find 'the stage' -type d ! -perm 755)" ''
	PKG_CONFIG_PATH='the stage/opt/symq/lib64/pkgconfig' run -0 pkg-config --libs symq
	assert_matches "$output" '^-L/opt/symq/lib64 -lsymq'
	make_in_copy uninstall "${places[@]}"
	assert_equal "$(find 'the stage' ! -type d -o -path '*/libexec/symq')" 'the stage/opt/symq/bin/other'
}

@test "the installed drop-ins are found, and find symdb, wherever the prefix is moved" {
	local shims
	cp -a "$INSTALLED" moved
	ln -s moved/bin/symq link
	shims=$(./link --shim-dir)
	assert_equal "$shims" "$(realpath moved)/libexec/symq"
	build_chain x86_64 chain.so
	run -0 env PATH="$shims" addr2line -fe chain.so "$(address_of chain.so probe)"
	assert_equal "${lines[0]}" leaf
	run -0 env PATH="$shims" llvm-symbolizer -e chain.so "$(address_of chain.so probe)"
	assert_equal "${lines[0]}" leaf
}

@test "the example runs against the installed shared library" {
	local flags
	symq_flags
	build_example "${flags[@]}" -Wl,-rpath,"$INSTALLED/lib"
	assert_readelf lookup --dynamic 'NEEDED.*libsymq\.so\.1'
	check_example
}

@test "the example runs against the installed static library" {
	local flags
	symq_flags --static
	# ASan needs the C library to be a shared one.
	if [[ ${SYMQ_SANITIZED-} ]]; then
		build_example "${flags[@]/#-lsymq/-l:libsymq.a}"
	else
		build_example -static "${flags[@]}"
	fi
	refute_matches "$(readelf --dynamic lookup)" libsymq
	check_example
}

@test "the manual pages format cleanly, and have every option of --help" {
	local program option page
	for page in "$INSTALLED"/share/man/man?/*; do
		assert_equal "$(groff -man -ww -z "$page" 2>&1)" ''
	done
	for program in symq symdb symdb-backfill; do
		page=$(sed 's/\\-/-/g' "$INSTALLED/share/man/man1/$program.1")
		for option in $("$INSTALLED/bin/$program" --help | grep -oE -- '--[a-z-]+'); do
			assert_matches "$page" "${option}[^a-z-]"
		done
	done
}

@test "the manual has every field of symq's JSON" {
	local field fields
	fields=$(grep -hoE '\b(put_json_[a-z]+|open_json_[a-z]+|put_name|put_number_[a-z_]+)\([^,]+, "[a-z_]+"' \
		-r "$REPO/query" --exclude-dir=dropin | cut -d'"' -f2 | sort -u)
	assert_matches "$fields" size_guessed
	assert_matches "$fields" waits_for
	for field in $fields; do
		grep -qF "*$field*" "$REPO/man/symq.1.scd" || fail "symq.1 lacks $field"
	done
}

@test "the program, the .pc file and the Debian package have one version" {
	local version
	version=$(pkg-config --modversion "$INSTALLED/lib/pkgconfig/symq.pc")
	assert_equal "$(symq --version)" "symq $version"
	assert_matches "$(head -1 "$REPO/debian/changelog")" "^symq \\($version\\)"
}
