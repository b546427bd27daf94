#!/usr/bin/env bats
# Programs that run addr2line give the same report through the drop-in as through binutils.

load ../cli/helpers
load ../cli/dropin

setup_file() {
	ROOT=$("$BATS_TEST_DIRNAME/corpus" get kernel-amd64)/root
	SCRIPTS=$("$BATS_TEST_DIRNAME/corpus" kernel-scripts)
	VMLINUX=$(echo "$ROOT"/usr/lib/debug/boot/vmlinux-*)
	MODULES=$(echo "$ROOT"/usr/lib/debug/lib/modules/*)
	export ROOT SCRIPTS VMLINUX MODULES
}

# The tests share a cache, so that vmlinux is indexed once.
setup() {
	isolate
	export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
}

# same_through_dropin INPUT COMMAND...: leaves the report in ./actual.
same_through_dropin() {
	mkdir -p noting
	printf '#!/bin/sh\n: >"%s/started"\nexec "%s/addr2line" "$@"\n' "$PWD" "$SHIMS" >noting/addr2line
	chmod +x noting/addr2line
	rm -f started
	through_binutils() { "$@" | without_discriminators; }
	through_dropin() { PATH=$PWD/noting:$PATH "$@"; }
	assert_same through_binutils through_dropin "$@"
	[[ -e started ]] || fail "$2 did not run the drop-in"
}

# Samples only the program, since binutils misreads parts of the C library's DWARF 5.
record_profile() {
	export HOME=$PWD
	gcc -g -O2 "$DROPIN/spin.c" -o spin
	perf record --quiet --event cpu-clock:u --freq 200 "$@" --output perf.data ./spin
}

@test "perf report, by source line" {
	record_profile
	same_through_dropin /dev/null perf report --input perf.data --stdio --dsos spin --sort sym,srcline
	assert_matches "$(<actual)" 'spin +words\.h:[0-9]+'
}

@test "perf script, with source lines and inline frames" {
	record_profile --call-graph dwarf
	same_through_dropin /dev/null perf script --input perf.data --max-stack 1 --inline --fields ip,sym,srcline
	assert_matches "$(<actual)" 'hash_word'$'\n'' +words\.h:[0-9]+ \(inlined\)'
}

@test "faddr2line, on vmlinux" {
	same_through_dropin /dev/null bash "$SCRIPTS/faddr2line" "$VMLINUX" __fib_validate_source+0x146/0x420 \
		vfs_write+0xc7 do_syscall_64+0x5d
	assert_matches "$(<actual)" 'fib4_rules_early_flow_dissect at [^ ]*include/net/ip_fib.h:420'
}

@test "faddr2line, on a module" {
	same_through_dropin /dev/null bash "$SCRIPTS/faddr2line" "$MODULES/kernel/fs/xfs/xfs.ko" xfs_trans_commit+0x8 \
		init_xfs_fs+0x20
	assert_matches "$(<actual)" 'xfs_trans_commit at [^ ]*xfs_trans.c:[0-9]+.*xfs_super.c:[0-9]+'
}

@test "decode_stacktrace.sh, on vmlinux and a module" {
	cat >trace <<-EOF
		[   43.389158] Call Trace:
		[   43.389158]  xfs_trans_commit+0x8/0x10 [xfs]
		[   43.389158]  dump_stack_lvl+0x44/0x5c
		[   43.389158]  panic+0x118/0x2f4
		[   43.389158]  ? _printk+0x68/0x83
		[   43.389158]  __handle_sysrq.cold+0x44/0x11c
		[   43.389158]  proc_reg_write+0x56/0xa0
		[   43.389158]  vfs_write+0xc7/0x3f0
		[   43.389158]  do_syscall_64+0x5d/0x90
		[   43.389158]  entry_SYSCALL_64_after_hwframe+0x6e/0xd8
	EOF
	same_through_dropin trace bash "$SCRIPTS/decode_stacktrace.sh" "$VMLINUX" auto "$MODULES"
	assert_matches "$(<actual)" 'xfs_trans_commit \([^ ]*xfs_trans.c:[0-9]+\).*vfs_write \([^ ]*fs/read_write.c:[0-9]+'
}
