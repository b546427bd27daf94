#!/usr/bin/env bats
# symq as a command: its input, its output, its messages and its exit status.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_chain x86_64 libchain.so
	cross_cc x86_64 -g -O2 -c "$RULES/module.c" -o demo.ko
	cross_cc x86_64 -T "$RULES/kernel-x86_64.ld" "$RULES/kernel.S" "$RULES/banner.S" -o vmlinux
	SYMQ_DB=$PWD/db symdb add libchain.so demo.ko vmlinux
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
	LIBRARY=$BATS_FILE_TMPDIR/libchain.so
	PROBE=$(address_of "$LIBRARY" probe)
}

on_terminal() {
	TERM=xterm script --quiet --return --command "$*" /dev/null </dev/null
}

@test "text gives the place, then aligned frames, innermost first" {
	local inner=$RULES/chain-inner.c
	run -0 --separate-stderr symq "$PROBE"
	assert_equal "$output" "$PROBE  outer+$(hex "$PROBE - $(address_of "$LIBRARY" outer)")/$(size_of "$LIBRARY" outer)  [libchain.so]
    leaf    $inner:$(line_of "$inner" leaf)  (inlined)
    middle  $inner:$(line_of "$inner" middle)  (inlined)
    outer   $RULES/chain.c:$(line_of "$RULES/chain.c" outer)"
	refute_stderr .
}

@test "colour is for a terminal, unless NO_COLOR is set" {
	run -0 on_terminal symq "$PROBE"
	assert_matches "$output" $'\e\\[1mouter'
	NO_COLOR=1 run -0 on_terminal symq "$PROBE"
	refute_matches "$output" $'\e'
	run -0 on_terminal symq --json "$PROBE"
	refute_matches "$output" $'\e'
}

@test "a kernel's paths are relative to its tree in text, and whole in JSON" {
	mkdir -p tree/fs tree/include/linux
	printf 'static inline __attribute__((always_inline)) void step(void) { __asm__ volatile("nop"); }\n' >tree/include/linux/step.h
	printf '#include <linux/step.h>\nvoid work(void) { step(); }\n' >tree/fs/work.c
	mkdir objects
	(cd objects && cross_cc x86_64 -g -O2 -Wl,--entry=0 -I "$PWD/../tree/include" ../tree/fs/work.c "$RULES/banner.S" -o vmlinux)
	symdb add --db own objects/vmlinux
	run -0 symq --db own work
	assert_matches "$output" ' include/linux/step.h:1 .* fs/work.c:2$'
	run -0 symq --db own --json work
	assert_json '.answers[0].frames[0].file | startswith("/")' true
}

@test "stdin gives one JSON line for each query, in order, whatever the line ends" {
	run -1 --separate-stderr symq --json < <(printf '\xef\xbb\xbf%s\r\n\n  outer \nnothing_here\nouter+zz\ndemo_work [demo]' "$PROBE")
	assert_json '"\(.query): \(if .error then "error" else [.answers[].symbol.name] | join(",") end)"' "$PROBE: outer
outer: outer
nothing_here: 
outer+zz: error
demo_work [demo]: demo_work"
}

@test "an answer is flushed before symq waits for the next query" {
	local reply
	coproc symq --json 3>&-
	echo outer >&"${COPROC[1]}"
	read -r -t 20 reply <&"${COPROC[0]}"
	kill "$COPROC_PID"
	assert_matches "$reply" '"name":"outer"'
}

@test "a long batch gives the answers that single queries give" {
	local start queries
	start=$(section_address "$LIBRARY" .text)
	seq "$((start - 40))" "$((start + 200))" | xargs printf '0x%x\n' >addresses
	mapfile -t queries <addresses
	exits 1 symq --json "${queries[@]}" >singly 2>/dev/null
	assert_equal "$(wc -l <singly)" 241
	run -1 --separate-stderr symq --json <addresses
	assert_equal "$output" "$(<singly)"
}

@test "a batch that is shared among threads keeps its order, as text and as JSON" {
	local start form
	start=$(section_address "$LIBRARY" .text)
	seq 12000 | awk -v start="$((start))" '{ printf "0x%x\n", start + ($1 % 997 ? $1 * 7 % 23 : 1000000) }' >addresses
	for form in --json --no-demangle; do
		exits 1 symq "$form" -e libchain.so <addresses >together 2>/dev/null
		# A blank makes a line no plain address.
		sed 's/^/ /' addresses | exits 1 symq "$form" -e libchain.so >singly 2>/dev/null
		cmp together singly
	done
	assert_equal "$(grep -c '^0x' together)" 12000
}

