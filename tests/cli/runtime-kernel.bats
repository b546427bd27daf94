#!/usr/bin/env bats
# Runtime addresses of a kernel, placed by copies of /proc/kallsyms and /proc/modules; kernels known by names alone.

load helpers
load decode

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_kernel x86_64 right/vmlinux
	build_module x86_64 right/demo.ko
	build_module x86_64 rebuilt/demo.ko -DGROWN
	RELEASE=6.2.0-other build_kernel x86_64 other/vmlinux -DGROWN
	RELEASE=6.2.0-other build_module x86_64 other/demo.ko
	kallsyms_of right/vmlinux 0 >"System.map-$RELEASE"
	kallsyms_of right/vmlinux 0x3c00000 >kallsyms
	printf '%s\t[%s]\n' >>kallsyms 'ffffffffc0010030 t demo_cold' demo 'ffffffffc0010000 T demo_work' demo \
		'ffffffffc0010020 T demo_last' demo 'ffffffffc0012000 D demo_count' demo 'ffffffffc0020000 t gone_work' gone
	printf '%s\n' >modules 'gone 16384 0 - Live 0xffffffffc0020000' 'demo 16384 1 gone, Live 0xffffffffc0010000 (OE)'
}

setup() {
	isolate
	cp -r "$BATS_FILE_TMPDIR"/* .
}

PRINTED='"\(.kallsyms) \(marks)"'

@test "a kallsyms copy picks its kernel, and places it and each section of a module" {
	symdb add right other
	assert_answers "$PRINTED" --kallsyms kallsyms <<-EOF
		ffffffff84c00010 => vfs_write+0x10/0x20 vfs_write+0x10 @write_after
		ffffffff84c0005c => padded+0xc/0x10 gap
		ffffffffc0010008 => demo_work+0x8/0x20 [demo] demo_work+0x8 @work_after
		ffffffffc0010020 => demo_last+0x0/0x10 [demo] demo_last+0x0 @last_start
		ffffffffc0010038 => demo_cold+0x8/0xfd0 [demo] demo_cold+0x8 @cold_after
		ffffffff81000010 => none
		ffffffffc0018000 => none
	EOF
	assert_answers '"\(.reading) \(.address) \(.object.release) \(place)"' --kallsyms kallsyms <<-EOF
		ffffffff84c00010 => runtime 0xffffffff81000010 $RELEASE vfs_write+0x10
		ffffffffc0012004 => runtime null $RELEASE demo_count+0x4
	EOF
	assert_answers marks --kallsyms kallsyms --return <<<'ffffffffc0010030 => demo_last+0x10 @last_end'
}

@test "a kallsyms copy that contradicts -k, or fits no kernel, is refused" {
	symdb add other
	run -2 --separate-stderr symq --kallsyms kallsyms ffffffff84c00010
	assert_said_once 'kallsyms fits none of the 1 indexed kernels.*symdb add'
	symdb add right
	run -2 --separate-stderr symq -k 6.2.0-other --kallsyms kallsyms ffffffff84c00010
	assert_said_once 'kallsyms is from another kernel than 6.2.0-other'
	assert_answers place -k "$RELEASE" --kallsyms kallsyms <<<'ffffffff84c00010 => vfs_write+0x10'
	symdb add --db modules-only right other/demo.ko
	run -2 --separate-stderr symq --db modules-only -k 6.2.0-other --kallsyms kallsyms ffffffff84c00010
	assert_said_once 'vmlinux of 6.2.0-other is not indexed'
}

@test "a module of another build is a mismatch, and one that is not indexed is named" {
	symdb add right/vmlinux rebuilt/demo.ko
	assert_answers place --kallsyms kallsyms <<<'ffffffffc0010008 => mismatch'
	run -1 --separate-stderr symq --kallsyms kallsyms ffffffffc0020008
	assert_said_once 'gone_work\+0x8 in module gone, which is not indexed'
	run -1 --separate-stderr symq --modules modules ffffffffc0020008
	assert_said_once 'module gone, which is not indexed'
}

@test "/proc/modules places a module's code, without its init code, and says where it cannot" {
	symdb add right other
	assert_answers marks -k "$RELEASE" --modules modules --slide 3c00000 <<-EOF
		ffffffffc0010008 => demo_work+0x8 @work_after
		ffffffffc0010038 => demo_cold+0x8 @cold_after
		ffffffff84c00010 => vfs_write+0x10 @write_after
		ffffffffc0014000 => none
	EOF
	run -1 --separate-stderr symq -k "$RELEASE" --modules modules ffffffffc0012000
	assert_said_once 'layout is not certain.*--kallsyms'
}

@test "on ppc64, init code stays among a module's other code" {
	build_module ppc64le demo.ko
	assert_readelf demo.ko --sections ' \.text .* \.init\.text .* \.text\.unlikely '
	symdb add demo.ko
	echo 'demo 262144 0 - Live 0xc008000000010000' >modules
	# Here 12 bytes of traceback table end each function: .text takes 0x4c bytes, and .init.text 0x1c.
	assert_answers marks --modules modules <<-EOF
		c008000000010058 => demo_init+0x8 @init_after
		c008000000010078 => demo_cold+0x8 @cold_after
	EOF
}

@test "on s390x, a GOT and a PLT come before a module's code" {
	build_module s390x demo.ko "$DECODE/imports-s390x.S"
	symdb add demo.ko
	echo 'demo 16384 0 - Live 0x000003ff80010000' >modules
	# One GOT slot of 8 bytes and two PLT entries of 22 make 0x34, and .text is aligned to 0x10.
	assert_answers marks --modules modules <<-EOF
		3ff80010048 => demo_work+0x8 @work_after
		3ff80010008 => none
	EOF
}

@test "on s390x, a PLT entry of an old kernel is shorter, and one whose size is in doubt places nothing" {
	echo 'demo 16384 0 - Live 0x000003ff80010000' >modules
	for name in a b c d e f g h; do echo "brasl %r14, $name@PLT"; done >calls.S
	# Eight entries of 20 bytes make 0xa0.
	RELEASE=4.4.0-1-test build_module s390x old.ko calls.S
	symdb --db old add old.ko
	assert_answers place --db old --modules modules <<<'3ff800100a8 => demo_work+0x8'
	RELEASE=4.18.0-1-test build_module s390x between.ko calls.S
	printf '.section .s390_return_reg, "a"\n.long 0\n' >>calls.S
	build_module s390x expolines.ko calls.S
	for name in between expolines; do
		symdb --db $name add $name.ko
		run -1 --separate-stderr symq --db $name --modules modules 3ff800100b8
		assert_stderr 'module demo, whose layout is not certain'
	done
}

@test "copies place the bare addresses of a log, unless they are of another boot" {
	local option
	symdb add right other
	for option in kallsyms modules; do
		assert_decodes "--$option" "$option" <<-EOF
			$HEADER
			 [<ffffffffc0010038>] => return demo_cold+0x8 @cold_call
			 [<ffffffff84c00028>] => return panic+0x8 @panic_call
			Kernel Offset: 0x3c00000 from 0xffffffff81000000
		EOF
	done
	assert_decodes --kallsyms kallsyms <<<' [<ffffffff84c00028>] => return panic+0x8 @panic_call'
	assert_decodes --kallsyms kallsyms <<-EOF
		 [<ffffffffc0010038>] => return none
		 [<ffffffff81200028>] => return panic+0x8 @panic_call
		Kernel Offset: 0x200000 from 0xffffffff81000000
	EOF
	assert_stderr 'kallsyms is from another boot'
}

@test "copies may have CRLF, a byte order mark, blanks for tabs and empty lines" {
	local file
	symdb add right
	for file in kallsyms modules; do
		sed -i '1s/^/\xef\xbb\xbf/; s/\t/  /; s/$/ \r\n/' "$file"
		assert_answers place "--$file" "$file" <<<'ffffffffc0010008 => demo_work+0x8'
	done
}

@test "zeroed copies, Debian's stub and other text are refused with the cause" {
	symdb add right
	sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >zeroed
	sed 's/0x[0-9a-f]*/0x0000000000000000/' modules >zeroed-modules
	echo 'ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package' >System.map-stub
	run -2 --separate-stderr symq --kallsyms zeroed 0x1
	assert_said_once 'zeroed: every address is zero.*as root'
	run -2 --separate-stderr symq --modules zeroed-modules 0x1
	assert_said_once 'zeroed-modules: every address is zero.*as root'
	run -2 --separate-stderr symq --kallsyms modules 0x1
	assert_said_once 'modules: line 1: not `ADDRESS TYPE NAME'
	run -2 --separate-stderr symq --modules kallsyms 0x1
	assert_said_once 'kallsyms: line 1: not `NAME SIZE'
	run -1 --separate-stderr symdb add zeroed
	assert_stderr 'zeroed: .*every address is zero'
	run -1 --separate-stderr symdb add System.map-stub
	assert_stderr 'System.map-stub: .*stub.*-dbg package'
}

