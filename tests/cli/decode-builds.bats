#!/usr/bin/env bats
# Which build a log is decoded against, and that it is never the wrong one.

load helpers
load decode

# `right` printed the logs. `rebuilt` and `newer` share its release, and `other` its sizes but for two functions.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_kernel x86_64 right/vmlinux
	build_module x86_64 right/demo.ko
	build_kernel x86_64 rebuilt/vmlinux -DGROWN
	build_module x86_64 rebuilt/demo.ko -DGROWN
	VERSION=6.1.2-1 build_kernel x86_64 newer/vmlinux
	RELEASE=6.2.0-other build_kernel x86_64 other/vmlinux -DGROWN
	RELEASE=6.2.0-other build_module x86_64 other/demo.ko
}

add() {
	symdb add "${@/#/$BATS_FILE_TMPDIR/}"
}

id_of() {
	build_id_of "$BATS_FILE_TMPDIR/$1"
}

# assert_builds FILE... < LOG: the objects that give the `found` answers, in order.
assert_builds() {
	local file expected=()
	for file; do expected+=("$(id_of "$file")"); done
	run "-${DECODE_STATUS:-0}" --separate-stderr symq --decode --json
	assert_json '.answers[] | select(.status == "found") | .object.id' "$(printf '%s\n' "${expected[@]}")"
}

OTHER_HEADER='CPU: 0 PID: 1 Comm: init Not tainted 6.2.0-other #1  Debian 6.1.1-1'
SAME_IN_ALL=' kthread+0x8/0x10'
FITS='return kthread+0x8 @kthread'
IN_MODULE=' demo_work+0x8/0x20 [demo]'
MODULE_FITS='return demo_work+0x8 @work_call'

@test "the release picks the kernel and its modules, from any line that has it" {
	local line
	add right other
	for line in "$OTHER_HEADER" \
		'CPU: 1 UID: 0 PID: 7 Comm: a #2 b Kdump: loaded Tainted: G    W  OE   6.2.0-other #1 PREEMPT(full)' \
		'      Not tainted 6.2.0-other #1 Debian 6.1.1-1^M' \
		'Linux version 6.2.0-other (builder@example.org) (gcc (Debian 12.2.0-14)) #1 SMP Debian 6.1.1-1 (2026-07-02)'; do
		assert_builds other/vmlinux other/demo.ko <<<"$line"$'\n'"$SAME_IN_ALL"$'\n'"$IN_MODULE"
		refute_stderr .
	done
}

@test "the package version tells two builds of one release apart, and then the sizes do" {
	add right newer rebuilt
	assert_builds newer/vmlinux <<<"${HEADER/6.1.1-1/6.1.2-1}"$'\n'"$SAME_IN_ALL"
	assert_builds rebuilt/vmlinux <<<"$HEADER"$'\n panic+0x8/0x20'
	refute_stderr .
	run -0 --separate-stderr symq --decode --json <<<"$HEADER"$'\n'"$SAME_IN_ALL"
	assert_json '.answers | length' 2
	assert_said_once '2 indexed builds fit.*-k'
}

@test "build IDs pick vmlinux and a module, whatever else fits" {
	add right rebuilt
	assert_builds rebuilt/vmlinux rebuilt/demo.ko <<-EOF
		$HEADER $(id_of rebuilt/vmlinux)
		$SAME_IN_ALL
		 demo_init+0x8/0x1000 [demo $(id_of rebuilt/demo.ko)]
	EOF
	refute_stderr .
}

@test "a build ID that is not indexed is a wrong build, though release and sizes fit" {
	local unknown=0123456789abcdef0123456789abcdef01234567
	add right
	assert_decodes <<-EOF
		$HEADER $unknown
		$SAME_IN_ALL => return mismatch
		 demo_work+0x8/0x20 [demo $(id_of right/demo.ko)] => $MODULE_FITS
	EOF
	assert_said_once "wrong build.*$unknown"
	assert_decodes <<-EOF
		$HEADER
		 demo_work+0x8/0x20 [demo $unknown] => return mismatch
	EOF
	assert_said_once 'demo'
}

@test "a module's build ID refutes its other frames too" {
	add right
	assert_decodes <<-EOF
		$HEADER
		RIP: 0010:demo_work+0x8/0x20 [demo] => pc mismatch
		 demo_work+0x8/0x20 [demo 0123456789abcdef0123456789abcdef01234567] => return mismatch
	EOF
	assert_said_once 'wrong build.*demo'
}

@test "a short build ID matches the log's padded one" {
	build_kernel x86_64 short/vmlinux -Wl,--build-id=0x1122334455667788
	build_module x86_64 short/demo.ko -Wl,--build-id=0x99aabbccddeeff11
	symdb add short
	assert_decodes <<-EOF
		$HEADER 1122334455667788000000000000000000000000
		$SAME_IN_ALL => $FITS
		 demo_work+0x8/0x20 [demo 99aabbccddeeff11000000000000000000000000] => $MODULE_FITS
	EOF
}

