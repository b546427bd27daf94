# Shared by the tests of symdb: `load helpers`, then `load database`.

export RELEASE=6.1.0-rules # as in banner.S and module.c
export PARTS=$BATS_SUITE_TMPDIR/database-parts

# Builds $PARTS, once for all test files: libraries, kernels, modules and the library of faults.
build_parts() {
	(
		flock 9
		[[ -d $PARTS ]] && exit
		mkdir "$PARTS.new" && cd "$PARTS.new" || exit
		cc -shared -fPIC -O1 "$FIXTURES/database/faults.c" -o faults.so || exit
		# dwz cannot read clang's DWARF.
		gcc -g -O2 -fPIC -c "$RULES/chain.c" -o chain.o || exit
		ld -shared --build-id chain.o -o whole.so && address_of whole.so probe >address || exit
		printf '%s\n' "leaf chain-inner.c:$(line_of "$RULES/chain-inner.c" leaf)" \
			"middle chain-inner.c:$(line_of "$RULES/chain-inner.c" middle)" \
			"outer chain.c:$(line_of "$RULES/chain.c" outer)" >frames
		cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o module.o || exit
		cross_cc x86_64 -c "$RULES/banner.S" -o banner.o && mv "$PARTS.new" "$PARTS"
	) 9>"$PARTS.lock"
}

setup_file() {
	build_parts
}

# ---- Objects. Each gets the build ID `id_of SEED`. ----

id_of() {
	local digest
	digest=$(sha1sum <<<"$1") && echo "${digest%% *}"
}

# make_library FILE SEED: a build of chain.c, with no SONAME.
make_library() {
	mkdir -p "$(dirname "$1")" && ld -shared --build-id="0x$(id_of "$2")" "$PARTS/chain.o" -o "$1"
}

# make_kernel FILE SEED
make_kernel() {
	mkdir -p "$(dirname "$1")" &&
		binutil x86_64 ld --entry=0 --build-id="0x$(id_of "$2")" "$PARTS/banner.o" -o "$1"
}

# make_module FILE SEED: its name is `demo`.
make_module() {
	mkdir -p "$(dirname "$1")" && binutil x86_64 ld -r --build-id="0x$(id_of "$2")" "$PARTS/module.o" -o "$1"
}

# make_kernel_tree FOLDER BUILD: an installed kernel and a module, of seeds BUILD-kernel and BUILD-module.
make_kernel_tree() {
	make_kernel "$1/usr/lib/debug/boot/vmlinux-$RELEASE" "$2-kernel" &&
		make_module "$1/lib/modules/$RELEASE/kernel/demo.ko" "$2-module"
}

# make_split_library RUNTIME_TREE DEBUG_TREE SEED: libSEED.so and its debug file, where Debian puts them.
make_split_library() {
	local id library=$1/usr/lib/lib$3.so debug
	id=$(id_of "$3")
	debug=$2/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	mkdir -p "${debug%/*}" && make_library "$library" "$3" &&
		objcopy --only-keep-debug "$library" "$debug" && objcopy --strip-all "$library"
}

# make_deb TREE OUTPUT NAME VERSION [DPKG_DEB_OPTION]...
make_deb() {
	mkdir -p "$1/DEBIAN" "$(dirname "$2")" && chmod 755 "$1/DEBIAN" &&
		printf '%s\n' "Package: $3" "Version: $4" 'Architecture: amd64' 'Maintainer: Tests <tests@example.org>' \
			'Description: for tests' >"$1/DEBIAN/control" &&
		dpkg-deb --root-owner-group -z1 "${@:5}" --build "$1" "$2" >/dev/null && rm -r "$1/DEBIAN"
}

# ---- Looking at a database ----

sql() {
	sqlite3 -readonly "$SYMQ_DB/catalog.sqlite" "$1"
}

# index_of SEED: the path of that object's index.
index_of() {
	echo "$SYMQ_DB/$(sql "SELECT index_file FROM objects WHERE id = '$(id_of "$1")'")"
}

# flip_bit FILE OFFSET
flip_bit() {
	poke "$1" "$2" "$(printf '\\x%02x' $(($(od -An -tu1 -j"$2" -N1 "$1") ^ 1)))"
}

# faulty [SETTING=VALUE]... COMMAND...: runs it with faults.c, which names the settings.
faulty() {
	: >"$BATS_TEST_TMPDIR/calls"
	pinned env LD_PRELOAD="$PARTS/faults.so" ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" \
		FAULT_COUNTER="$BATS_TEST_TMPDIR/calls" "$@"
}

# How many calls the last `faulty` counted.
calls_counted() {
	stat -c %s "$BATS_TEST_TMPDIR/calls"
}

# assert_tally ADDED UPDATED UNCHANGED SKIPPED FAILED: after `run --separate-stderr symdb ... --json`.
assert_tally() {
	assert_equal "${output?}" "{\"added\":$1,\"updated\":$2,\"unchanged\":$3,\"skipped\":$4,\"failed\":$5}"
}

# assert_add "ADDED UPDATED UNCHANGED SKIPPED FAILED" ARGUMENT...
assert_add() {
	local counts
	read -ra counts <<<"$1"
	run "-$((counts[4] > 0))" --separate-stderr symdb add --json "${@:2}" && assert_tally "${counts[@]}"
}

# assert_lines SEED [SYMQ_OPTION]...: that library has its inline frames.
assert_lines() {
	assert_equal "$(symq -e "$(id_of "$1")" "${@:2}" "$(<"$PARTS/address")" | awk 'NR > 1 { sub(".*/", "", $2); print $1, $2 }')" \
		"$(<"$PARTS/frames")"
}

# assert_modules KERNEL_SEED MODULE_SEED...: exactly these answer for that kernel.
assert_modules() {
	local seed
	assert_equal "$(symq --json -k "$(id_of "$1")" 'demo_work [demo]' | grep -Po '"id": ?"\K\w+' | sort)" \
		"$(for seed in "${@:2}"; do id_of "$seed"; done | sort)"
}

# assert_same_indexes DATABASE DATABASE
assert_same_indexes() {
	diff -r "$1/objects" "$2/objects"
}

# assert_tidy: the database verifies, and holds nothing but its catalog, its lock and its objects' indexes.
assert_tidy() {
	symdb verify >"$BATS_TEST_TMPDIR/verified" || fail "$(<"$BATS_TEST_TMPDIR/verified")" || return
	assert_equal "$(cd "$SYMQ_DB" && echo *)" 'catalog.sqlite lock objects'
}
