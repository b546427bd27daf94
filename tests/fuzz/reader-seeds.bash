# Seeds for the targets `lines`, `go`, `rpm` and `kernel_image`. make-seeds calls each function in that target's folder.

make_line_tables() {
	binutil x86_64 objcopy --dump-section .debug_line=dwarf5 ../elf/chain.so /dev/null
	binutil s390x objcopy --dump-section .debug_line=dwarf4 ../elf/chain-dwarf4 /dev/null
}

# Each is the table, followed by its 28 bytes of inlining trees.
make_go_tables() {
	local version
	for version in 2 16 18 20; do
		cross_cc x86_64 "-DGO=$version" -Wl,--build-id=none,-n,--entry=0,-Ttext=0,--section-start=.gopclntab=0x10000 \
			-Wl,--section-start=.rodata=0x10200,-Tdata=0x10400 "$RULES/go-table.S" -o "../elf/go-$version"
		binutil x86_64 objcopy -O binary -j .gopclntab -j .rodata "../elf/go-$version" "$version"
		truncate --size=$((0x200 + 28)) "$version"
	done
}

# Two hard links, with a payload as RPM 6 writes it.
make_stripped_rpm() {
	python3 - >stripped.rpm <<-'EOF'
		import struct, sys
		tags = {1000: (1, b"demo\0"), 1028: (2, struct.pack(">2I", 4, 4)), 1030: (2, b"\x81\xa4" * 2),
		        1096: (2, struct.pack(">2I", 1, 1)), 1116: (2, bytes(8)), 1117: (2, b"a\0b\0"), 1118: (1, b"/lib/\0")}
		entries = values = b""
		for tag, (count, value) in tags.items():
		    entries += struct.pack(">4I", tag, 0, len(values), count)
		    values += value
		start = b"\x8e\xad\xe8\x01" + bytes(4)
		sys.stdout.buffer.write(b"\xed\xab\xee\xdb" + bytes(92) + start + bytes(8) + start +
		                        struct.pack(">2I", len(tags), len(values)) + entries + values +
		                        b"07070X00000000\0\0" b"07070X00000001\0\0\x7fELF" b"070701" + bytes(10))
	EOF
	cp stripped.rpm ../package
}

make_boot_images() {
	build_kernel aarch64 vmlinux 6.1 text && make_image vmlinux Image && make_zboot Image zboot lzop
	build_kernel x86_64 vmlinux 7.0 && make_bzimage x86_64 vmlinux bzImage lz4 -l
	rm vmlinux ./*.*
}