@test "another package version is a wrong build, said once, and nothing is decoded" {
	add right
	assert_decodes <<-EOF
		${HEADER/6.1.1-1/6.1.2-1}
		$SAME_IN_ALL => return mismatch
		$IN_MODULE => return mismatch
		 [<ffffffff81000010>] => return none
		Kernel Offset: disabled
	EOF
	assert_said_once "wrong build: .*$RELEASE #1 Debian 6.1.2-1, not $RELEASE 6.1.1-1 .*symdb add"
	sed 's/6.1.1-1/6.1.2-1/' "$DECODE/panic.log" >log
	run -1 --separate-stderr symq --decode log
	assert_equal "$output" "$(<log)"
}

@test "sizes that do not fit condemn the build that the header names, and its frames that do fit" {
	add rebuilt
	assert_decodes <<-EOF
		$HEADER
		$SAME_IN_ALL => return mismatch
		 panic+0x8/0x10 => return mismatch
		 vfs_write+0x10/0x20 => return mismatch
		 demo_init+0x8/0x1000 [demo] => return mismatch
	EOF
	assert_said_once 'wrong build: the sizes'
}

@test "one garbled function is a mismatch, and leaves the others alone" {
	add right
	assert_decodes <<-EOF
		$HEADER
		 panic+0x8/0x1 => return mismatch
		 panic+0x8/0x1 => return mismatch
		$SAME_IN_ALL => $FITS
	EOF
	assert_said_once 'mismatch'
}

@test "a module of another build is condemned alone" {
	add right/vmlinux rebuilt/demo.ko
	assert_decodes <<-EOF
		$HEADER
		$IN_MODULE => return mismatch
		 demo_gone+0x8/0x10 [demo] => return mismatch
		 demo_init+0x8/0x1000 [demo] => return mismatch
		$SAME_IN_ALL => $FITS
	EOF
	assert_said_once 'wrong build.*demo'
}

@test "a kernel that is not indexed is named once, and no other stands in" {
	add other
	assert_decodes <<-EOF
		$HEADER
		$SAME_IN_ALL => return none
		$IN_MODULE => return none
		$HEADER
		$SAME_IN_ALL => return none
	EOF
	assert_said_once "kernel $RELEASE #1 Debian 6.1.1-1, which is not indexed.*symdb add"
}

@test "a module that is not indexed is named once" {
	add right/vmlinux other
	assert_decodes <<-EOF
		$HEADER
		$IN_MODULE => return none
		$IN_MODULE => return none
		$SAME_IN_ALL => $FITS
	EOF
	assert_said_once 'module demo is not indexed'
}

@test "modules answer without their vmlinux, unless their package is another version of the kernel's" {
	local version
	for version in 6.1.1-1 6.1.2-1; do
		mkdir -p "$version/DEBIAN" "$version/lib/modules/$RELEASE/kernel"
		printf 'Package: linux-image\nVersion: %s\nArchitecture: amd64\nMaintainer: test\nDescription: test\n' \
			"$version" >"$version/DEBIAN/control"
		cp "$BATS_FILE_TMPDIR/right/demo.ko" "$version/lib/modules/$RELEASE/kernel"
		dpkg-deb --build "$version"
		symdb add --db "$version.db" "$version.deb"
	done
	assert_decodes --db 6.1.1-1.db <<-EOF
		$HEADER
		$IN_MODULE => $MODULE_FITS
		$SAME_IN_ALL => return none
	EOF
	assert_said_once 'not indexed'
	assert_decodes --db 6.1.1-1.db <<<"$IN_MODULE => $MODULE_FITS"
	assert_decodes --db 6.1.2-1.db <<<"$HEADER"$'\n'"$IN_MODULE => return mismatch"
}

@test "without a header, the one kernel that fits every size is chosen, and that is said" {
	add right other
	assert_builds other/{vmlinux,vmlinux,demo.ko} <<<"$SAME_IN_ALL"$'\n panic+0x8/0x20\n'"$IN_MODULE"
	assert_said_once 'names no kernel; chose 6.2.0-other'
	run -0 --separate-stderr symq --decode --json <<<"$SAME_IN_ALL"
	assert_json '[.answers[].object.release]' "[\"$RELEASE\",\"6.2.0-other\"]"
	assert_said_once '2 indexed builds fit'
}

@test "without a header, where no kernel fits every size, neither they nor their modules answer" {
	add other
	assert_decodes <<-EOF
		$SAME_IN_ALL => return none
		 panic+0x8/0x10 => return none
		$IN_MODULE => return mismatch
	EOF
	assert_stderr 'no indexed kernel fits'
}

