#!/usr/bin/env bats
# Hangs and a lack of memory in vmcores. fixtures/vmcore/kernel/sched/hung.c lays out what is expected here.

load helpers
load vmcore

HUNG='INFO: task late:52 blocked for more than 4 seconds.
      Tainted: G           O       6.1.0-test #1
task:late            state:D stack:0     pid:52    ppid:2      flags:0x00004000
Call Trace:
 schedule+0x6/0x7
 __mutex_lock+0x6/0x7
 kthread+0x6/0x7
 ret_from_fork+0x2/0x4
Kernel panic - not syncing: hung_task: blocked tasks'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_crashed_kernel 601 x86_64 601 61 -DHUNG
	build_crashed_kernel 701 x86_64 701 71 -DHUNG
	symdb --db db add -- */vmlinux */demo.ko
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# dump KERNEL LOG [MAKE_VMCORE_OPTION]...
dump() {
	rm -rf kernel
	cp -r "$BATS_FILE_TMPDIR/$1" kernel
	printf '%s\n' 'the oldest record' "$2" >kernel/log
	make_vmcore kernel "${@:3}" >vmcore
}

# Adding 0 makes jq 1.7 print 10.000 as 10, as 1.6 does.
@test "a hung task goes first, then the blocked ones with their locks' owners, and their cycle is a deadlock" {
	local kernel
	for kernel in 601 701; do
		dump "$kernel" "$HUNG"
		run -1 symq --report --json vmcore
		assert_json '[.report_kind, .taint, .deadlock, .uptime_seconds + 0, [.stacks[] | select(.crashed).id]]' \
			'["hung_task","G O",[50,51],100,[52]]'
		assert_json '.stacks[] | select(.cpu == null) | [.id, .state, (.blocked_seconds | values + 0) // null, (.waits_for // {} | .kind, .name, .owner)]' \
			'[52,"D",10,"mutex","config_lock",50]
[51,"D",40,"mutex","config_lock",50]
[50,"D",30,"mutex","queue_lock",51]
[53,"D",5,"rwsem","read_sem",null]
[54,"D",1,"rwsem","written_sem",2]
[2,"S",null,null,null,null]'
		assert_json '.stacks[0].waits_for.lock' "$(address_of kernel/image config_lock)"
	done
	run -1 symq --report vmcore
	assert_matches "$output" 'Deadlock: +50 \(first\) waits for the mutex queue_lock at 0x[0-9a-f]+, held by 51 \(second\)'
	assert_matches "$output" $'2 tasks with one stack: 51 \\(second\\), 50 \\(first\\)\n  blocked \\(D\\) for up to 40.0 s'
	assert_matches "$output" 'read_sem at 0x[0-9a-f]+, held by readers'
}

@test "a stall's stack is that of the CPU that the log names, not of the one that panicked" {
	dump 601 'rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:
rcu: \t3-...0: (1 GPs behind) idle=48b4/1/0x4000000000000000 softirq=878/879 fqs=166
\t(detected by 0, t=1253 jiffies, g=837, q=15 ncpus=4)
Kernel panic - not syncing: RCU Stall'
	run -1 symq --report --json vmcore
	assert_json '[.report_kind, (.stacks[:2][] | .cpu, .crashed), .notes]' '["rcu_stall",3,true,0,false,[]]'
}

@test "a panic by hand shows the tasks that have long been blocked, and an oops none" {
	local kernel
	for kernel in 601 701; do
		dump "$kernel" 'Kernel panic - not syncing: sysrq triggered crash'
		run -1 symq --report --json vmcore
		assert_json '[.stacks[] | select(.crashed or .cpu == null).id], .deadlock' $'[10,51,50,52,53]\n[51,50]'
	done
	dump 601 'BUG: kernel NULL pointer dereference, address: 0000000000000010
Oops: 0002 [#1] PREEMPT SMP NOPTI
Kernel panic - not syncing: Fatal exception'
	run -1 symq --report --json vmcore
	assert_json '[.stacks[].cpu], .largest_processes' $'[0,1,2,3]\nnull'
}

@test "the last crash is found whether it follows the boot's last line or not" {
	local log boot='Run /init as init process'
	for log in "$boot"$'\n'"$HUNG" "$HUNG"$'\n'"$boot"; do
		dump 601 "$log"
		run -1 symq --report --json vmcore
		assert_json '[.report_kind, .stacks[0].id]' '["hung_task",52]'
	done
}

@test "a lock whose list is broken, or whose owner is no task, gets no owner" {
	dump 601 "$HUNG" --fill queue_lock:24 --fill config_lock:8
	run -1 symq --report --json vmcore
	assert_json '[.deadlock, (.stacks[] | select(.id == 50 or .id == 51).waits_for | .name, .owner)]' \
		'[null,"config_lock",null,null,null]'
}

@test "a waiter that has been handed its mutex, and has not run since, is no deadlock" {
	dump 601 "$HUNG"
	run -1 symq --report --all --json vmcore
	assert_json '[.deadlock, .other_deadlocks, (.stacks[] | select(.name == "heir") | .state, .waits_for)]' \
		'[[50,51],null,"R",null]'
}

@test "when memory ran out, the largest processes and slab caches are listed" {
	local kernel
	for kernel in 601 701; do
		dump "$kernel" 'dd invoked oom-killer: gfp_mask=0x40cc0(GFP_KERNEL|__GFP_COMP), order=0, oom_score_adj=0
Kernel panic - not syncing: Out of memory: system-wide panic_on_oom is enabled'
		run -1 symq --report --json vmcore
		assert_json '[.memory | .total, .used, .files, .slabs | . / 4096], [.largest_processes[] | .id, .name, .bytes / 4096],
			[.largest_slab_caches[][]]' '[4096,3072,128,768]
[54,"looker",500,53,"writer",32]
["kmalloc-4k",1638400,"dentry",19200]'
	done
	run -1 symq --report vmcore
	assert_matches "$output" $'Memory: +12 MiB of 16 MiB in use.*\nSlabs: +1.6 MiB +kmalloc-4k'
}

@test "tasks between two breaks of their list are reached through the table of PIDs, though it has cycles" {
	dump 601 "$HUNG" --fill worker:40 --fill filter:40
	run -1 symq --report --all --json vmcore
	assert_json '(.stacks[] | select(.id == 21).complete), (.notes[] | test("list of tasks is broken"))' $'true\ntrue'
}
