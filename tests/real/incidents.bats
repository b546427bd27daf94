#!/usr/bin/env bats
# Realistic bugs in real kernels: fixtures/vmcore/incident.c has most. Their sources say what is expected here.

load ../cli/helpers

SETS=(kernel-amd64 kernel-amd64-new)
# What the signature must start with. In a stall, the kernel may name the lock's holder or its waiter.
declare -gA CULPRITS=(
	[null]=stats_add [nullcall]=req_work [abba]='hung: io_thread' [spin]='stall: inc_ring_push'
	[rcu]='stall: inc_(poll_hw|ring_push)' [overflow]='walk_dir <> walk_entry' [list]=inc_complete
	[leak]='out of memory: inc_leak' [oom]='out of memory: ' [softdog]=softdog_fire [sysrq]=sysrq_handle_crash
)

# incident SET CRASH: softdog's dump is the one that the other files use.
incident() {
	"$BATS_TEST_DIRNAME/make-dump" "$1" "$([[ $2 == softdog ]] && echo kdump || echo qemu)" "$2"
}

setup_file() {
	local set crash files
	export KERNELS_DB=$BATS_FILE_TMPDIR/db
	cd "$BATS_FILE_TMPDIR" || return
	for set in "${SETS[@]}" kernel-arm64; do
		mapfile -t files < <(find "$("$BATS_TEST_DIRNAME/corpus" get "$set")/root/usr/lib/debug" -type f -regextype egrep \
			-regex '.*/(vmlinux-.*|(fuse|watchdog|softdog)\.ko)')
		symdb --db "$KERNELS_DB" add "${files[@]}"
	done
	# A guest sleeps for much of its time, so two boot at once.
	for crash in "${!CULPRITS[@]}"; do
		incident "${SETS[0]}" "$crash" >>old &
		incident "${SETS[1]}" "$crash" >>new
		wait $!
	done
	mapfile -t files < <(cat old new)
	find "${files[@]}" -name incident.ko -exec symdb --db "$KERNELS_DB" add {} +
}

setup() {
	isolate
	export SYMQ_DB=$KERNELS_DB
}

@test "each incident is signed by its culprit, alike from its console and its dump, and no two bugs share a group" {
	local set crash folder verdict='[.report_kind, .title, .signature, .message, .taint, .stacks[0].id]'
	for set in "${SETS[@]}"; do
		for crash in "${!CULPRITS[@]}"; do
			folder=$(incident "$set" "$crash")
			# No object is at address 0.
			exits "$([[ $crash == nullcall ]] && echo 1 || echo 0)" symq --report --json "$folder/vmcore.elf" >report
			assert_equal "$(jq --compact-output "$verdict" report)" \
				"$(ANNOUNCED_STATUS=1 symq --report --json "$folder/console.log" | tail -n 1 | jq --compact-output "$verdict")"
			assert_matches "$(jq --raw-output .signature report)" "^${CULPRITS[$crash]}"
			assert_equal "$crash $(jq '.stacks[0].complete' report)" "$crash true"
			echo "${crash/rcu/spin} $(jq .signature report)" >>bugs
		done
	done
	assert_equal "$(sort -u bugs | cut -d ' ' -f 2- | sort | uniq --repeated)" ''
}

@test "two mutexes in both orders are a deadlock of their two threads, blocked for longer than the watchdog's limit" {
	local set
	for set in "${SETS[@]}"; do
		run -0 symq --report --json "$(incident "$set" abba)/vmcore.elf"
		# shellcheck disable=SC2016 # jq's variables
		assert_json '(.stacks | INDEX(.id)) as $tasks | ([.deadlock[] | $tasks[tostring] | [.name, .waits_for.name]] | sort),
			(.stacks[] | select(.name == "sh") | $tasks[.waits_for.owner | tostring].name),
			([.stacks[] | select(.waits_for).blocked_seconds | . > 4 and . < 12] | unique)' \
			$'[["inc_cfg","d->io_lock"],["inc_io","d->cfg_lock"]]\ninc_cfg\n[true]'
	done
}

@test "tasks behind a FUSE request that gets no answer name the mutex or rwsem, and its owner" {
	local set
	for set in kernel-amd64-new kernel-arm64; do
		run -0 symq --report --json "$(incident "$set" locks)/vmcore.elf"
		# shellcheck disable=SC2016 # jq's variables
		assert_json '(.stacks | INDEX(.id)) as $tasks | .deadlock, ([.stacks[] | select(.waits_for) |
			[.name, .waits_for.kind, .waits_for.name, $tasks[.waits_for.owner | tostring].name]] | sort[])' 'null
["ls","mutex",null,"stat"]
["rmdir","rwsem",null,null]
["touch","rwsem","inode->i_rwsem","mkdir"]'
	done
}

@test "after an OOM, the largest slab cache and process have the sizes that the kernel printed" {
	local set folder
	for set in "${SETS[@]}"; do
		folder=$(incident "$set" leak)
		run -0 symq --report --json "$folder/vmcore.elf"
		assert_json '.largest_slab_caches[0] | "\(.name) \(.bytes / 1024)KB"' \
			"$(awk '$3 == "kmalloc-4k" { print $3, $5 }' "$folder/console.log")"
		folder=$(incident "$set" oom)
		run -0 symq --report --json "$folder/vmcore.elf"
		assert_json '.largest_processes[0] | "\(.id) \(.bytes / 4096)"' \
			"$(tr '[]' '  ' <"$folder/console.log" | awk '$NF == "hog" { print $2, $6 }')"
	done
}

@test "a call through null has no faulting instruction" {
	run -1 symq --report --json "$(incident kernel-amd64 nullcall)/vmcore.elf"
	assert_json '[.stacks[0].locations[0].query, .code]' '["0x0",null]'
}
