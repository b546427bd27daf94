#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# Cores of this machine's architecture, with its C library. cores-arch.bats has the others.

load helpers
load cores

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local source=$CORE_SOURCES/crash.c program
	gcc -g -O2 "$source" -o O2
	gcc -g -O0 -no-pie "$source" -o O0
	gcc -g -O2 -static "$source" -o static
	gcc -g -O2 -fuse-ld=lld -Wl,--build-id=none "$source" -o lld
	g++ -g -O2 "$CORE_SOURCES/throw.cc" -o throw
	g++ -g -O0 "$CORE_SOURCES/throw.cc" -o throwO0
	g++ -g -O2 -static "$CORE_SOURCES/throw.cc" -o throwstatic
	gcores O2 threads worker null overflow altstack handled_null noreturn realigned callback in_libc vdso smashed zeroed
	gcores O0 threads cyclic
	gcores static altstack context
	gcores lld worker
	for program in throw{,O0,static}; do
		gcores "$program" uncaught
	done
	qemu_core "$(uname -m)" qemu.core ./O2 noreturn
	for program in O2-{threads,worker,altstack,noreturn,realigned,callback,vdso} O0-threads static-altstack lld-worker throw{,O0,static}-uncaught; do
		eu_stack_addresses "$program.core" "${program%-*}" >"$program.expected"
	done
	mapfile -t libraries < <(ldd throw | grep -oE '/\S+/(libc|libstdc\+\+|libgcc_s)\.so\S*')
	mkdir lib kept
	cp "${libraries[@]}" lib
	symdb --db db add O2 O0 static lld throw{,O0,static} lib
	mv O2 O0 static lld throw{,O0,static} kept
}

setup() {
	isolate
	CORES=$BATS_FILE_TMPDIR
	export SYMQ_DB=$CORES/db
}

# report STATUS CORE...
report() {
	local cores=("${@:2}")
	run "-$1" --separate-stderr symq --report --json "${cores[@]/#/$CORES/}"
}

