#!/usr/bin/env bats
# Kernels from their boot images. tests/real/boot-images.bats has Debian's.

load helpers
load database
load boot-image

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_kernel x86_64 x86 6.1 percpu && make_bzimage x86_64 x86 bzImage gzip
	build_kernel aarch64 arm 6.1 text && make_image arm Image
}

setup() {
	isolate
	cp "$BATS_FILE_TMPDIR"/{x86,x86.map,bzImage,arm,arm.map,Image} .
}

# assert_kernel IMAGE VMLINUX: each function is where the linker put it, and the build is the same.
assert_kernel() {
	rm -rf "$SYMQ_DB"
	symdb add "$1"
	grep -E ' (function|long|start_)' "$2.map" >functions
	cut -d' ' -f3 functions | symq -e "$(build_id_of "$2")" | awk '/^0x/ { print substr($1, 3), $2, $3, $4 }' >found
	diff <(sed 's/+0x0\/0x[0-9a-f]*//' found) <(awk '{ print $1, $3, "[vmlinux 6.1.0-image]" }' functions)
	assert_matches "$(<found)" ' function1\+0x0/0x14 .* start_kernel\+0x0/0x20'
}

@test "a bzImage with each layout of kallsyms" {
	local layout
	for layout in '4.19 percpu' '5.10 whole' '6.4 percpu' 6.4 7.0; do
		# shellcheck disable=SC2086 # with its options
		build_kernel x86_64 vmlinux $layout && make_bzimage x86_64 vmlinux image gzip
		assert_kernel image vmlinux
	done
	build_kernel i386 vmlinux 5.10 word32 && make_bzimage i386 vmlinux image gzip
	assert_kernel image vmlinux
	assert_kernel bzImage x86
	assert_answers '"\(.section) \(.section_offset) \(.symbol.source)"' <<<'runqueues => .data..percpu 0x40 kallsyms'
	assert_answers '.note | test("debug package")' <<<'function7 => true'
}

@test "variables are data, though their section has some code" {
	local file
	assert_matches "$(<x86.map)" ' t variable150'
	for file in bzImage x86; do
		symdb add --db "db-$file" "$file"
		assert_answers .note --db "db-$file" <<<'variable150 => data has no line information'
	done
}

@test "an Image, whose addresses are only in its relocations" {
	local layout
	for layout in 4.19 7.0; do
		build_kernel aarch64 vmlinux "$layout" && make_image vmlinux image
		assert_kernel image vmlinux
	done
}

@test "without KALLSYMS_ALL, exported variables have names, and what follows them has none" {
	assert_kernel Image arm
	assert_answers place <<-EOF
		$(address_of arm variable150) => variable150+0x0
		$(address_of arm variable150 8) => gap
	EOF
}

@test "each compression, in a bzImage, in zboot and around an Image" {
	local compressor file
	symdb add --db plain bzImage
	symdb add --db plain-arm Image
	# shellcheck disable=SC2086 # with its options
	for compressor in 'gzip -9' bzip2 lzma 'xz --check=crc32 --x86 --lzma2' 'lzop -9' 'lzop -1 --crc32' 'lz4 -l' 'zstd -19'; do
		rm -rf db-*
		make_bzimage x86_64 x86 packed $compressor && make_zboot Image zboot $compressor && $compressor <Image >vmlinuz
		for file in packed zboot vmlinuz; do
			symdb add --db "db-$file" "$file"
		done
		assert_same_indexes plain db-packed
		assert_same_indexes plain-arm db-zboot
		assert_same_indexes plain-arm db-vmlinuz
	done
}

@test "the vmlinux joins its boot image in either order, and then gives every symbol" {
	local pair
	for pair in x86:bzImage arm:Image; do
		rm -rf alone forwards backwards
		symdb add --db alone "${pair%:*}"
		symdb add --db forwards "${pair%:*}" && symdb add --db forwards "${pair#*:}"
		symdb add --db backwards "${pair#*:}" && symdb add --db backwards "${pair%:*}"
		assert_same_indexes forwards backwards
		diff <(symq --db alone --search '*') <(symq --db forwards --search '*')
		assert_answers .symbol.source --db forwards <<<'function7 => symtab'
	done
}

@test "a kernel package gives its kernel, and a boot loader in it is skipped" {
	mkdir -p tree/boot
	gzip <Image >tree/boot/vmlinuz-6.1.0-image
	head -c 4096 Image >tree/boot/u-boot.bin
	make_deb tree kernel.deb linux-image 6.1-1
	assert_add '1 0 0 1 0' kernel.deb
	assert_equal "$(sql 'SELECT release, version FROM kernels')" '6.1.0-image|6.1-1'
}

@test "a cut or damaged image is refused with the cause" {
	local names
	make_bzimage x86_64 x86 lzo lzop && make_zboot Image zboot zstd
	head -c 3000 bzImage >short && head -c 1000 zboot >short-zboot
	flip_bit bzImage 3000 && flip_bit lzo 3000
	names=$(($(address_of arm kallsyms_names) - $(address_of arm _text)))
	head -c "$names" Image >no-tables
	cp Image bad-names && poke bad-names "$names" '\x7f'
	cp Image bad-offsets && poke bad-offsets "$(address_of arm kallsyms_offsets) + 402 - $(address_of arm _text)" '\x7f'
	assert_add '0 0 0 0 7' short short-zboot bzImage lzo no-tables bad-names bad-offsets
	assert_equal "$(sql "SELECT substr(path, length('$PWD') + 2), reason FROM failures ORDER BY 1")" \
		"bad-names|its kallsyms names are damaged, or in a form that is not known
bad-offsets|its kallsyms addresses are damaged, or in a form that is not known
bzImage|damaged gzip data
lzo|damaged or cut short in its lzop data
no-tables|it has no kallsyms tables, or they are damaged
short|cut short: the kernel in it ends past the file's 3000 bytes
short-zboot|cut short: the kernel in it ends past the file's 1000 bytes"
}
