#!/usr/bin/env bats
# The committed tree, installed both ways, works once the checkout is gone.

load ../cli/helpers

setup_file() {
	LIBC_ROOT=$("$BATS_TEST_DIRNAME/corpus" get libc-amd64)/root
	export LIBC=$LIBC_ROOT/lib/x86_64-linux-gnu/libc.so.6
}

# in_checkout COMMAND...: runs it in a fresh clone, with none of the caller's build settings, and deletes the clone.
in_checkout() {
	git clone --quiet "file://$REPO" checkout
	(cd checkout && env --ignore-environment PATH=/usr/bin:/bin HOME="$PWD" "$@")
	rm -rf checkout
}

# check_installation PREFIX
check_installation() {
	local address expected shims
	PATH=$1/bin:/usr/bin:/bin
	shims=$(symq --shim-dir)
	assert_equal "$shims" "$(realpath "$1")/libexec/symq"
	address=$(hex "0x$(nm --dynamic "$LIBC" | sed -n 's/ T qsort@.*//p') + 2")
	expected=$(llvm-symbolizer-19 --no-debuginfod --debug-file-directory="${LIBC%/lib/*}/usr/lib/debug" \
		--basenames --functions=none --obj "$LIBC" "$address")
	assert_matches "$expected" '^msort.c:[0-9]+:[0-9]+$'

	# First through the cache, which needs the installed symdb.
	assert_equal "$("$shims/llvm-symbolizer" --basenames --functions=none --obj "$LIBC" "$address")" "$expected"
	symdb add "$LIBC"
	assert_answers '"\(place) " + (.frames[0] | "\(.file | sub(".*/"; "")):\(.line):\(.column)")' -e libc.so.6 \
		<<<"$address => qsort+0x2 $expected"
	assert_equal "$("$shims/addr2line" -se "$LIBC" "$address")" "${expected%:*}"
}

@test "make install, with the caller's compiler and flags" {
	in_checkout make --silent --jobs=2 install PREFIX="$PWD/prefix" CC=clang CFLAGS='-O1 -frecord-command-line' \
		LDFLAGS=-Wl,-z,now
	local file
	for file in bin/symq bin/symdb lib/libsymq.so; do
		assert_readelf "prefix/$file" --string-dump=.GCC.command.line 'clang.* -O1 '
		assert_readelf "prefix/$file" --dynamic BIND_NOW
	done
	check_installation "$PWD/prefix"
}

@test "the Debian packages, which lintian accepts" {
	local package
	in_checkout dpkg-buildpackage --no-sign --jobs=2
	lintian --fail-on error,warning ./*.changes
	for package in symq libsymq1 libsymq-dev; do
		dpkg-deb --extract "$package"_*.deb root
	done
	ls root/lib/systemd/system/symdb.{service,timer} root/etc/default/symq root/usr/include/symq.h \
		root/usr/lib/*/libsymq.{a,so.1}
	assert_matches "$(dpkg-deb --info symq_*.deb postinst)" 'systemd-sysusers.*symdb\.timer'
	check_installation "$PWD/root/usr"
}
