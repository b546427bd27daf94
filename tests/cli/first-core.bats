#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# Crashes with no database, from this machine's files; and `symdb add` and `export` of a crash.

load helpers
load cores
load decode

# A program without a C library, whose crash is two libraries deep. A third is loaded, and in no stack.
# Its entry marks the return address as undefined: column 16 on x86-64, and 30 on arm64.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local flags=(-g -O0 -nostdlib -fPIC '-Wl,--build-id,--no-as-needed' -L. "-Wl,-rpath,$PWD")
	gcc "${flags[@]}" -shared -xc - -o libinner.so <<<'void store(int *p) { *p = 1; }'
	# With separate code, GNU ld 2.44 would put the package's note past the page that a core holds.
	gcc "${flags[@]}" -shared -xc - -o libouter.so -linner <<<'void store(int *); void pass(void) { store(0); }' \
		-z noseparate-code -Xlinker '--package-metadata={"type":"deb", "name": "outer-tools","version":"1:2.0-3"}'
	gcc "${flags[@]}" -shared -xc - -o libidle.so <<<'void idle(void) { }'
	gcc "${flags[@]}" -xc - -o program -louter -lidle <<<'void pass(void); void _start(void) { asm(".cfi_undefined 16\n.cfi_undefined 30"); pass(); }'
	gcores program run
	mkdir saved && cp program lib*.so saved
	export HERE=$PWD CORE=$PWD/program-run.core BATS_NO_PARALLELIZE_WITHIN_FILE=true
}

setup() {
	isolate
	rm -f "$HERE"/lib*.so
	cp "$HERE"/saved/* "$HERE"
}

# assert_stack STATUS NAMES [OPTION]...
assert_stack() {
	run "-$1" --separate-stderr symq --report --json "${@:3}" "$CORE"
	assert_json '.stacks[0] | names' "$2"
}

@test "a core is read from this machine's files, which is said, and no database is made" {
	assert_stack 0 '!store pass _start'
	assert_json '[.builds[].local_file] | join(" ")' "$HERE/libinner.so $HERE/libouter.so $HERE/program"
	assert_json .missing '[]'
	run -0 --separate-stderr symq --report "$CORE"
	assert_matches "$output" "from this machine's $HERE/libouter.so, through the cache"
	[[ ! -e $SYMQ_DB ]]

	XDG_CACHE_HOME=$CORE assert_stack 0 '!store pass _start'
	XDG_CACHE_HOME=$CORE TMPDIR=none assert_stack 1 '!- ?- ?-'
	assert_stderr 'libinner.so: cannot use the cache'
	mkdir -p "$SYMQ_DB/objects"
	run -2 --separate-stderr symq --report "$CORE"
	assert_stderr 'symdb rebuild'
}

@test "another build or a pipe at the path is not used, and all that is missing is listed at once" {
	gcc -g -nostdlib -shared -Wl,--build-id -xc - -o "$HERE/libinner.so" <<<'void other(int *p) { *p = 1; }'
	rm "$HERE"/lib{outer,idle}.so
	mkfifo "$HERE/libidle.so"
	assert_stack 1 '!- ?- ?_start'
	assert_json '[.missing[] | "\(.path) \(.build_id) \(.package) \(.version)"] | sort[]' \
		"$HERE/libidle.so $(build_id_of "$HERE/saved/libidle.so") null null
$HERE/libinner.so $(build_id_of "$HERE/saved/libinner.so") null null
$HERE/libouter.so $(build_id_of "$HERE/saved/libouter.so") outer-tools 1:2.0-3"

	run -1 --separate-stderr symdb add "$CORE"
	assert_equal "$(grep -c 'is missing$' <<<"$stderr")" 3
	assert_stderr "libouter.so \(build ID $(build_id_of "$HERE/saved/libouter.so"), package outer-tools, version 1:2.0-3\)"
	head -c 3000 "$CORE" >cut.core
	run -1 --separate-stderr symdb add cut.core
	assert_stderr 'cut.core: .*cut short'
	run -0 symdb list
	refute_matches "$output" libinner
}

@test "add keeps all that a packed core needs, and export carries just that away" {
	gzip <"$CORE" >core.gz
	build_chain x86_64 chain.so
	symdb add chain.so "$HERE/libinner.so"
	run -1 --separate-stderr symdb export --to early core.gz
	assert_stderr 'libidle.so .* is not indexed; .symdb add core.gz. takes it'
	symdb add core.gz
	rm -r "$HERE"/{lib*.so,program}
	symdb export --to away core.gz
	assert_stack 0 '!store pass _start' --db away
	assert_json '[.builds[].local_file | values]' '[]'
	run -0 symdb --db away list
	assert_matches "$output" libidle.so
	refute_matches "$output" chain
}

@test "a log stands for the files that it names by build ID, and a file with only a path is not taken" {
	cat >log <<-END
		==1==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x7f0000001000 bp 0x1 sp 0x1 T0)
		    #0 0x7f0000001000  ($HERE/libinner.so+$(address_of "$HERE/libinner.so" store 4)) (BuildId: $(build_id_of "$HERE/libinner.so"))
		    #1 0x7f0000011000  ($HERE/libouter.so+$(address_of "$HERE/libouter.so" pass 4))
	END
	run -1 --separate-stderr symq --decode log
	assert_matches "$output" 'store\+0x4'
	run -1 --separate-stderr symdb add log
	assert_stderr 'libouter.so is missing: no build ID shows'
	run -1 --separate-stderr symdb export --to away log
	run -0 symdb --db away list
	assert_matches "$output" libinner.so
	refute_matches "$output" libouter
}

@test "a vmcore is read with no database, and export takes its kernel" {
	local old=$FIXTURES/format-1.1
	run -1 --separate-stderr symq --report --json "$old/vmcore.xz"
	assert_json .kind vmcore
	run -1 --separate-stderr symdb add "$old/vmcore.xz"
	assert_stderr 'vmcore.xz: vmlinux \(kernel .*\) is missing'
	run -1 --separate-stderr symdb --db "$old/db" export --to away "$old/vmcore.xz"
	assert_stderr 'module other \(kernel 6.14.0-test\) is missing'
	run -0 --separate-stderr symq --db "$old/db" --decode "$old/vmcore.xz"
	local expected=$output
	run -0 --separate-stderr symq --db away --decode "$old/vmcore.xz"
	assert_equal "$output" "$expected"
}

@test "a kernel's log takes its files from the root that it lies in, and another build there stays missing" {
	build_kernel x86_64 "root/usr/lib/debug/boot/vmlinux-$RELEASE"
	build_module x86_64 "root/lib/modules/$RELEASE/kernel/demo.ko"
	xz "root/lib/modules/$RELEASE/kernel/demo.ko"
	mkdir root/log
	printf '%s\n' "$HEADER" 'Call Trace:' ' demo_work+0x8/0x20 [demo]' ' f+0x1/0x2 [bpf]' ' kthread+0x8/0x10' >root/log/kern.log
	symdb add root/log/kern.log
	symdb export --to away root/log/kern.log
	run -1 --separate-stderr symq --db away --decode --json root/log/kern.log
	assert_json '.answers[] | marks' $'demo_work+0x8 @work_call\nkthread+0x8 @kthread'

	sed -i 's/6.1.1-1/6.1.2-1/' root/log/kern.log
	run -1 --separate-stderr symdb --db other add root/log/kern.log
	assert_stderr "vmlinux \(kernel $RELEASE\) is missing"
	grep -v CPU root/log/kern.log >nameless.log
	run -1 --separate-stderr symdb --db third add nameless.log
	assert_stderr 'nameless.log: vmlinux is missing'
}
