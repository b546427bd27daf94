#!/usr/bin/env bats
# What ties a build to a log, what refutes it, and which frames are exact places.

load helpers
load decode

SOURCES=$FIXTURES/evidence
BASE=0x7f3d015c0000
# A location's role, and each answer's status, evidence and innermost line.
VIEW='"\(.role) " + ([.answers[] | "\(.status) [\(.evidence | join(","))]"] | join(" "))'

# package FILE NAME VERSION
package() {
	mkdir -p "root-$3/DEBIAN" "root-$3/usr/bin"
	cp "$1" "root-$3/usr/bin/"
	printf 'Package: %s\nVersion: %s\nArchitecture: amd64\nMaintainer: none\nDescription: test\n' "$2" "$3" \
		>"root-$3/DEBIAN/control"
	dpkg-deb -Znone --build "root-$3" "$2_${3#*:}.deb" >/dev/null
}

setup_file() {
	local way
	cd "$BATS_FILE_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/cache
	mkdir right other
	gcc -g -O1 -pthread "$SOURCES/traces.c" -o right/traces
	gcc -g -O1 -pthread -DOTHER "$SOURCES/traces.c" -o other/traces
	for way in signal thread coroutine; do
		right/traces "$way" >"$way.log"
	done
	LIBC=$(sed -n 's/(.*//; /libc\.so/{p;q}' signal.log)
	# Under another build ID, no debug file is found for it.
	objcopy --remove-section .note.gnu.build-id --remove-section .gnu_debuglink "$LIBC" libc.so.6
	package right/traces demo 1:1.0-1
	package right/traces demo 1.0-2
	package other/traces demo 2.0-1
	echo 'V1 { global: exported; later; local: *; };' >names.map
	g++ -g -O1 -fno-toplevel-reorder -fPIC -shared -Wl,--version-script=names.map "$SOURCES/names.cc" -o libnames.so
	build_kernel x86_64 vmlinux "$SOURCES/kernel.S"
	symdb --db right.db add demo_1.0-1.deb libc.so.6 libnames.so vmlinux
	symdb --db other.db add demo_2.0-1.deb libc.so.6
	symdb --db both.db add ./*.deb libc.so.6
	RIGHT=$(build_id_of right/traces) OTHER=$(build_id_of other/traces)
	export RIGHT OTHER
}

setup() {
	isolate
	MADE=$BATS_FILE_TMPDIR
	export SYMQ_DB=$MADE/right.db
}

marked_line() {
	grep -n "@$1 " "$SOURCES/traces.c" | cut -d: -f1
}

# segfault_at ADDRESS: the kernel's two lines for a fault there in the right build.
segfault_at() {
	local code
	read -ra code < <(od -An -v -tx1 -w64 -j "$(($1 - 42))" -N 64 "$MADE/right/traces")
	code[42]="<${code[42]}>"
	printf 'traces[7]: segfault at 0 ip %016x sp 00007ffd49a69078 error 6 in traces[%x+1000]\nCode: %s\n' \
		"$((BASE + $1))" "$((BASE + 0x1000))" "${code[*]}"
}

@test "a signal trampoline and the frame that it interrupted are exact places" {
	run -1 --separate-stderr symq --decode --json "$MADE/signal.log"
	assert_json 'select(.log_line <= 5) | .role' $'return\nreturn\npc\npc\nreturn'
	assert_json 'select(.log_line == (2, 4, 5)) | .answers[].frames[0].line' \
		"$(marked_line handler && marked_line fault && marked_line crash)"
	assert_equal "$(jq --slurp --compact-output '[.[].answers[].evidence | index("calls") != null] | unique' <<<"$output")" '[true]'
}

@test "the starts of threads and coroutines refute no build, stripped or not" {
	run -1 --separate-stderr symq --decode --json < <(cat "$MADE/thread.log" - "$MADE/coroutine.log" <<<'next crash:')
	refute_matches "$output" mismatch
	assert_json 'select(.answers[0].object.name == "traces") | .answers[0].frames[0].function' $'trace\nin_thread\ntrace\nin_coroutine'
}

@test "a frame after one in a file that is not indexed may have been interrupted" {
	run -1 --separate-stderr symq --decode --json --db nothing -e "$MADE/right/traces" "$MADE/signal.log"
	refute_matches "$output" mismatch
	assert_json 'select(.log_line == 4) | "\(.role) \(.answers[0].frames[0].line)"' "pc $(marked_line fault)"
}

@test "one contradiction refuses all of a file's frames in that crash, and no other file's" {
	run -1 --separate-stderr symq --decode --json --db "$MADE/other.db" "$MADE/thread.log"
	assert_json '.answers[] | select(.status == "mismatch") | .object.name' $'traces\ntraces'
	assert_stderr 'traces is not indexed in the build that ran'
}

@test "a log and the core of the same crash give one verdict on a build" {
	local build input
	local view='[.stacks[0].locations[].answers[] | select(.object.name == "traces") | [.status, .confidence]] | unique[]'
	mkdir right wrong
	# The padding keeps the segments alike, so only the return addresses tell the two apart.
	echo '__asm__(".text; .skip 19");' >padding.c
	gcc -O1 -pthread -Wl,--build-id=none "$SOURCES/traces.c" padding.c -o right/traces
	gcc -O1 -pthread -Wl,--build-id=none -DOTHER "$SOURCES/traces.c" -o wrong/traces
	diff <(readelf -lW right/traces | grep LOAD) <(readelf -lW wrong/traces | grep LOAD)
	gdb -q -batch -nx --readnever -ex 'run signal >log' -ex 'gcore core' -ex continue right/traces
	for build in right wrong; do
		symdb --db "$build.db" add "$build/traces"
	done
	for input in log core; do
		# Only the core gives a build ID, by which this machine's C library is found.
		run "-$([[ $input == core ]] && echo 0 || echo 1)" --separate-stderr symq --db right.db --report --json "$input"
		assert_json "$view" '["found","consistent"]'
		run -1 --separate-stderr symq --db wrong.db --report --json "$input"
		assert_json "$view" '["mismatch",null]'
		run -1 --separate-stderr symq --db wrong.db --report "$input"
		assert_matches "$output" 'Build: .*traces: only another build is indexed'
	done
}

@test "builds of another architecture neither answer nor are mismatches" {
	local place
	cross_cc aarch64 -shared -fPIC "$RULES/chain.c" "$RULES/chain-inner.c" -o traces
	place=$(address_of traces outer)
	cp -r "$MADE/other.db" db
	symdb --db db add traces
	run -1 --separate-stderr symq --db db --decode --json "$MADE/thread.log"
	assert_json '[.answers[] | select(.status == "mismatch") | .object.arch] | unique[]' $'x86_64\nx86_64'
	symdb --db arm64 add traces
	run -1 --separate-stderr symq --db arm64 --decode --json <<<"/usr/lib/x86_64-linux-gnu/traces(+$place)[0x1]"
	assert_json '.answers' '[]'
	mkdir gone && cp "$MADE/right/traces" gone
	gdb -q -batch -nx --readnever -ex 'run signal' -ex 'gcore core' -ex kill gone/traces
	rm -r gone
	run -1 --separate-stderr symq --db db --report --json core
	assert_json '.stacks[0].locations[0].answers[] | [.status, .object.arch]' '["mismatch","x86_64"]'
}

@test "calls, code and a package's version each pick among builds" {
	local fault
	fault=$(address_of "$MADE/right/traces" in_thread)
	run -0 --separate-stderr symq --decode --json --db "$MADE/both.db" < <(
		head -2 "$MADE/thread.log"
		segfault_at "$fault"
		for version in 1.0-1 1.0-2; do
			echo "Process 7 (traces) of user 0 dumped core."
			echo "Module traces from deb demo-$version.amd64"
			echo "#0  $(hex "$BASE + $fault") n/a (traces + $fault)"
		done
	)
	assert_json "$VIEW" $'return found [calls]\nreturn found [calls]\npc found [code]\npc found [version]\npc found [version]'
	assert_equal "$(jq --raw-output '.answers[].object.id' <<<"$output" | uniq)" "$RIGHT"
	refute_stderr .
	run -1 --separate-stderr symq --decode --json --db "$MADE/other.db" < <(segfault_at "$fault")
	assert_json "$VIEW" 'pc mismatch []'
}

@test "a build that only its name vouches for is found, and said to be unverified" {
	segfault_at "$(address_of "$MADE/right/traces" crash)" | head -1 >log
	run -0 --separate-stderr symq --decode --json log
	assert_json "$VIEW" 'pc found []'
	assert_said_once 'traces 1:1.0-1 .* is unverified'
	run -0 --separate-stderr symq --decode log
	assert_matches "$output" "crash\\+0x0.*\\[traces 1:1.0-1 x86_64 ${RIGHT:0:12}, unverified\\]"
}

@test "a frame that lies past all that vouch for its build says so" {
	local call fault
	call=$(sed -n '1s/.*(+\(0x[0-9a-f]*\)).*/\1/p' "$MADE/thread.log")
	fault=$(address_of "$MADE/right/traces" in_coroutine)
	printf '#%d  0x%x n/a (traces + %s)\n' 0 "$((BASE + fault))" "$fault" 1 "$((BASE + call))" "$call" >log
	run -0 --separate-stderr symq --decode --json log
	assert_json '.note != null' $'true\nfalse'
	run -0 --separate-stderr symq --decode log
	assert_matches "$output" 'another version may have other code here'
}

