#!/usr/bin/env bats
# Address spaces: link and runtime addresses, file offsets, section offsets.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir s390x x86_64
	cross_cc s390x -T "$RULES/kernel-s390x.ld" "$RULES/kernel.S" "$RULES/banner.S" -o s390x/vmlinux
	cross_cc x86_64 -T "$RULES/kernel-x86_64.ld" -Wl,-z,max-page-size=0x200000 \
		"$RULES/kernel.S" "$RULES/banner.S" -o x86_64/vmlinux
	assert_equal "$(section_offset s390x/vmlinux .text)" 0x1000
	assert_equal "$(section_offset x86_64/vmlinux .text)" 0x200000
}

add_kernel() {
	symdb add "$BATS_FILE_TMPDIR/$1/vmlinux"
}

READING='"\(.reading) \(.address) \(place)"'

@test "sections that share their addresses each answer" {
	cross_cc x86_64 "$RULES/overlays.S" -o overlays \
		-Wl,--entry=0,--no-check-sections,--section-start=.bank1=0x80000,--section-start=.bank2=0x80000
	symdb add overlays
	assert_answers place <<-EOF
		0x80008 => in_bank1+0x8, in_bank2+0x8
		0x80018 => in_bank2+0x18
	EOF
}

@test "--explain reveals 0x585350 as vfs_write+0x1d8, converted to a file offset twice" {
	add_kernel s390x
	run -0 --separate-stderr symq --json --explain 0x585350
	assert_json ".answers | sort_by(.reading)[] | $READING" \
		"file-offset 0x584350 vfs_readv+0x50
file-offset-twice 0x583350 vfs_write+0x1d8
link 0x585350 do_sendfile+0x50"
	run -0 symq --explain 0x585350
	assert_matches "$output" 'vfs_write\+0x1d8'
	assert_matches "$output" twice
}

@test "--explain on x86-64, where the conversion wraps around" {
	add_kernel x86_64
	assert_answers "$READING" --explain <<-EOF
		0xffffffff811dbd21 => link 0xffffffff811dbd21 vfs_write+0xa1
		0x3dbd21 => file-offset 0xffffffff811dbd21 vfs_write+0xa1
		0x7f5dbd21 => file-offset-twice 0xffffffff811dbd21 vfs_write+0xa1
		0x12345678 => none
	EOF
}

@test "--explain with a slide adds the runtime reading, and starts each from the number as typed" {
	add_kernel s390x
	assert_answers '"\(.reading) \(.address)"' --explain --slide 0x2100 -e vmlinux <<-EOF
		0x585350 => file-offset 0x584350, file-offset-twice 0x583350, link 0x585350, runtime 0x583250
	EOF
}

@test "without --explain there is one reading, and no hint after a hit" {
	add_kernel s390x
	run -0 --separate-stderr symq --json 0x585350
	assert_json ".answers[] | $READING" "link 0x585350 do_sendfile+0x50"
	refute_stderr .
}

@test "a miss that another reading would resolve says so on stderr" {
	local number
	add_kernel x86_64
	for number in 0x3dbd21 0x7f5dbd21; do
		run -1 --separate-stderr symq --json -e vmlinux "$number"
		assert_json .answers '[]'
		assert_stderr 'file.offset|--explain'
		refute_stderr $'\n'
	done
	run -1 --separate-stderr symq --json -e vmlinux 0x12345678
	refute_stderr 'file.offset|--explain'
}

@test "a kernel linked at 0 resolves low addresses, and 0 itself" {
	local scope
	add_kernel s390x
	for scope in "" "-k 6.1.0-rules" "--slide 0 -k 6.1.0-rules"; do
		# shellcheck disable=SC2086
		assert_answers '"\(.object.release) \(.address) \(place)"' $scope <<-EOF
			0 => 6.1.0-rules 0x0 startup+0x0
			startup => 6.1.0-rules 0x0 startup+0x0
			583178 => 6.1.0-rules 0x583178 vfs_write+0x0
			5834e7 => 6.1.0-rules 0x5834e7 vfs_write+0x36f
			5834e8 => 6.1.0-rules 0x5834e8 gap
		EOF
	done
}

