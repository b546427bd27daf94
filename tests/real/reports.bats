#!/usr/bin/env bats
# Groups of real panics across boots, kernels, architectures and dumps, and the faulting instruction against objdump.
# $SYMQ_REAL_DB may name a database that already holds the kernel sets.

load ../cli/helpers

LOGS=$FIXTURES/logs

setup_file() {
	local set
	export KERNELS_DB=${SYMQ_REAL_DB:-${SYMQ_BUILD:-$REPO/build}/real/kernels.db}
	for set in amd64 arm64 armhf ppc64el s390x amd64-new arm64-new; do
		[[ ${SYMQ_REAL_DB:-} ]] || symdb add --db "$KERNELS_DB" "$("$BATS_TEST_DIRNAME/corpus" debs "kernel-$set")"
	done
}

setup() {
	isolate
	export SYMQ_DB=$KERNELS_DB
}

# link_dump SET SAVER CRASH: puts the dump and its console into the folder named CRASH.
link_dump() {
	local folder
	folder=$("$BATS_TEST_DIRNAME/make-dump" "$@") && mkdir -p "$3" &&
		ln -s "$folder/vmcore.elf" "$3/$1.vmcore" && ln -s "$folder/console.log" "$3/$1.log"
}

@test "the sysrq panics are one group, and the softdog panics another" {
	local set
	for set in kernel-{amd64,arm64}{,-new}; do
		link_dump "$set" qemu sysrq
	done
	for set in kernel-amd64{,-new}; do
		link_dump "$set" kdump softdog
	done
	# The status is 1 because arm's trace of its panic is incomplete.
	run -1 --separate-stderr symq --group --json sysrq softdog "$LOGS"/*/console.log
	assert_json 'select(.title | startswith("Kernel panic")) |
		[.signature, .count, ([.builds[] | select(.name == "vmlinux") | .id] | length)]' \
		$'["sysrq_handle_crash",13,7]\n["softdog_fire",4,2]'
}

@test "one WARN is one group on five architectures, and names the allocator's caller" {
	run -1 --separate-stderr symq --group --json "$LOGS"/*/console.log
	assert_json 'select(.title | startswith("WARNING")) | [.signature, .count]' '["setup_commands < init_driver_queues",5]'
}

@test "the instructions are cut as objdump cuts the Code: line from the fault on" {
	local log line bytes expected count=0
	for log in "$LOGS"/amd64/console.log "$LOGS"/amd64-user/segfault.log; do
		run -1 --separate-stderr symq --report --json "$log" "$LOGS/amd64-user/segfault.log"
		while read -r line bytes; do
			tail -n "+$line" "$log" | grep -am1 'Code: ' | sed 's/.*<//; s/[>\r]//g; s/ *$//; s/^\| /\\x/g' >escaped
			printf %b "$(<escaped)" >code
			expected=$(objdump -D -b binary -m i386:x86-64 --insn-width 16 code |
				awk -F '\t' 'NF == 3 && n++ < 3 { gsub(" ", "", $2); print $2 }' | xargs)
			assert_equal "$bytes" "$expected"
			count=$((count + 1))
		done < <(jq --raw-output --arg log "$log" 'select(.file == $log and .code) |
			"\(.log_line) \(.code.instructions | .[map(.faulted) | index(true):] | map(.bytes) | join(" "))"' <<<"$output" | sort -u)
	done
	assert_equal "$count" 4
}