@test "a program that was started by a link is found by its frames" {
	gcc -O1 -pthread -rdynamic -Dstatic= "$SOURCES/traces.c" -o program
	ln -s program link
	./link signal >log
	symdb --db own.db add program
	run -1 --separate-stderr symq --decode --json --db own.db log
	assert_json '.answers[] | "\(.object.name) \(.symbol.name)"' "$(printf 'program %s\n' trace on_signal crash main _start)"
	run -1 --separate-stderr symq --decode --json -e "$MADE/other/traces" log
	assert_stderr 'link is not indexed'
}

@test "only a build ID verifies a build" {
	local call
	call=$(sed -n '1s/.*(+\(0x[0-9a-f]*\)).*/\1/p' "$MADE/thread.log")
	run -0 --separate-stderr symq --decode --json <<-EOF
		$(head -1 "$MADE/thread.log")
		$(segfault_at "$(address_of "$MADE/right/traces" crash)" | head -1)
		#0 0x1 (/gone/traces+$call) (BuildId: $RIGHT)
	EOF
	assert_json '.answers[].confidence' $'consistent\nunverified\nverified'
}

@test "-e pins a build by its version, may be repeated, and leaves other files to the database" {
	export SYMQ_DB=$MADE/both.db
	run -1 --separate-stderr symq --decode --json -e traces=2.0-1 "$MADE/thread.log"
	assert_json '.answers[] | select(.object.name == "traces") | .object.id' "$OTHER"$'\n'"$OTHER"
	assert_json 'select(.log_line == 3) | .answers[].object.name' libc.so.6
	run -0 symq --json -e traces=1.0-1 -e libc.so.6 main qsort
	assert_json '.answers[].object | if .name == "traces" then .id else .name end' "$RIGHT"$'\nlibc.so.6'
	run -2 --separate-stderr symq -e traces=3.0-1 main
	assert_stderr 'traces is indexed in 2 builds, but not as version 3.0-1'
}

