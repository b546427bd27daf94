# Builds the kernels and dumps of fixtures/vmcore: `load helpers`, then `load vmcore`.

VMCORE=$FIXTURES/vmcore
SLIDE=0x2400000
declare -gA KERNEL_TEXT=([x86_64]=0xffffffff81000000 [aarch64]=0xffff800008000000)
declare -gA MODULE_TEXT=([x86_64]=0xffffffffc0100000 [aarch64]=0xffff800000100000)

# link_kernel ARCH SLIDE OUTPUT CC_OPTION...: x86-64 has its per-CPU variables at address 0.
link_kernel() {
	local per_cpu=1
	[[ $1 != x86_64 ]] || per_cpu=0
	cross_cc "$1" -g -fno-asynchronous-unwind-tables "$VMCORE/kernel/sched/core.c" "$VMCORE/$1.S" \
		-Wl,--entry=0,--build-id=none,-z,max-page-size=4096,--no-warn-rwx-segments \
		"-Wl,--defsym=TEXT=$(hex "${KERNEL_TEXT[$1]} + $2"),--defsym=MODULES=${MODULE_TEXT[$1]},--defsym=PER_CPU=$per_cpu" \
		-T "$VMCORE/kernel.ld" -o "${@:3}"
}

# release_of LINUX: 601 is 6.1.0-test.
release_of() {
	echo "$(($1 / 100)).$(($1 % 100)).0-test"
}

# build_crashed_kernel FOLDER ARCH LINUX BUILD [CC_OPTION]...: vmlinux and demo.ko to index, and the image of both
# as they ran. BUILD is the byte that their build IDs repeat.
build_crashed_kernel() {
	local release
	release=$(release_of "$3")
	local options=("-DLINUX=$3" "-DRELEASE=\"$release\"" "-DBUILD=0x$4" "${@:5}")
	mkdir -p "$1"
	cross_cc "$2" "${options[@]}" -r "$VMCORE/module.S" "-Wl,--build-id=0x$4$4$4$4d0d0d0d0" -o "$1/demo.ko"
	# The linker would drop a note of the usual name.
	binutil "$2" objcopy --rename-section .note.gnu.build-id=.loaded_note "$1/demo.ko" "$1/loaded.ko"
	link_kernel "$2" "$SLIDE" "$1/image" "${options[@]}" -DRUNNING "-Wl,$1/loaded.ko"
	link_kernel "$2" 0 "$1/vmlinux" "${options[@]}"
	binutil "$2" objcopy --wildcard --strip-symbol={'at_*','*_return','demo_*'} "$1/vmlinux"
	binutil "$2" objcopy --wildcard --strip-symbol='at_*' "$1/demo.ko"
	sed "s/@RELEASE@/$release/" "$VMCORE/panic.txt" >"$1/log"
	echo "$3" >"$1/version"
}

# make_vmcore FOLDER [OPTION]...: prints a dump of that kernel.
make_vmcore() {
	python3 "$REPO/tests/cli/make_vmcore.py" "$1/image" "$1/log" --linux "$(<"$1/version")" "${@:2}"
}