@test "a System.map is a kernel of names, for queries and logs" {
	symdb add "System.map-$RELEASE"
	assert_answers '"\(.kallsyms) \(.symbol.source) \(.frames)"' -k "$RELEASE" <<-EOF
		ffffffff81000028 => panic+0x8/0x10 kallsyms []
		vfs_write+0x10/0x20 => vfs_write+0x10/0x20 kallsyms []
	EOF
	assert_decodes <<-EOF
		$HEADER
		 sysrq_next+0x0/0x10 => return sysrq_handle_crash+0x10
		 demo_work+0x8/0x20 [demo] => return none
		 [<ffffffff84c00028>] => return panic+0x8
		Kernel Offset: 0x3c00000 from 0xffffffff81000000
	EOF
}

@test "a kallsyms copy is a kernel of names with its modules, which a log must prove by its sizes" {
	symdb add kallsyms
	assert_answers .kallsyms --kallsyms kallsyms <<-EOF
		ffffffff84c00028 => panic+0x8/0x10
		ffffffffc0010008 => demo_work+0x8/0x20 [demo]
	EOF
	assert_decodes <<-EOF
		$HEADER
		 panic+0x8/0x10 => return panic+0x8
		 demo_work+0x8/0x20 [demo] => return demo_work+0x8
		 demo_init+0x8/0x1000 [demo] => return none
	EOF
	assert_stderr 'chose vmlinux'
	assert_decodes <<-EOF
		$HEADER
		 panic+0x8/0x20 => return none
		 [<ffffffff84c00028>] => return none
	EOF
	assert_said_once "kernel $RELEASE .*not indexed"
}

@test "a copy's name gives its release" {
	mv kallsyms "kallsyms-$RELEASE.txt"
	symdb add "kallsyms-$RELEASE.txt"
	assert_answers place -k "$RELEASE" <<<'panic+0x8 => panic+0x8'
}

@test "a vmlinux takes the place of its list of names" {
	symdb add "System.map-$RELEASE" kallsyms right
	assert_decodes <<<"$HEADER"$'\n panic+0x8/0x10 => return panic+0x8 @panic_call'
	assert_decodes <<<' panic+0x8/0x10 => return panic+0x8 @panic_call'
	assert_answers marks --kallsyms kallsyms <<<'ffffffff84c00028 => panic+0x8 @panic_after'
}