@test "every thread has eu-stack's addresses, with the program deleted" {
	local expected=("$CORES"/*.expected)
	# The C++ library has frames without a symbol.
	run -1 --separate-stderr symq --report --json "${expected[@]/%.expected/.core}"
	assert_json 'addresses' "$(cat "${expected[@]}")"
	assert_json '[.kind, all(.stacks[]; .complete), all(.stacks[].locations[]; .reliable)] | select(. != ["core", true, true])' ''
}

@test "the library's step agrees with libdw in the C library and the program" {
	local file
	build_compare_rules compare_rules
	for file in lib/libc.so.6 kept/O2; do
		run -0 ./compare_rules "$(symdb list --json "$(build_id_of "$CORES/$file")" | jq -r .index)" \
			"$(($(stat -c %s "$CORES/$file") / 20000 | 1))" "$CORES/$file"
	done
}

@test "the crashed thread comes first, with its signal, address, lines and inlined calls" {
	report 0 O2-worker.core
	assert_json '.title' 'SIGSEGV (Segmentation fault), SEGV_MAPERR at 0x10, in O2'
	assert_json '[.stacks[] | [.crashed, .name]]' '[[true,null],[false,"O2"]]'
	assert_json '.stacks[0] | own | split(" ")[:2] | join(" ")' "$(at crash.c '!store' '!fault')"
	assert_json '[.builds[].evidence[0]] | unique' '["build-id"]'
}

@test "a call through a null pointer, also under a handler" {
	report 1 O2-null.core O2-handled_null.core
	assert_json '.stacks[0] | [.complete, (.locations[] | select(.query == "0x0") | .role, .reliable)]' $'[true,"pc",true]\n[true,"pc",true]'
	assert_matches "$(jq -r "$JQ_VIEWS .stacks[0] | own" <<<"$output")" \
		"^$(at crash.c null main)"$'\n'"$(at crash.c on_signal null recurse@last recurse) "
}

@test "a handler on another stack leads to the frame that faulted" {
	report 0 static-altstack.core
	assert_json '.title | test("^SIGSEGV .* at 0x10, .*in its handler, SIGABRT")' true
	assert_json '.stacks[0] | own | split(" ")[:5] | join(" ")' "$(at crash.c on_signal '!store' '!fault' recurse@last recurse)"
}

@test "a function that never returns, an uncaught exception, a coroutine and the vDSO" {
	report 0 O2-noreturn.core
	assert_json '.stacks[0] | own' "$(at crash.c give_up noreturn main)"
	report 1 throw-uncaught.core
	assert_json '[.stacks[0].locations[].answers[0].frames[]? | select(.file // "" | endswith("throw.cc")) | .line]' \
		"[$(line_of "$CORE_SOURCES/throw.cc" throw),$(line_of "$CORE_SOURCES/throw.cc" main)]"
	report 1 throw{,O0}-uncaught.core
	assert_json .message $'uncaught exception of type std::out_of_range\nuncaught exception of type std::out_of_range'
	report 0 static-context.core
	assert_json '.stacks[0] | [.complete, (names | test("^!fault realigned __start_?context$"))]' '[true,true]'
	report 0 O2-vdso.core
	assert_json '.stacks[0].locations[0].answers[0] | [.object.name, (.symbol.name | endswith("clock_getres"))]' '["linux-vdso.so.1",true]'
}

@test "the vDSO is read where there is no cache, and a note says if nothing can be written" {
	mkdir scratch
	HOME='' XDG_CACHE_HOME='' TMPDIR=scratch report 0 O2-vdso.core
	assert_json addresses "$(<"$CORES/O2-vdso.expected")"
	assert_equal "${stderr?}$(ls scratch)" ''
	XDG_CACHE_HOME=/dev/null TMPDIR=none report 1 O2-vdso.core
	assert_json '.notes[] | test("vDSO.*TMPDIR names another place")' true
}

@test "a snapshot has no signature, and is in no group" {
	gdb -q -batch -nx --readnever -ex 'handle SIGSTOP stop' -ex 'break main' -ex run -ex 'signal SIGSTOP' -ex 'gcore core' \
		"$CORES/kept/O2" >/dev/null 2>&1
	run -0 --separate-stderr symq --report --json core
	assert_json '[.signature, .stacks[].crashed]' '[null,false]'
	run -0 --separate-stderr symq --group core
	assert_equal "$output" ''
	assert_stderr 'core: no crash was recognized'
}

@test "without NT_FILE, libraries are placed by the dynamic linker's list" {
	refute_matches "$(readelf --notes "$CORES/qemu.core")" NT_FILE
	report 0 qemu.core
	assert_json '.stacks[0] | [.complete, own]' "[true,\"$(at crash.c give_up noreturn main)\"]"
}

@test "a PLT stub that lld has not described is no guess" {
	cp "$CORES/kept/lld" .
	gdb -q -batch -nx --readnever -ex "break *'strlen@plt'" -ex 'run in_libc' -ex 'gcore first' -ex 'stepi 2' -ex 'gcore second' lld >/dev/null 2>&1
	run -0 --separate-stderr symq --report --json first second
	assert_json '.stacks[0] | names | split(" ")[:3] | join(" ")' $'!strlen@plt in_libc main\n!strlen@plt in_libc main'
}

@test "a thread that is creating another has not reached its start in clone()" {
	cp "$CORES/kept/O2" .
	gdb -q -batch -nx --readnever -ex 'catch syscall clone clone3' -ex 'run worker' -ex 'gcore core' O2 >/dev/null 2>&1
	# The C library's rules leave out the instructions after the system call.
	run -1 --separate-stderr symq --report --json core
	assert_json '.stacks[0] | [.complete, (names | test("^!\\S+ .*\\?worker \\?main "))]' '[false,true]'
}

@test "a stack that overflowed is unwound to its start, and folded in text" {
	run -0 --separate-stderr symq --report "$CORES/O2-overflow.core"
	assert_matches "$output" '#[0-9]{4,} +0x[0-9a-f]+ +_start'
	((${#lines[@]} < 60))
}

@test "a smashed, zeroed or cyclic stack gives what can be read, and says the rest" {
	report 1 O2-smashed.core O2-zeroed.core O0-cyclic.core
	assert_json '.stacks[0] | "\(.complete) \(names): \(.note | sub("0x[0-9a-f]*41414141"; "AAAA"))"' \
		"false !fault fill_stack: the stack is overwritten: there is no code at the next return address, AAAA
false !fault fill_stack: the next return address is 0: the stack is overwritten, or starts here without a rule that says so
false !fault close_circle recurse: the stack is damaged: its frames lead in a circle"
}

@test "an object that is not indexed is named with its build ID, and guesses are marked" {
	isolate # for an empty database
	symdb add "$CORES/kept/O2"
	# As from a machine with another C library.
	local id
	id=$(build_id_of "$CORES/lib/libc.so.6")
	python3 -c 'import sys; id = bytes.fromhex(sys.argv[1])
sys.stdout.buffer.write(sys.stdin.buffer.read().replace(id, b"\0" + id[1:]))' "$id" <"$CORES/O2-in_libc.core" >core
	run -1 --separate-stderr symq --report --json core
	assert_json '.stacks[0] | [.complete, (names | startswith("!- ?in_libc ?main"))]' '[false,true]'
	assert_matches "$(jq -r '.stacks[0].note' <<<"$output")" "libc.so.6 \(build ID 00${id:2}\) is not indexed"
}

@test "another build is never used, with a build ID or without" {
	isolate # for an empty database
	cp "$CORES/kept/O0" O2
	gcc -O1 -fuse-ld=lld -Wl,--build-id=none "$CORE_SOURCES/crash.c" -o lld
	symdb add O2 lld
	report 1 O2-worker.core lld-worker.core
	assert_json '.stacks[0] | [.complete, (.note | test("only another build")), any(.locations[].answers[]; .status == "found")]' \
		$'[false,true,false]\n[false,true,false]'
}

@test "a debug file alone has no rules, and the two halves join in either order" {
	objcopy --only-keep-debug "$CORES/kept/static" static.debug
	objcopy --strip-all "$CORES/kept/static" static
	isolate # for an empty database
	symdb add static.debug
	report 1 static-altstack.core
	assert_matches "$output" 'indexed by its debug file only'
	symdb add static
	report 0 static-altstack.core
	assert_json addresses "$(<"$CORES/static-altstack.expected")"
	symdb --db other add static
	symdb --db other add static.debug
	cmp db/objects/*/*.symq other/objects/*/*.symq
}

@test "a file without section headers has its rules through its segments" {
	llvm-objcopy --strip-sections "$CORES/kept/O2" O2
	isolate # for an empty database
	symdb add O2
	report 1 O2-realigned.core
	assert_json '.stacks[0].locations[:4] | map(select(.reliable).query) | join(" ")' "$(cut -d ' ' -f 2-5 "$CORES/O2-realigned.expected")"
}

@test "--core makes numbers runtime addresses, and names and lines those of the builds that ran" {
	local pc
	pc=$(cut -d ' ' -f 2 "$CORES/O2-realigned.expected")
	assert_answers chain --core "$CORES/O2-realigned.core" <<-EOF
		$pc => store:$(line_of "$CORE_SOURCES/crash.c" store) < fault:$(line_of "$CORE_SOURCES/crash.c" fault)
		0x10 => none
	EOF
	run -0 --separate-stderr symq --core "$CORES/O2-realigned.core" --json fault "crash.c:$(line_of "$CORE_SOURCES/crash.c" fault)"
	assert_json '[.answers[] | .object.name, .evidence[]] | unique' $'["O2","build-id"]\n["O2","build-id"]'
}

@test "the number of segments may be in the first section header" {
	local count sections
	cp "$CORES/O2-worker.core" core
	read -r count sections < <(readelf -h core | awk '/Start of section/ { start = $5 } /Number of program/ { print $5, start }')
	poke core 56 '\xff\xff'
	poke core "$sections + 44" "$(printf '\\x%02x' "$count")"
	run -0 --separate-stderr symq --report --json core
	assert_json addresses "$(<"$CORES/O2-worker.expected")"
}

@test "a core that is cut before its notes is refused" {
	head -c 20000 "$CORES/O2-worker.core" >core
	run -2 --separate-stderr symq --report core
	assert_stderr 'core: it is cut short, at 20000 of [0-9]+ bytes'
}
