#!/usr/bin/env bats
# Dumps of real kernels, against what those kernels printed and against makedumpfile.

load ../cli/helpers

# SET SAVER CRASH, as make-dump takes them.
DUMPS=(
	'kernel-amd64 kdump softdog' 'kernel-amd64 qemu sysrq' 'kernel-arm64 qemu sysrq'
	'kernel-amd64-new kdump softdog' 'kernel-amd64-new qemu sysrq' 'kernel-arm64-new qemu softdog'
	'kernel-amd64 kdump oops' 'kernel-amd64 qemu oops' 'kernel-arm64 qemu traced'
	'kernel-amd64-next qemu softdog'
)

# dump_of 'SET SAVER CRASH'
dump_of() {
	local words
	read -ra words <<<"$1"
	"$BATS_TEST_DIRNAME/make-dump" "${words[@]}"
}

setup_file() {
	local set files
	export KERNELS_DB=$BATS_FILE_TMPDIR/db
	for set in kernel-{amd64,arm64}{,-new} kernel-amd64-next; do
		mapfile -t files < <(find "$("$BATS_TEST_DIRNAME/corpus" get "$set")/root/usr/lib/debug" -type f -regextype egrep \
			-regex '.*/(vmlinux(-.*)?|(qemu_fw_cfg|loop|fuse|watchdog|softdog)\.ko)')
		symdb --db "$KERNELS_DB" add "${files[@]}"
	done
	symdb --db "$KERNELS_DB" add "$FIXTURES/logs/amd64-module/oopsdemo.ko.xz"
}

setup() {
	isolate
	export SYMQ_DB=$KERNELS_DB
}

stacks_of() {
	symq --report --all --json "$1" | jq --compact-output '.title, .stacks[]'
}

@test "the crashed stack is the console's, and each sleeping task's is its /proc/PID/stack" {
	local dump folder count
	for dump in "${DUMPS[@]}"; do
		folder=$(dump_of "$dump")
		count=$(symq --report --all --json "$folder/vmcore.elf" | "$BATS_TEST_DIRNAME/compare_vmcore.py" "$folder")
		echo "# $dump: $count sleeping tasks agree" >&3
		((count >= 40))
	done
}

@test "a dump has the title and the signature of its console" {
	local dump folder
	for dump in "${DUMPS[@]}"; do
		folder=$(dump_of "$dump")
		assert_equal "$(symq --report --json "$folder/vmcore.elf" | jq '.title, .signature')" \
			"$(ANNOUNCED_STATUS=1 symq --report --json "$folder/console.log" | tail -n 1 | jq '.title, .signature')"
	done
}

# With both tracers on one function, x86-64's own console shows their trampolines in place of two callers.
@test "returns that were diverted lead to the callers that an untraced kernel has" {
	local traced names='[.stacks[0].locations[].answers[0].kallsyms][1:]'
	traced=$(dump_of 'kernel-amd64-new qemu traced')
	grep -q 'returns are diverted' "$traced/console.log"
	symq --report --all --json "$traced/vmcore.elf" >report
	"$BATS_TEST_DIRNAME/compare_vmcore.py" "$traced" --sleepers-only <report
	assert_equal "$(jq "$names" report)" \
		"$(symq --report --json "$(dump_of 'kernel-amd64-new qemu sysrq')/vmcore.elf" | jq "$names")"
}

@test "QEMU's compressed dump, flattened or not, gives what its ELF does" {
	local dump folder
	for dump in 'kernel-amd64 qemu sysrq' 'kernel-arm64 qemu sysrq' 'kernel-arm64-new qemu softdog'; do
		folder=$(dump_of "$dump")
		stacks_of "$folder/vmcore.elf" >expected
		stacks_of "$folder/vmcore.kdump" | diff - expected
		rm -f plain
		makedumpfile -R plain <"$folder/vmcore.kdump"
		stacks_of plain | diff - expected
	done
}

@test "each of makedumpfile's forms gives what the whole dump does" {
	local vmcore form
	vmcore=$(dump_of 'kernel-amd64 kdump softdog')/vmcore.elf
	stacks_of "$vmcore" >expected
	for form in -c -l -E; do
		makedumpfile -d 31 "$form" "$vmcore" "filtered$form"
		stacks_of "filtered$form" | diff - expected
		makedumpfile -d 31 "$form" -F "$vmcore" >flattened
		stacks_of flattened | diff - expected
	done
}

# makedumpfile 1.7.2 takes some of Linux 6.12's slabs for free pages, and with them a few tasks.
@test "a filtered dump gives the same in each compression, and no stack that the whole one lacks" {
	local vmcore form frames='.stacks[] | select(.id) | [.id, .complete, .locations[].query]'
	vmcore=$(dump_of 'kernel-amd64-new kdump softdog')/vmcore.elf
	symq --report --all --json "$vmcore" | jq --compact-output "$frames" | sort >whole
	makedumpfile -d 31 -c "$vmcore" zlib
	makedumpfile -d 31 -l "$vmcore" lzo
	for form in snappy zstd; do
		"$BATS_TEST_DIRNAME/recompress.py" "$form" zlib >packed
		mv packed "$form"
	done
	for form in zlib lzo snappy zstd; do
		ANNOUNCED_STATUS=1 symq --report --all --json "$form" | jq --compact-output "$frames" | sort >"$form.stacks"
		diff "$form.stacks" zlib.stacks
	done
	assert_equal "$(comm -23 zlib.stacks whole)" ''
	(($(wc -l <zlib.stacks) * 10 >= $(wc -l <whole) * 8))
}