@test "BPF programs count against no kernel" {
	add right
	assert_decodes <<-EOF
		 bpf_prog_6deef7357e7b4530_filter+0x1c/0x54 => return none
		 bpf_trampoline_6442453466+0x47/0x1000 => return none
		$SAME_IN_ALL => $FITS
	EOF
}

@test "-k and -e settle a log without a header, and do not overrule one with" {
	local options
	add right other
	for options in '-k 6.2.0-other' "-e $BATS_FILE_TMPDIR/other/vmlinux"; do
		# shellcheck disable=SC2086
		assert_decodes $options <<<"$SAME_IN_ALL => $FITS"
		refute_stderr .
		# shellcheck disable=SC2086
		assert_decodes $options <<<"$HEADER"$'\n'"$SAME_IN_ALL => return mismatch"
		assert_said_once "wrong build: the log is from kernel $RELEASE .*not 6.2.0-other"
	done
	assert_decodes -k 6.2.0-other <<-EOF
		 panic+0x8/0x10 => return mismatch
		 vfs_write+0x10/0x20 => return mismatch
		$SAME_IN_ALL => return mismatch
	EOF
	assert_said_once 'wrong build'
}

@test "-e and -k bring in no module of another release" {
	add right other/demo.ko
	assert_decodes -e demo <<<"$HEADER"$'\n'"$IN_MODULE => $MODULE_FITS"
	assert_decodes -e "$(id_of other/demo.ko)" <<<"$HEADER"$'\n'"$IN_MODULE => return mismatch"
	assert_said_once 'wrong build.*demo'
	assert_decodes -k 6.2.0-other <<<"$HEADER"$'\n'"$IN_MODULE => return mismatch"
	assert_said_once 'wrong build.*not 6.2.0-other'
}

@test "-e decodes against a vmlinux with no database" {
	assert_decodes -e "$BATS_FILE_TMPDIR/right/vmlinux" <<-EOF
		$HEADER
		$SAME_IN_ALL => $FITS
		$IN_MODULE => return none
	EOF
	[[ ! -e $SYMQ_DB ]]
}

@test "each boot has its own kernel, and a WARN's first line belongs to the header after it" {
	add right other
	assert_builds right/vmlinux other/vmlinux other/vmlinux right/vmlinux <<-EOF
		$HEADER
		$SAME_IN_ALL
		------------[ cut here ]------------
		WARNING: CPU: 0 PID: 1 at fs/x.c:1 kthread+0x8/0x10
		$OTHER_HEADER
		$SAME_IN_ALL
		Linux version $RELEASE (builder@example.org) (cc) #1 SMP Debian 6.1.1-1
		$SAME_IN_ALL
	EOF
}

@test "a slide does not outlive its boot" {
	local found='return vfs_write+0x10 @check @write_call'
	add right
	assert_decodes <<-EOF
		$HEADER
		 [<ffffffff84c00010>] => $found
		Kernel Offset: 0x3c00000 from 0xffffffff81000000
		$HEADER
		 [<ffffffff81200010>] => $found
		Kernel Offset: 0x200000 from 0xffffffff81000000
		[   50.000000] $HEADER
		[   50.000000]  [<ffffffff81200010>] => return none
		[    9.000000] $HEADER
		[    9.000000]  [<ffffffff81400010>] vfs_write+0x10/0x20 => $found
		[    3.000000] $HEADER
		[    3.000000]  [<ffffffff81400010>] => return none
	EOF
}

@test "a boot that is longer than the window keeps its kernel and its line numbers" {
	add right other
	{
		echo "$HEADER"
		seq 40000
		echo "$SAME_IN_ALL"
	} >log
	assert_equal "$(decoded log 2>&1)" "40002 $FITS"
	symq --decode log | head -n 40002 | cmp - log
}

@test "answers come while the input is still open" {
	local answer process
	add right other
	mkfifo in out
	symq --decode --json <in >out 3>&- &
	process=$!
	exec 5>in 6<out
	printf '%s\n' "$HEADER" "$SAME_IN_ALL" >&5
	read -r -t 60 answer <&6
	assert_matches "$answer" "\"log_line\":2,.*$RELEASE"
	printf '%s\n' "$OTHER_HEADER" "$SAME_IN_ALL" >&5
	read -r -t 60 answer <&6
	assert_matches "$answer" '"log_line":4,.*6.2.0-other'
	exec 5>&-
	wait "$process"
}

@test "a damaged index is an error under each frame, and the log is kept" {
	add right/vmlinux
	chmod u+w "$SYMQ_DB"/objects/*/*.symq
	truncate --size=100 "$SYMQ_DB"/objects/*/*.symq
	run -2 --separate-stderr symq --decode "$DECODE/panic.log"
	assert_said_once '\.symq'
	assert_equal "$(grep -v '^    | (error' <<<"$output")" "$(<"$DECODE/panic.log")"
}