@test "a function at address 0 keeps its lines" {
	flat_link s390x -g -O2 -Wl,--unresolved-symbols=ignore-all "$RULES/chain.c" "$RULES/banner.S" -o vmlinux
	assert_equal "$(address_of vmlinux outer)" 0x0
	symdb add vmlinux
	assert_chain "$(address_of vmlinux probe)"
	assert_answers '.frames[-1].function' <<<"0x0 => outer"
}

@test "x86-64 per-CPU symbols answer to names and section offsets, never to small addresses" {
	add_kernel x86_64
	assert_answers '"\(.section) \(place)"' -k 6.1.0-rules <<-EOF
		fixed_percpu_data => .data..percpu fixed_percpu_data+0x0
		cpu_number+0x2 => .data..percpu cpu_number+0x2
		.data..percpu+0x42 => .data..percpu cpu_number+0x2
		0x0 => none
		0x42 => none
	EOF
}

@test "--slide is subtracted, and the answer holds the link address" {
	add_kernel x86_64
	assert_answers "$READING" -k 6.1.0-rules --slide 0x3c00000 <<-EOF
		0xffffffff84ddbd21 => runtime 0xffffffff811dbd21 vfs_write+0xa1
		0xffffffff811dbd21 => none
	EOF
}

@test "--file-offset goes through the segment that contains it" {
	local code data
	build_chain x86_64 lib.so --ld-path=ld.lld
	code=$(($(section_address lib.so .text) - $(section_offset lib.so .text)))
	data=$(($(section_address lib.so .data) - $(section_offset lib.so .data)))
	((code != 0 && data != code))
	symdb add lib.so
	assert_answers "$READING" -e lib.so --file-offset <<-EOF
		$(address_of lib.so outer "2 - $code") => file-offset $(address_of lib.so outer 2) outer+0x2
		$(address_of lib.so counter "1 - $data") => file-offset $(address_of lib.so counter 1) counter+0x1
		$(section_offset lib.so .symtab) => none
	EOF
}

# check_maps CC_OPTION...: runs a real process, and places its addresses by its own map.
check_maps() {
	local function variable
	clang "$@" -Wl,--build-id "$RULES/own-maps.c" -o program
	./program >printed
	read -r function variable <printed
	tail -n +2 printed >maps
	symdb add program
	assert_answers "$READING" --maps maps <<-EOF
		$(hex "$function + 4") => runtime $(address_of program main 4) main+0x4
		$variable => runtime $(address_of program variable) variable+0x0
		0x10 => none
	EOF
}

@test "--maps places the addresses of a PIE" {
	check_maps -fPIE -pie
}

@test "--maps: linked by lld, where segments share pages of the file" {
	check_maps -fPIE -pie --ld-path=ld.lld
}

@test "--maps: a program at a fixed address" {
	check_maps -fno-pie -no-pie
}

@test "--return gives the frames of the byte before" {
	local next
	build_chain x86_64 lib.so
	symdb add lib.so
	next=$(address_of lib.so probe 1)
	assert_answers '.frames[0].line' -e lib.so <<<"$next => $(line_of "$RULES/chain-inner.c" after_leaf)"
	assert_chain "$next" -e lib.so --return
}

@test "each section of a module is its own space, with relocated DWARF" {
	local arch step work init fail
	step=step:$(line_of "$RULES/module.c" step)
	work="null .text demo_work+0x0 $step < demo_work:$(line_of "$RULES/module.c" work)"
	init="null .init.text demo_init+0x0 $step < demo_init:$(line_of "$RULES/module.c" init)"
	fail="null .text.unlikely demo_fail+0x0 $step < demo_fail:$(line_of "$RULES/module.c" fail)"
	for arch in "${ARCHES[@]}"; do
		mkdir "$arch"
		cross_cc "$arch" -g -O2 -c "$RULES/module.c" -o "$arch/demo.ko"
		symdb add --db "$arch/db" "$arch/demo.ko"
		assert_answers '"\(.address) \(.section) \(place) \(chain)"' --db "$arch/db" -e demo <<-EOF
			.text+0x0 => $work
			.init.text+0x0 => $init
			.text.unlikely+0x0 => $fail
			demo_init+0x0 [demo] => $init
		EOF
	done
}

@test "with no scope, a module answers to names but not to addresses" {
	cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o demo.ko
	symdb add demo.ko
	assert_answers '"\(.object.name) \(place)"' <<-EOF
		demo_init+0x1 => demo demo_init+0x1
		0x1 => none
	EOF
}
