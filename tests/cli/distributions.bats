#!/usr/bin/env bats
# What other distributions do to their files: prelink, SUSE's names, and RPM 6's payload.

load helpers
load database

# Builds a library at 0 and the same one moved, as prelink leaves it: with one build ID.
build_prelinked() {
	local id=-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	build_chain x86_64 zero.so "$id"
	build_chain x86_64 moved.so "$id" -Wl,-Ttext-segment=0x3000000000
	objcopy --only-keep-debug zero.so lib.debug
	objcopy --strip-all moved.so lib.so
	probe=$(address_of moved.so probe)
}

@test "a prelinked library and its debug file answer at the library's addresses, in either order" {
	build_prelinked
	symdb add lib.debug
	assert_chain "$probe" -e ./lib.so
	symdb add lib.so
	assert_chain "$probe"
	assert_answers place <<<"$(address_of zero.so probe) => none"
	symdb --db other add lib.so
	symdb --db other add lib.debug
	assert_same_indexes "$SYMQ_DB" other
}

@test "a prelinked library has its MiniDebugInfo moved, and is not taken for the unmoved one in the database" {
	build_prelinked
	objcopy --strip-debug lib.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz lib.so
	symdb add zero.so
	assert_answers 'place + " " + .symbol.source' -e ./lib.so <<-EOF
		$(address_of moved.so internal 1) => internal+0x1 minidebuginfo
		$(address_of zero.so internal 1) => none
	EOF
	run -1 --separate-stderr symdb add lib.so
	assert_stderr 'its code lies elsewhere .* prelink'
}

@test "SUSE's vmlinux-RELEASE.debug, whose banner is stripped, has the release" {
	local release=5.14.21-150500.55.65-default
	cross_cc x86_64 -g -O2 -Wl,--entry=outer,--defsym=imported=outer "$RULES/chain.c" "$RULES/banner.S" -o vmlinux
	objcopy --only-keep-debug vmlinux "vmlinux-$release.debug"
	symdb add vmlinux-*.debug
	assert_chain "$(address_of vmlinux probe)" -k "$release"
}

@test "an RPM whose payload leaves names and sizes to the header gives what an ordinary one does" {
	local method tally sources='SELECT member, package, version FROM sources ORDER BY 1'
	mkdir -p runtime/{lib,usr/lib64} debug/usr/lib/debug
	make_library runtime/usr/lib64/liba.so a
	make_library runtime/usr/lib64/libm.so b
	ln runtime/usr/lib64/{liba.so,libz.so}
	ln -s liba.so runtime/usr/lib64/libb.so
	echo odd. >runtime/lib/text
	rpmbuild --quiet -bb --target x86_64 --define "_topdir $PWD/rpm" --define "trees $PWD" \
		--define "_dbpath $PWD/rpm/db" --define "_tmppath $PWD" --define '_binary_payload w.ufdio' \
		"$FIXTURES/database/demo.spec"
	tally=$(symdb --db ordinary add --json rpm/RPMS/*/demo-1*)
	for method in xz lzma bzip2; do
		python3 "$BATS_TEST_DIRNAME/strip_payload.py" rpm/RPMS/*/demo-1* stripped.rpm "$method"
		rm -rf "$SYMQ_DB"
		run -0 symdb add --json stripped.rpm
		assert_equal "$output" "$tally"
		assert_same_indexes "$SYMQ_DB" ordinary
		assert_equal "$(sql "$sources")" "$(SYMQ_DB=ordinary sql "$sources")"
		assert_lines a

		head -c -200 stripped.rpm >short.rpm
		run -1 --separate-stderr symdb --db short add short.rpm
		assert_stderr 'short.rpm: .*cut short'
	done
}