@test "few flips of a bit in a return address give a wrong stack that is reliable and complete" {
	local dump wrong total
	for dump in 'kernel-amd64 qemu sysrq' 'kernel-arm64 qemu sysrq'; do
		install -m 644 "$(dump_of "$dump")/vmcore.elf" vmcore
		read -r wrong total < <("$BATS_TEST_DIRNAME/flip_returns.py" vmcore)
		echo "# $dump: $wrong of $total" >&3
		((total >= 100 && wrong * 10 <= total))
	done
}

@test "the log is that of makedumpfile --dump-dmesg" {
	local dump vmcore
	for dump in 'kernel-amd64 kdump softdog' 'kernel-amd64-new kdump softdog' 'kernel-amd64 kdump oops'; do
		vmcore=$(dump_of "$dump")/vmcore.elf
		rm -f expected
		makedumpfile --dump-dmesg "$vmcore" expected
		ANNOUNCED_STATUS=1 symq --decode "$vmcore" >decoded
		grep -v '^    | ' decoded | diff - expected
		grep -q '^    | .*fs/read_write.c:' decoded
	done
}

@test "--core puts each module's code where sysfs has it, and its functions where kallsyms does" {
	local dump folder
	for dump in "${DUMPS[@]:0:6}"; do
		folder=$(dump_of "$dump")
		grep -P '\t\.(text|text\.unlikely|exit\.text|data|rodata)\t' "$folder/sections.txt" >sections
		cut -f 3 sections | ANNOUNCED_STATUS=1 symq --json --core "$folder/vmcore.elf" |
			jq --raw-output '.answers[] | [.object.name, .section, .section_offset] | @tsv' |
			diff - <(sed 's/0x.*/0x0/' sections)
		awk '$2 ~ /[tT]/ && $4 == "[loop]" && $3 !~ /^(\$|__kvm_nvhe)/ { print "0x" $1, $3 }' "$folder/kallsyms.txt" >functions
		(($(wc -l <functions) > 30))
		cut -d ' ' -f 1 functions | symq --json --core "$folder/vmcore.elf" |
			jq --raw-output '.answers[].symbol | [.name, .aliases[]] | join(" ")' | paste functions - |
			awk '{ for (i = 3; i <= NF; i++) if ($i == $2) next; print; exit 1 }'
	done
}

@test "a dump that is cut anywhere says so, and has no frame that the whole one lacks" {
	local vmcore file tenths frames='.stacks[].locations[] | select(.reliable) | .query | select(startswith("0x"))'
	vmcore=$(dump_of 'kernel-amd64 kdump softdog')/vmcore.elf
	makedumpfile -d 31 -c "$vmcore" compressed
	for file in "$vmcore" compressed; do
		symq --report --all --json "$file" | jq "$frames" | sort -u >whole
		for tenths in {1..9}; do
			head -c $(($(stat -c %s "$file") * tenths / 10)) "$file" >short
			run -1 --separate-stderr symq --report --all --json short
			assert_json '.notes[0]' 'the dump is cut short, so some of its memory is missing'
			# Without panic()'s frame, the one in which kdump took the registers is not cut away.
			(($(jq "$frames" <<<"$output" | sort -u | comm -23 - whole | wc -l) <= 1))
		done
	done
}

# dump_bare_kernel SET BYTE_ORDER LAST_LINE QEMU_COMMAND...: boots a kernel with no root, and writes `console` and `vmcore`.
dump_bare_kernel() {
	local root
	root=$("$BATS_TEST_DIRNAME/corpus" get "$1")/root
	symdb add "$root"/usr/lib/debug/boot/vmlinux-*
	touch console
	{
		timeout 300 sh -c "until grep -q '$3' console; do sleep 1; done; sleep 3"
		printf '%s\n' 'dump-guest-memory raw' quit
	} | "${@:4}" -kernel "$root"/boot/vmlinu* -m 512 -display none -nic none -no-shutdown -serial file:console -monitor stdio
	"$BATS_TEST_DIRNAME/as_kdump.py" raw "$2" >vmcore
	diff <(ANNOUNCED_STATUS=1 symq --decode vmcore | grep -v '^    | ' | tail -n 20) <(tr -d '\r' <console | tail -n 20)
}

@test "s390x: the log is the console's, and so are the callers of panic()" {
	dump_bare_kernel kernel-s390x big ' ret_from_fork' qemu-system-s390x -append console=ttysclp0
	run -1 --separate-stderr symq --report --json vmcore
	assert_json '.stacks[0].note | test("from the log")' false
	assert_json '.stacks[0].locations[1:][] | select(.reliable).query' \
		"$(sed -n '1,/ panic+/d; s/.*\[<0*\(.*\)>\].*/0x\1/p' console)"
}

@test "ppc64le: the log is the console's, and the processor is in the idle loop" {
	dump_bare_kernel kernel-ppc64el little 'Waiting for root' qemu-system-ppc64 -M pseries,x-vof=on -vga none \
		-append 'console=hvc0 root=/dev/sda rootwait'
	run -1 --separate-stderr symq --report --json vmcore
	assert_json '.stacks[0].name' swapper/0
	assert_json '[.stacks[0].locations[].answers[].symbol.name] | contains(["do_idle", "start_kernel"])' true
}