@test "-e takes a path, a name, a build ID or its start; -k a release or a build ID" {
	local id object kernel
	id=$(build_id_of "$LIBRARY")
	for object in "$LIBRARY" libchain.so "$id" "${id:0:8}" "${id^^}"; do
		assert_answers .object.build_id -e "$object" <<<"outer => $id"
	done
	for kernel in 6.1.0-rules "$(build_id_of "$BATS_FILE_TMPDIR/vmlinux")"; do
		assert_answers .object.name -k "$kernel" <<-EOF
			vfs_write => vmlinux
			demo_work => demo
			outer => none
		EOF
		assert_answers .object.name -k "$kernel" -e demo <<-EOF
			.text+0x0 => demo
			vfs_write => none
		EOF
	done
}

@test "-e still takes the path of a file that is gone" {
	cp "$LIBRARY" gone.so
	symdb add --db own gone.so
	rm gone.so
	assert_chain "$PROBE" --db own -e ./gone.so
}

@test "the database is --db, else SYMQ_DB, else under XDG_DATA_HOME, and options may come last" {
	run -2 symq outer --db nowhere
	mkdir -p "$XDG_DATA_HOME"
	cp -r "$SYMQ_DB" "$XDG_DATA_HOME/symq"
	SYMQ_DB=nowhere run -0 symq outer --db "$XDG_DATA_HOME/symq"
	SYMQ_DB=nowhere run -2 symq outer
	unset SYMQ_DB
	run -0 symq outer --json
	assert_json '.answers[0].status' found
}

@test "text shows the first 20 answers and says how to narrow them" {
	local number
	for number in $(seq 23); do
		cp "$LIBRARY" "lib$number.so"
		poke "lib$number.so" "$(section_offset "$LIBRARY" .note.gnu.build-id 16)" "$(printf %04d "$number")"
	done
	symdb add --db own lib*.so
	run -0 symq --db own "$PROBE"
	assert_equal "$(grep -c "^$PROBE" <<<"$output")" 20
	assert_matches "${lines[-1]}" '3 more.* -e '
	run -0 symq --db own --json "$PROBE"
	assert_json '.answers | length' 23
}

@test "the exit status is 1 if any query has no found answer" {
	run -0 symq outer "$PROBE"
	run -1 symq outer no_such_name
	run -1 symq outer outer+0x1/0x99999
	run -1 symq outer 'outer+'
}

@test "errors say what to do next" {
	run -2 --separate-stderr symq --db nowhere outer
	assert_stderr 'no database in nowhere.*symdb add'
	run -2 --separate-stderr symq -e libother.so outer
	assert_stderr 'libother.so is not indexed.*symdb add'
	run -2 --separate-stderr symq -k 9.9.9 outer
	assert_stderr '9.9.9 is not indexed.*symdb list --kernels'
	run -1 --separate-stderr symq 'work [other]'
	assert_stderr 'module other is not indexed'
	run -1 --separate-stderr symq 'outer+0xzz'
	assert_stderr 'cannot parse.*NAME\+0xOFF'
	run -1 --separate-stderr symq -e demo 0x1
	assert_stderr '\.text\+0x1'
	echo text >plain
	run -2 --separate-stderr symq -e ./plain outer
	assert_stderr 'plain: not an ELF file'
	head -c 200 "$LIBRARY" >short.so
	run -2 --separate-stderr symq -e ./short.so outer
	assert_stderr 'short.so: cut short'
}

@test "wrong usage is status 2, with nothing on stdout" {
	local arguments
	for arguments in --no-such-option -e '--slide zz 0' '--file-offset --slide 1 0' '--search a b' '--source /no/such 0' \
		'-k a -k b 0' '--decode a b'; do
		# shellcheck disable=SC2086 # one word for each argument
		run -2 --separate-stderr symq $arguments </dev/null
		assert_equal "$output" ''
		assert_stderr 'symq --help'
	done
}

@test "output that cannot be written is status 2" {
	run -2 --separate-stderr bash -c 'symq outer >/dev/full'
	assert_stderr 'cannot write'
}

@test "--help has examples, and --version a number, without a database" {
	local program
	for program in symq symdb; do
		SYMQ_DB=nowhere run -0 "$program" --help
		assert_matches "$output" "Examples:"$'\n'"  $program "
		SYMQ_DB=nowhere run -0 "$program" --version
		assert_matches "$output" "^$program [0-9]+\.[0-9]+\.[0-9]+$"
	done
}