@test "-k takes a package's version" {
	local pin
	VERSION=6.1.3-1 build_kernel x86_64 newer
	symdb --db kernels add newer "$MADE/vmlinux"
	for pin in '' "$RELEASE="; do
		run -0 symq --db kernels --json -k "${pin}6.1.1-1" panic
		assert_json '.answers[].object.id' "$(build_id_of "$MADE/vmlinux")"
		run -0 symq --db kernels --json -k "${pin}6.1.3-1" panic
		assert_json '.answers[].object.id' "$(build_id_of newer)"
	done
	run -2 symq -k "$RELEASE=6.1.2-1" panic
}

@test "a file that the log names is used if it has the log's build ID" {
	local place
	place=$(address_of "$MADE/other/traces" crash)
	run -0 --separate-stderr symq --decode --json <<<"#0 0x1 ($MADE/other/traces+$place) (BuildId: $OTHER)"
	assert_json "$VIEW + .answers[0].symbol.name" 'pc found [build-id]crash'
	run -1 --separate-stderr symq --decode --json <<<"#0 0x1 ($MADE/other/traces+$place) (BuildId: ${OTHER:1}f)"
	assert_json "$VIEW" 'pc mismatch []'
}

@test "a frame's function may be named in many ways, but not as another" {
	local symbol claim verdict expected='' nm
	nm=$(nm "$MADE/libnames.so")
	while IFS='|' read -r symbol claim verdict; do
		[[ $nm =~ ([0-9a-f]+)\ .\ $symbol ]]
		printf '==7==ERROR: AddressSanitizer: SEGV on unknown address\n    #0 0x1 in %s (/lib/libnames.so+0x%x)\n' \
			"$claim" "$((0x${BASH_REMATCH[1]} + 7))"
		expected+=$'\n'"pc $verdict"
	done >log <<-'EOF'
		_ZN4shop5price|_ZN4shop5priceIiEET_S1_|found [names]
		_ZN4shop5price|int shop::price<int>(int)|found [names]
		_ZN4shop5price|shop::inlined(int)|found [names]
		_ZN4shop5price|int shop::cost<int>(int)|mismatch []
		_ZN4shop5price|_ZN4shop4costIiEET_S1_|mismatch []
		_ZN4shop5price|shop::basket::operator()(int) const|found []
		exported|alias_of_exported|found [names]
		exported|exported@@V1|found [names]
		hidden|exported|found []
		hidden|later|mismatch []
		later|exported|mismatch []
	EOF
	run -1 --separate-stderr symq --decode --json log
	assert_json "$VIEW" "${expected:1}"
}

