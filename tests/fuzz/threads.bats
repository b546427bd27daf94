#!/usr/bin/env bats
# symdb's and symq's threads, for `make test-tsan`. A report from ThreadSanitizer fails the command.

load ../cli/helpers
load ../cli/cores
load ../cli/vmcore

# Threads start only for a large file, so this one has 2,000 copies of a real unit, 2 MB of units that do not
# compress, and 110,000 lines.
@test "many units and compressed sections on four threads give the index that one thread does" {
	cross_cc x86_64 -g -O2 -fPIC -c "$RULES/chain.c" -o unit.o
	objcopy --wildcard --localize-symbol='*' unit.o
	python3 - <<-'EOF'
		import random
		with open("noise.s", "w") as source:
		    source.write(".section .debug_abbrev\n.Lunit: .byte 1, 0x3c, 0, 0x1c, 0x03, 0, 0, 0\n.section .debug_info\n")
		    for unit in range(2000):
		        source.write(".long 1010\n.short 4\n.long .Lunit\n.byte 8, 1\n.short 1000\n")
		        source.write(f'.incbin "noise", {1000 * unit}, 1000\n')
		with open("noise", "wb") as noise:
		    noise.write(random.Random(1).randbytes(2000 * 1000))
	EOF
	yes unit.o | head -n 2000 >units
	yes nop | head -n 110000 >rows.s
	cross_cc x86_64 -g -c rows.s
	cross_cc x86_64 -shared -Wl,@units,--compress-debug-sections=zlib noise.s rows.o -o lib.so
	assert_readelf lib.so --sections '\.debug_info +PROGBITS +[0-9a-f]+ [0-9a-f]+ [1-9a-f][0-9a-f]{5} 00 +C '
	symdb index -j1 lib.so one.symq
	symdb index -j4 lib.so four.symq
	cmp one.symq four.symq
	grep --quiet --fixed-strings chain-inner.c four.symq
}

@test "a long list of addresses in C++ is answered on several threads" {
	local name address
	name=$(printf 'long%.0s' {1..30})
	echo "int $name(int x) { return x + 1; }" >long.cc
	g++ -g -O2 -shared -fPIC long.cc -o long.so
	symdb add long.so
	address=$(nm long.so | awk '/longlong/ { print "0x" $1 }')
	yes "$address" | head -n 20000 >addresses
	symq <addresses >answers
	assert_equal "$(grep -c "^    $name(int) .*long.cc:1$" answers)" 20000
}

@test "logs, cores and vmcores are grouped on several threads as on one" {
	local copy
	build_crashed_kernel kernel x86_64 601 61
	gcc -g -O2 "$CORE_SOURCES/crash.c" -o program
	symdb add kernel/{vmlinux,demo.ko} program
	gcores program null
	make_vmcore kernel --form compressed >vmcore
	xz --stdout "$FIXTURES/logs/amd64/panic.log" >panic.xz
	mkdir crashes
	for copy in 1 2 3 4; do
		ln vmcore "crashes/a$copy"
		ln program-null.core "crashes/b$copy"
		ln panic.xz "crashes/c$copy"
		head -c 100 vmcore >"crashes/d$copy"
	done
	exits 2 symq --group --json crashes >several 2>&1
	exits 2 taskset --cpu-list "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		symq --group --json crashes >one 2>&1
	diff one several
	assert_equal "$(grep '^{' several | jq --compact-output '[.count, ([.builds[].count] | unique)]' | xargs)" '[4,[4]] [4,[4]] [4,[4]]'
}
