#!/usr/bin/env bats
# What one architecture does its own way: mapping symbols, descriptors, out-of-line stubs.

load helpers

# check_mapping ARCH CC_OPTION REGEX [OBJCOPY_OPTION]...: the regex is a mapping symbol that the file must have.
# The addresses are those in mapping.S.
check_mapping() {
	flat_link "$1" "$2" "$RULES/mapping.S" -o mapping
	(($# == 3)) || binutil "$1" objcopy "${@:4}" mapping
	assert_readelf mapping --syms " [$]$3"$'\n'
	symdb add mapping
	assert_answers 'place + (.region | if . then " \(.kind) at \(.address)" else "" end)' -e mapping <<-'EOF'
		0x00 => sized+0x0
		0x14 => sized+0x14
		0x1c => sized+0x1c
		0x24 => gap data at 0x20
		0x34 => gap code at 0x30
		0x40 => sizeless+0x0
		0x54 => sizeless+0x14
		0x5c => gap code at 0x58
		0x64 => table+0x4
		0x6c => label+0x4
		$d => none
	EOF
	assert_answers '"\(.symbol.size) \(.symbol.aliases)"' -e mapping <<-EOF
		sized => 32 []
		table => 8 []
	EOF
	run -1 symq -e mapping --search '$*'
}

@test "mapping symbols are dropped or promoted: AArch64" {
	check_mapping aarch64 -fno-integrated-as x
}

@test "mapping symbols: AArch64, with a suffix" {
	# LLVM wrote these suffixes until version 19.
	check_mapping aarch64 -fintegrated-as 'x\.[0-9]+' --redefine-sym=\$x=\$x.1 --redefine-sym=\$d=\$d.2
}

@test "mapping symbols: ARM" {
	check_mapping arm -fno-integrated-as a
}

@test "mapping symbols: Thumb" {
	check_mapping thumb -fno-integrated-as t
}

@test "a Thumb function that GNU as describes does not take the first byte of the next" {
	printf '%s\n' .syntax\ unified .thumb '.global f; .type f, %function; f: nop; bx lr; .size f, . - f' >f.s
	echo 'int next(int x) { return x + 1; }' >next.c
	arm-linux-gnueabihf-as -g -march=armv7-a f.s -o f.o
	cross_cc thumb -g -O2 f.o next.c -Wl,--entry=0,-Ttext=0x20000 -o thumb
	assert_readelf thumb --debug-dump=info 'DW_AT_low_pc +:[ (a-z)]* 0x20001'
	symdb add thumb
	assert_answers '"\(place) \(chain)"' -e thumb <<-EOF
		0x20000 => f+0x0 f:3
		0x20004 => next+0x0 next:1
	EOF
}

@test "mapping symbols: RISC-V, with an instruction set" {
	check_mapping riscv64 -fno-integrated-as 'xrv64[a-z0-9_]+'
}

@test "DWARF names a function that has only a mapping symbol" {
	local line
	line=$(line_of "$RULES/chain.c" internal)
	build_chain aarch64 full.so -ffunction-sections
	binutil aarch64 objcopy --strip-symbol=internal full.so lib.so
	symdb add lib.so
	assert_answers '"\(place) \(.symbol.source) \(chain)"' -e lib.so <<-EOF
		$(address_of full.so internal 4) => internal+0x4 dwarf internal:$line
	EOF
}

@test "ppc64 ELFv1: a function is at its code, under one name, with or without the dot" {
	flat_link ppc64 "$RULES/opd.S" -o opd
	assert_equal "$(address_of opd modern)" 0x30000
	symdb add opd
	assert_answers '"\(.address) \(.section) \(place)"' -e opd <<-EOF
		0x13c => 0x13c .text modern+0x3c
		0x140 => 0x140 .text gap
		modern => 0x100 .text modern+0x0
		.modern => 0x100 .text modern+0x0
		0x23c => 0x23c .text classic+0x3c
		classic => 0x200 .text classic+0x0
		.classic => 0x200 .text classic+0x0
	EOF
}

# Splits a ppc64 ELFv1 library, and sets `code` to where binutils finds the code of `outer`.
split_ppc64() {
	build_chain ppc64 full.so
	split_debug ppc64 full.so runtime/lib.so debug/lib.so.debug
	assert_readelf debug/lib.so.debug --sections '\.opd +NOBITS'
	code=$(hex "0x$(binutil ppc64 nm --synthetic full.so | sed -n 's/ T \.outer$//p')")
}

@test "ppc64 ELFv1: a stripped library's exported function is at its code" {
	split_ppc64
	symdb add runtime/lib.so
	assert_answers '"\(.address) \(place)"' <<-EOF
		$code => $code outer+0x0
		outer => $code outer+0x0
	EOF
}

@test "ppc64 ELFv1: a debug file's descriptors are read from the runtime file" {
	split_ppc64
	symdb add debug/lib.so.debug runtime/lib.so
	assert_chain "$(address_of full.so probe)"
	assert_answers '"\(.section) \(place) \(.symbol.source)"' <<<"internal => .text internal+0x0 symtab"
	assert_answers .address <<<"outer => $code"
}

@test "ppc64 ELFv1: with only the debug file, DWARF names the code" {
	split_ppc64
	symdb add debug/lib.so.debug
	assert_chain "$(address_of full.so probe)"
	assert_answers place <<<"$code => outer+0x0"
}

@test "ppc64 ELFv2: offsets count from the global entry" {
	build_chain ppc64le lib.so
	assert_readelf lib.so --syms 'localentry>: 8\] +[0-9]+ outer'
	symdb add lib.so
	assert_answers '"\(.address) \(place)"' -e lib.so <<-EOF
		outer => $(address_of lib.so outer) outer+0x0
		$(address_of lib.so outer 8) => $(address_of lib.so outer 8) outer+0x8
	EOF
}

add_stubs() {
	cross_cc aarch64 -g -O2 -Wl,--entry=0 "$RULES/stubs.c" -o stubs
	assert_equal "$(size_of stubs perf_event_exit_cpu)" 0x18
	symdb add stubs
}

# after_last OFFSET: the address that objdump calls perf_event_exit_cpu+OFFSET.
after_last() {
	address_of stubs perf_event_exit_cpu "$1"
}

@test "code after the last function is a gap, not that function" {
	add_stubs
	assert_answers '"\(place) \(.after.distance) \([.frames[].function] | index("perf_event_exit_cpu"))"' -e stubs <<-EOF
		$(after_last 0x14) => perf_event_exit_cpu+0x14 null 0
		$(after_last 0x18) => gap 0 null
		$(after_last 0x510) => gap $((0x510 - 0x18)) null
	EOF
}

@test "an AArch64 stub belongs to the function that branches to it and that it returns to" {
	local set_period overflow
	set_period=perf_swevent_set_period:$(line_of "$RULES/stubs.c" set_period)
	overflow=perf_swevent_overflow:$(line_of "$RULES/stubs.c" overflow)
	add_stubs
	assert_answers '"\(place) \(.owner.name) \(chain)"' -e stubs <<-EOF
		$(after_last 0x50c) => gap null no frames
		$(after_last 0x510) => gap perf_swevent_set_period $set_period
		$(after_last 0x51c) => gap perf_swevent_set_period $set_period
		$(after_last 0x520) => gap perf_swevent_overflow $overflow
		$(after_last 0x530) => gap null no frames
	EOF
}
