#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own SYMQ_DB
# Vmcores of the small kernels in fixtures/vmcore, whose assembly lays out every stack that is expected here.

load helpers
load vmcore

# A stack on a line. `!` marks a frame that was stopped, `?` a guess, and `...` a stack that is not complete.
JQ_VIEWS+='
	def frame: (if .reliable then "" else "?" end) +
		(.answers[0] | if .status == "found" then .symbol.name else .status // "unknown" end) +
		(if .role == "pc" then "!" else "" end);
	def stack: [.id, .cpu // "-", (select(.crashed) | "crashed"), (.locations[] | frame), (select(.complete | not) | "...")] |
		join(" ");
	def stacks: .stacks[] | stack;
	def note(id): .stacks[] | select(.id == id) | .note;
'

X86_CRASH='10 0 crashed panic demo_fire run_timers sysvec_timer asm_sysvec_timer copy_data! vfs_read entry_SYSCALL_64'
X86_CPUS="$X86_CRASH
11 1
12 2 ...
0 3 run_timers! asm_exc_nmi do_idle! ret_from_fork"
X86_ALL="$X86_CPUS
2 - schedule kthread ret_from_fork
20 -
21 - schedule demo_wait ksys_read entry_SYSCALL_64
30 - schedule unknown ?ksys_read ?entry_SYSCALL_64 ...
40 - schedule unknown ksys_read entry_SYSCALL_64"

ARM64_ALL='10 0 crashed panic demo_fire run_timers el1h_64_irq copy_data! vfs_read el0t_64_sync
11 1
12 2 ...
0 3 cpu_do_idle! arch_cpu_idle do_idle ret_from_fork
2 - schedule kthread ret_from_fork
20 -
21 - schedule demo_wait ksys_read el0t_64_sync
30 - schedule ksys_read ...
40 - schedule ksys_read el0t_64_sync'

LOG_START=$'[    0.000001] the oldest record
[    1.000001] a record whose text is stored at the start of the buffer
[    2.000001] \n[    3.000001] two lines,
               and \\x1b[31m\\xc3\\xa9\t.
[    4.000001] Kernel panic - not syncing: the demo has fired'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_crashed_kernel 419 x86_64 419 41
	build_crashed_kernel 601 x86_64 601 61
	build_crashed_kernel 603 x86_64 603 63 -DCYCLIC
	build_crashed_kernel 614 x86_64 614 64
	build_crashed_kernel oops x86_64 612 0e -DOOPS
	build_crashed_kernel no-orc x86_64 612 0f -DOOPS -DNO_ORC
	build_crashed_kernel arm601 aarch64 601 a1
	build_crashed_kernel arm614 aarch64 614 a4
	symdb --db db add -- */vmlinux */demo.ko
	make_vmcore 601 >601/vmcore
	make_vmcore 419 >419/vmcore
}

setup() {
	isolate
	KERNELS=$BATS_FILE_TMPDIR
	export SYMQ_DB=$KERNELS/db
}

# report STATUS KERNEL [MAKE_VMCORE_OPTION]...: `--report --all --json` of a new dump.
report() {
	make_vmcore "$KERNELS/$2" "${@:3}" >vmcore
	run "-$1" --separate-stderr symq --report --all --json vmcore
}

@test "each CPU's stack goes from the panic through a module, an interrupt and an NMI to its start" {
	run -1 symq --report --json "$KERNELS/601/vmcore"
	assert_json stacks "$X86_CPUS"
	assert_json '.kind, .title, .signature, .stacks[0].name, note(11), note(12)' "vmcore
Kernel panic - not syncing: the demo has fired
demo_fire
dd
it was running in user space
the dump does not have this CPU's registers; it may not have stopped when told to"
	assert_json '.stacks[0].locations[:2][] | .query, .answers[0].evidence[0]' \
		"$(address_of "$KERNELS/601/image" at_panic)
build-id
$(address_of "$KERNELS/601/image" at_demo_fire)
build-id"
}

@test "--all adds threads, and unwinds through generated code and tracers, in each format of ORC and of modules" {
	local kernel
	for kernel in 419 601 614; do
		report 1 "$kernel"
		assert_json stacks "$X86_ALL"
		assert_json '.notes // [] | length' 0
	done
	assert_json '.stacks[] | select(.id == 21) | .name' $'re"ad\eer'
	run -1 symq --report --all vmcore
	refute_matches "$output" $'\e'
}

@test "without ORC, x86-64 goes through entry code by its frame pointer, and ends where a kernel thread starts" {
	report 1 no-orc
	assert_json '.stacks[] | select(.id == 10 or .id == 2 or .id == 21) | stack' \
		'10 0 crashed copy_data! vfs_read entry_SYSCALL_64
2 - schedule kthread ret_from_fork
21 - schedule demo_wait ksys_read entry_SYSCALL_64'
}

@test "a CPU that stopped in a retpoline, which ORC marks as the end of a stack before 6.4, is not complete" {
	report 1 601 --registers=retpoline_registers
	assert_json '.stacks[0].complete, (note(10) | test("rules do not describe the code at 0x"))' $'false\ntrue'
}

@test "a return that a tracer diverted ends the stack if the tracer's record of it is lost" {
	local kernel
	for kernel in 601 arm601; do
		report 1 "$kernel" --fill graph_stack:48
		assert_json '.stacks[] | select(.id == 40) | .complete, (.locations[-1] | frame), (.note | test("diverted"))' \
			$'false\nreturn_to_handler\ntrue'
	done
}

@test "a return address that follows no call is not reliable, nor is what comes after it" {
	local flip
	for flip in 601:1 601:0x4000000000 arm601:4 arm601:1 arm601:0x4000000000; do
		report 1 "${flip%:*}" --change "at_kthread:${flip#*:}"
		assert_json '.stacks[] | select(.id == 2) | .complete, (.note | test("^no call precedes")),
			[.locations[] | select(.reliable) | frame]' $'false\ntrue\n["schedule"]'
	done
}

@test "on arm64, nor is one that follows a call to another function, or a nop, unless a tail call explains it" {
	local way
	for way in other_call:false nop:false tail_call:true; do
		report 1 arm601 --registers="${way%:*}_registers"
		assert_json '.stacks[0] | .complete, [.locations[2:4][] | .reliable]' \
			"${way#*:}"$'\n'"[true,${way#*:}]"
	done
}

@test "a call through null has no faulting instruction, though a hypervisor's dump has memory at 0" {
	report 1 oops --form one-segment --registers=null_registers
	assert_json '.stacks[0] | stack' '10 0 crashed unknown! vfs_read entry_SYSCALL_64'
	run -1 symq --report vmcore
	refute_matches "$output" 'Faulting instruction'
}

@test "Linux 3.10's rule for a system call, which gives only the program's pc, ends the stack" {
	report 1 no-orc --registers=old_call_registers
	assert_json '.stacks[0] | stack' '10 0 crashed copy_data! system_call'
}

@test "arm64 follows signed frame records, saved registers and leaves, before and after 6.13" {
	report 1 arm601
	assert_json stacks "$ARM64_ALL"
	assert_json 'note(30) | test("record at 0x.* is corrupt")' true
	report 1 arm614 --form compressed
	assert_json stacks "$ARM64_ALL"
}

@test "dumps in each compression, flattened ones, and QEMU's that name no machine, are read like the others" {
	local codec
	for codec in zlib lzo lzo-999 snappy zstd none; do
		report 1 601 --form compressed --codec "$codec"
		assert_json 'stacks, (.notes // [])[]' "$X86_ALL"
	done
	TMPDIR=$PWD/missing report 1 601 --form flattened --qemu
	assert_json stacks "${X86_ALL/12 2 .../12 2}"
}

@test "a dump whose only segment is at physical address 0 is no process's core" {
	report 1 601 --form one-segment
	assert_json stacks "$X86_ALL"
}

@test "an oops starts at the fault and has its registers and code, whether panic() or kdump came next" {
	local way
	for way in --qemu --registers=fault_registers; do
		report 1 oops "$way"
		assert_json '.stacks[0] | stack' '10 0 crashed copy_data! vfs_read entry_SYSCALL_64'
		run -1 symq --report --all vmcore
		assert_matches "$output" '48 8b 47 18 +mov.*0x18\(%rdi\)'
		assert_matches "$output" 'rdi = 0xd1'
	done
}

@test "a kernel that had not crashed has no crashed stack" {
	report 1 601 --qemu --fill panic_cpu:4
	assert_json '[.stacks[].crashed] | unique[]' false
	cp -r "$KERNELS/601" running
	echo 'Nothing has happened.' >running/log
	make_vmcore running --qemu --fill panic_cpu:4 >vmcore
	run -0 --separate-stderr symq --report --json vmcore
	assert_json '[.title, .signature]' '["The kernel had not crashed when it was dumped",null]'
}

@test "an arm64 kernel that is not indexed is signed by its log, not by nameless frame records" {
	isolate # for an empty database
	symdb add "$KERNELS/601/vmlinux"
	make_vmcore "$KERNELS/arm601" >vmcore
	run -1 --separate-stderr symq --report --json vmcore
	assert_json '[.signature, .stacks[0].complete]' '["demo_fire",false]'
}

@test "--decode gives the ring and the older buffer as dmesg does, with their frames" {
	local kernel
	for kernel in 419 601; do
		run -0 --separate-stderr symq --decode "$KERNELS/$kernel/vmcore"
		assert_equal "$(head -n 6 <<<"$output")" "$LOG_START"
		run -0 symq --decode --json "$KERNELS/$kernel/vmcore"
		assert_json '[., inputs | frame] | join(" ")' 'panic demo_fire run_timers'
	done
}

@test "without a database the log is still printed, and the build to index is named" {
	SYMQ_DB=none run -1 --separate-stderr symq --decode "$KERNELS/601/vmcore"
	assert_equal "$(head -n 6 <<<"$output")" "$LOG_START"
	assert_stderr "6.1.0-test \\(build ID $(build_id_of "$KERNELS/601/vmlinux")\\), is not indexed"
}

@test "--core resolves the kernel and each section of a module, but not init code that was freed" {
	local image=$KERNELS/614/image
	make_vmcore "$KERNELS/614" >vmcore
	assert_answers '"\(.object.name) \(.section) \(place)"' --core vmcore <<-EOF
		$(address_of "$image" vfs_read 1) => vmlinux .text vfs_read+0x1
		$(address_of "$image" demo_wait 2) => demo .text demo_wait+0x2
		$(address_of "$image" demo_fire 3) => demo .text.unlikely demo_fire+0x3
		$(address_of "$image" other_text 1) => none
	EOF
}

@test "another build of the kernel or of a module is never used, with a build ID in VMCOREINFO or without" {
	local version
	for version in 419 601; do
		build_crashed_kernel other x86_64 "$version" 77
		SYMQ_DB=kernel-$version
		symdb add other/vmlinux other/demo.ko
		run -1 --separate-stderr symq --report --json "$KERNELS/$version/vmcore"
		assert_json '[.stacks[].locations[].answers[].status] | unique[]' mismatch
		assert_json '.notes[0] | test("is not indexed, though another build is")' true

		SYMQ_DB=module-$version
		symdb add "$KERNELS/$version/vmlinux" other/demo.ko
		run -1 --separate-stderr symq --report --json "$KERNELS/$version/vmcore"
		assert_json '.stacks[0] | stack' '10 0 crashed panic mismatch ...'
		assert_json 'note(10) | test("demo")' true
		run -1 --separate-stderr symq --core "$KERNELS/$version/vmcore" --json vfs_read 'demo_fire [demo]'
		assert_json '.answers[] | [.status, .evidence]' $'["found",["build-id"]]\n["mismatch",[]]'
		run -1 --separate-stderr symq --decode --json "$KERNELS/$version/vmcore"
		assert_json '[., inputs | frame] | join(" ")' 'panic mismatch run_timers'
	done
}

@test "an index without layouts gives the log's trace, and says what to add" {
	isolate # for a database of its own
	binutil x86_64 objcopy --strip-debug --remove-section='.orc*' "$KERNELS/601/vmlinux" vmlinux
	symdb add vmlinux
	run -1 --separate-stderr symq --report --json "$KERNELS/601/vmcore"
	assert_json '.stacks[0] | stack' '10 0 crashed panic unknown run_timers ...'
	assert_json 'note(10) | test("from the log, because .* has no layouts of its structures.*add that")' true
}

@test "cyclic lists are read from both ends, and said to be broken" {
	report 1 603
	assert_json stacks "$X86_ALL"
	assert_json '.notes[] | sub("0x[0-9a-f]+"; "NODE")' \
		'the list of modules is broken, so some may be missing: it comes back to NODE and never ends
the list of tasks is broken, so some may be missing: it comes back to NODE and never ends'
}

@test "without the library for page tables, a dump that needs them is refused with its name" {
	make_vmcore "$KERNELS/601" --form compressed >vmcore
	touch libaddrxlat.so.3
	LD_LIBRARY_PATH=$PWD run -2 --separate-stderr symq --decode vmcore
	assert_stderr 'page tables, which cannot be found: .*libaddrxlat.so.3: file too short'
}

@test "a page that was filtered out costs only what was in it" {
	report 1 601 --form compressed --without task_stack --without worker_stack --without log_text
	assert_json '.stacks[] | select(.id == 10 or .id == 2 or .id == 21) | stack' \
		'10 0 crashed panic demo_fire run_timers sysvec_timer ...
2 - ...
21 - schedule demo_wait ksys_read entry_SYSCALL_64'
	assert_json '(note(10), note(2) | test("filtered out")), (.notes[] | test("9 of its 10 records are missing"))' \
		$'true\ntrue\ntrue'
}

@test "a damaged page costs only what was in it, and is not taken for a filtered one" {
	local codec
	for codec in zlib lzo snappy zstd; do
		make_vmcore "$KERNELS/601" --form compressed --codec "$codec" --last reader_stack | head -c -9 >vmcore
		printf '\xff%.0s' {1..9} >>vmcore
		run -1 --separate-stderr symq --report --all --json vmcore
		assert_json '(.notes // [])[], (.stacks[0] | stack), (note(21) | test("is in a page that is damaged"))' "$X86_CRASH
true"
	done
}

@test "a module whose table of sections is lost is placed from its base, if its memory shows its build" {
	local image=$KERNELS/601/image
	make_vmcore "$KERNELS/601" --fill demo_sections:12 >vmcore
	assert_answers place --core vmcore <<<"$(address_of "$image" demo_text 2) => demo_wait+0x2"
	make_vmcore "$KERNELS/601" --without demo_note >vmcore
	assert_answers place --core vmcore <<<"$(address_of "$image" demo_text 2) => mismatch"
}

@test "a dump that is cut short says so, and its lost end is not read as zeros" {
	local form lost
	for form in elf:4000 elf:4096 compressed:10 flattened:16; do
		make_vmcore "$KERNELS/601" --form "${form%:*}" --last reader_stack | head -c "-${form#*:}" >vmcore
		run -1 --separate-stderr symq --report --all --json vmcore
		assert_json '.notes[], (.stacks[0] | stack)' "the dump is cut short, so some of its memory is missing
$X86_CRASH"
		lost=true
		[[ $form != flattened:* ]] || lost=false
		assert_json 'note(21) // "" | test("is not in the dump, which is cut short")' "$lost"
	done
}

@test "a dump that cannot be read is refused with the cause" {
	make_vmcore "$KERNELS/601" --no-vmcoreinfo >bare
	run -2 --separate-stderr symq --report bare
	assert_stderr 'bare: it has no VMCOREINFO note.*-device vmcoreinfo'
	make_vmcore "$KERNELS/601" --form compressed >part
	head -c 5000 part >short
	run -2 --separate-stderr symq --decode short
	assert_stderr 'short: it is cut short before its first page'
	cp "$KERNELS/601/vmcore" segments
	poke segments 0x36 '\xff'
	run -2 --separate-stderr symq --report segments
	assert_stderr 'segments: its header is damaged'
	poke part $((4096 + 12)) '\x01'
	run -2 --separate-stderr symq --report part
	assert_stderr 'part: it is one part of a split dump.*makedumpfile --reassemble'
	make_vmcore "$KERNELS/601" --fill ring:4 >corrupt
	run -2 --separate-stderr symq --decode corrupt
	assert_stderr "corrupt: the kernel's log cannot be read: its ring is corrupt"
}
