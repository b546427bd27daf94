# Real Debian packages against independent tools. docs/accuracy.md gives the method and the results.

load ../cli/helpers

KERNEL_MODULE_STEP=25

# unpack SET: sets `root`.
unpack() {
	root=$("$BATS_TEST_DIRNAME/corpus" get "$1")/root
}

# check SCRIPT ARG...: shows the figures of a passing test too.
check() {
	run -0 python3 "$BATS_TEST_DIRNAME/$1.py" "${@:2}" || fail "$output" || return
	printf '#   %s\n' "${lines[@]}" >&3
}

# frames_match NAME ADDRESS_COUNT PERCENT FILE...
frames_match() {
	local reports=${SYMQ_BUILD:-$REPO/build}/accuracy
	mkdir -p "$reports"
	check compare_frames --report "$reports/$1.txt" --addresses "$2" --at-least "$3" "${@:4}"
}

libraries_match() {
	unpack "$1"
	symdb add "$root"
	frames_match "$1" 10000 99.5 "$root"/usr/lib/debug/.build-id/*/*.debug
}

modules_match() {
	local modules
	unpack "$1"
	mapfile -t modules < <(find "$root/usr/lib/debug" -name '*.ko' | LC_ALL=C sort | sed -n "1~${KERNEL_MODULE_STEP}p")
	symdb add "${modules[@]}"
	frames_match "$1-modules" 5000 99.5 "${modules[@]}"
}

vmlinux_matches() {
	unpack "$1"
	symdb add "$root"/usr/lib/debug/boot/vmlinux-*
	check compare_symbols --system-map "$root"/usr/lib/debug/boot/{System.map,vmlinux}-*
	frames_match "$1" "$2" "$3" "$root"/usr/lib/debug/boot/vmlinux-*
}

exports_resolve() {
	local libraries
	unpack "$1"
	mapfile -t libraries < <(find "$root" -type f -name '*.so*' ! -name '*.py')
	symdb add "$root"
	check compare_symbols "${libraries[@]}"
}

@test "amd64 vmlinux: System.map and frames" { vmlinux_matches kernel-amd64 30000 99.9; }
@test "arm64 vmlinux: System.map and frames" { vmlinux_matches kernel-arm64 5000 99.5; }
@test "armhf vmlinux: System.map and frames" { vmlinux_matches kernel-armhf 5000 99.5; }
@test "ppc64el vmlinux: System.map and frames" { vmlinux_matches kernel-ppc64el 5000 99.5; }
@test "s390x vmlinux: System.map and frames" { vmlinux_matches kernel-s390x 5000 99.5; }

@test "amd64 modules: frames" { modules_match kernel-amd64; }
@test "arm64 modules: frames" { modules_match kernel-arm64; }
@test "armhf modules: frames" { modules_match kernel-armhf; }
@test "ppc64el modules: frames" { modules_match kernel-ppc64el; }
@test "s390x modules: frames" { modules_match kernel-s390x; }

@test "amd64 libc: frames" { libraries_match libc-amd64; }
@test "arm64 libc: frames" { libraries_match libc-arm64; }
@test "armhf libc: frames" { libraries_match libc-armhf; }
@test "ppc64el libc: frames" { libraries_match libc-ppc64el; }
@test "s390x libc: frames" { libraries_match libc-s390x; }
@test "librados: frames of C++" { libraries_match rados-amd64; }
@test "liblua: frames through dwz" { libraries_match lua-amd64; }

@test "ppc64 ELFv1: every export resolves at its code" { exports_resolve cross-ppc64; }
@test "riscv64: every export resolves at its code" { exports_resolve cross-riscv64; }
