#!/usr/bin/env bats
# The causes of generated faults, in cores and in real oopses: 70% must have one, and none a wrong one.

load ../cli/helpers
load ../cli/cores

FAULTS=$BATS_TEST_DIRNAME/faults.py

# [MODE=no-code] judge FILE...
judge() {
	ANNOUNCED_STATUS=1 symq --report --json "$@" | jq --compact-output 'select(.report_kind != "panic")' |
		"$FAULTS" judge 70 ${MODE:+"$MODE"} >&3
}

@test "x86-64 cores by gcc and clang, with the program's file and without any code" {
	local compiler seed=0 numbers cores
	mapfile -t numbers < <(seq 0 $(($("$FAULTS" count) - 1)))
	mapfile -t cores < <(printf 'faults-%s.core\n' "${numbers[@]}")
	for compiler in gcc clang; do
		"$FAULTS" source $((++seed)) >faults.c
		"$compiler" -g -O2 faults.c -o faults
		gcores faults "${numbers[@]}"
		"$FAULTS" drop-code ./*.core
		symdb add faults
		judge "${cores[@]}"
		rm faults
		MODE=no-code judge "${cores[@]}"
	done
}

@test "AArch64 cores, which qemu-user writes with their code and without the fault's address" {
	local number cores=()
	"$FAULTS" source 3 >faults.c
	clang --target=aarch64-linux-gnu -fuse-ld=lld -static -g -O2 faults.c -o faults
	for number in $(seq 0 $(($("$FAULTS" count) - 1))); do
		qemu_core aarch64 "$number.core" faults "$number"
		cores+=("$number.core")
	done
	symdb add faults
	rm faults
	judge "${cores[@]}"
}

@test "oopses of a module on Linux 6.1 and 6.12, from the console alone" {
	local set folder
	for set in kernel-amd64{,-new}; do
		folder=$("$BATS_TEST_DIRNAME/make-dump" "$set" qemu faults)
		symdb add "$folder/incident.ko"
		judge "$folder/console.log"
		run -1 --separate-stderr symq --report "$folder/console.log"
		assert_matches "$output" 'm->leaf is 0x6b6b6b6b6b6b6b6b, POISON_FREE: '
	done
}

@test "a null member is named from the dump and from the console, and a call through one from the dump" {
	local null call
	null=$("$BATS_TEST_DIRNAME/make-dump" kernel-amd64 qemu null)
	call=$("$BATS_TEST_DIRNAME/make-dump" kernel-amd64 qemu nullcall)
	symdb add "$("$BATS_TEST_DIRNAME/corpus" get kernel-amd64)"/root/usr/lib/debug/boot/vmlinux-* "$null/incident.ko"
	run -0 --separate-stderr symq --report --json "$null"/{console.log,vmcore.elf}
	assert_json '.cause | split(";")[0]' "$(printf 'it wrote to s->bytes of struct inc_stats, and s is NULL\n%.0s' 1 2)"
	symdb add "$call/incident.ko"
	run -1 --separate-stderr symq --report --json "$call/vmcore.elf"
	assert_json .cause 'it called r->done of struct inc_req, which is NULL'
}
