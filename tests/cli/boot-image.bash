# Small kernels with kallsyms tables, and their boot images: `load helpers`, then `load boot-image`.

# build_kernel ARCH OUTPUT VERSION [OPTION]...: options are those of make_kallsyms.py, and `text` for no KALLSYMS_ALL.
# Leaves the listed symbols in OUTPUT.map.
build_kernel() {
	local flags=("-Wl,--entry=0,--no-warn-rwx-segments,--build-id=0x$(printf '%040d' 7)" "$FIXTURES/kernel/image.S" -T "$FIXTURES/kernel/image.ld")
	local kinds=a-zB-Z offset=0
	[[ $3 != 4.19 ]] || offset=0x80000
	[[ $* != *text* ]] || kinds=tT
	[[ $* != *percpu* ]] || flags+=(-DPER_CPU_AT_0)
	case $1 in
	i386) flags=("-Wl,--defsym=BASE=0xc1000000" "${flags[@]}") ;;
	x86_64) flags=("-Wl,--defsym=BASE=0xffffffff81000000" "${flags[@]}") ;;
	*) flags=("-Wl,--defsym=BASE=0xffff800008000000+$offset,-pie,-z,notext,--no-apply-dynamic-relocs" "-DTEXT_OFFSET=$offset" "${flags[@]}") ;;
	esac
	cross_cc "$1" "${flags[@]}" -o "$2" &&
		binutil "$1" nm -n "$2" | grep " [$kinds] " | grep -v ' a ' >"$2.map" &&
		"$REPO/tests/cli/make_kallsyms.py" "${@:3}" <"$2.map" >"$2.s" && cross_cc "$1" "${flags[@]}" "$2.s" -o "$2"
}

le32() {
	printf %b "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"
}

# make_bzimage ARCH VMLINUX OUTPUT COMPRESSOR...
make_bzimage() {
	binutil "$1" objcopy --strip-all "$2" "$3.elf" && "${@:4}" <"$3.elf" >"$3.payload" || return
	[[ $4 == gzip ]] || le32 "$(stat -c %s "$3.elf")" >>"$3.payload"
	{ head -c $((0x248)) /dev/zero && le32 100 && le32 "$(stat -c %s "$3.payload")" &&
		head -c $((3 * 512 + 100 - 0x250)) /dev/zero && cat "$3.payload" && echo the decompressor; } >"$3" &&
		poke "$3" 0x1f1 '\x02' && poke "$3" 0x202 'HdrS\x0f\x02'
}

# make_image VMLINUX OUTPUT
make_image() {
	binutil aarch64 objcopy -O binary "$1" "$2"
}

# make_zboot IMAGE OUTPUT COMPRESSOR...
make_zboot() {
	"${@:3}" <"$1" >"$2.payload" &&
		{ printf 'MZ\0\0zimg' && le32 64 && le32 "$(stat -c %s "$2.payload")" && head -c 48 /dev/zero &&
			cat "$2.payload" && echo the decompressor; } >"$2"
}

# build_running_kernel OUTPUT SLIDE [UNLISTED]: the memory of a kernel with kallsyms, BTF and ORC, for make_kdump.py.
# kallsyms lacks the symbols that match UNLISTED.
build_running_kernel() {
	local flags=("-Wl,--entry=0,--build-id=none,--no-warn-rwx-segments,--defsym=SLIDE=0x$2" -mcmodel=kernel
		"$FIXTURES"/kernel/crashed.{c,S} -T "$FIXTURES/kernel/crashed.ld")
	clang --target=bpf -g -c "$FIXTURES/kernel/crashed.c" -o "$1.bpf" &&
		llvm-objcopy --dump-section ".BTF=$1.btf" "$1.bpf" && cross_cc x86_64 "${flags[@]}" -o "$1" &&
		binutil x86_64 nm -n "$1" | grep ^ffffffff8 | grep -Ev " (${3-})$" |
		"$REPO/tests/cli/make_kallsyms.py" 6.4 >"$1.s" &&
		printf '.section .BTF, "a"\n.incbin "%s"\n' "$1.btf" >>"$1.s" && cross_cc x86_64 "${flags[@]}" "$1.s" -o "$1"
}