@test "an older X server adds an offset from the nearest export to the start of another function" {
	local exported hidden offset
	exported=$(address_of "$MADE/libnames.so" exported) hidden=$(address_of "$MADE/libnames.so" hidden)
	offset=$((hidden + 1 - exported))
	xorg_frame() { printf '(EE) 1: <signal handler called>\n(EE) 2: /libnames.so (exported+%#x) [%#x]\n' "$offset" "$1"; }
	run -0 --separate-stderr symq --decode --json < <(xorg_frame "$((BASE + hidden + offset))")
	assert_json "$VIEW + .answers[0].symbol.name" 'pc found []hidden'
	run -1 --separate-stderr symq --decode --json < <(xorg_frame "$((BASE + hidden + offset + 16))")
	assert_json "$VIEW" 'pc mismatch []'
}

@test "an offset from the nearest exported symbol may lead into another function" {
	local exported hidden
	exported=$(address_of "$MADE/libnames.so" exported) hidden=$(address_of "$MADE/libnames.so" hidden)
	run -0 --separate-stderr symq --decode --json < <(
		printf 'EIP:\n/lib/libnames.so(exported+%#x)[%#x]\n' "$((hidden + 1 - exported))" "$((BASE + hidden + 1))"
	)
	assert_json '.answers[].symbol.name' hidden
}

@test "a kernel's frames: prefix padding, LTO's names, BPF's trampolines and interrupts" {
	run -1 --separate-stderr symq --decode --json <<-EOF
		$HEADER
		 => asm_sysvec_timer+0x8/0x10
		 => vfs_write+0x10/0x20
		 => promoted+0x8/0x10
		 => bpf__tcp_congestion_ops_ssthresh+0x3b/0x90
		 => bpf_dispatcher_xdp+0x3b/0x90
		 => worker+0x8/0x10
		 ? __pfx_worker+0x10/0x10
		 ? worker+0x10/0x10
	EOF
	assert_json '"\(.role) \(.answers[0].symbol | "\(.name)+\(.offset)")"' "$(printf '%s\n' 'return asm_sysvec_timer+8' \
		'pc vfs_write+16' 'return promoted.llvm.123+8' 'return null+null'{,} 'return worker+8' 'return worker+0' \
		'return asm_sysvec_timer+0')"
	assert_json 'select(.log_line == 2) | .answers[].evidence | join(",")' version,sizes,calls
	refute_stderr .
}

@test "where the interrupted place is an unreliable frame, the next is its caller" {
	run -0 --separate-stderr symq --decode --json <<-EOF
		$HEADER
		 asm_sysvec_timer+0x8/0x10
		 <EOI>  ? panic+0x7/0x10
		 vfs_write+0x10/0x20
	EOF
	assert_json 'select(.log_line == 4) | .role' return
}

@test "a kernel's prefixed mapping symbols are none, but Linux 6.1 prints one at a function's start" {
	assert_answers '.symbol.name' -e vmlinux <<-'EOF'
		__pi_$x => none
		__pi_.Llabel => none
		__pi_$d => last_of_all
	EOF
	RELEASE=6.12.0-1-test build_kernel x86_64 newer "$SOURCES/kernel.S"
	assert_answers '.symbol.name' -e ./newer <<<"__pi_\$d => none"
}

@test "frames without sizes refute a kernel if most of them follow no call" {
	run -0 --separate-stderr symq --decode --json < <(printf '@[\n%s\n]: 1\n' "$(printf '    %s\n' {panic,vfs_write,kthread,worker}+6)")
	assert_json 'select(.log_line == 3) | .answers[].evidence[]' calls
	run -1 --separate-stderr symq --decode --json < <(printf '@[\n%s\n]: 1\n' "$(printf '    %s\n' {panic,vfs_write,kthread,worker}+7)")
	assert_equal "$(jq --raw-output '.answers[].status' <<<"$output" | uniq)" mismatch
	assert_stderr 'wrong build'
}
