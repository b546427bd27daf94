#!/usr/bin/env bats
# The llvm-symbolizer drop-in, against LLVM's.

load helpers
load dropin

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 "$DROPIN/words.c" -o gcc-O2
	clang -g -O2 "$DROPIN/words.c" -o clang-O2
	g++ -g -O2 "$DROPIN/shapes.cc" -o g++-O2
	clang++ -g -O2 "$DROPIN/shapes.cc" -o clang++-O2
	export PROGRAMS=$PWD WORDS=$PWD/clang-O2
}

# same INPUT ARG...
same() {
	assert_same real_symbolizer our_symbolizer "$@"
}

@test "CODE gives LLVM's frames for every byte of every function" {
	local program
	for program in "$PROGRAMS"/*-O2; do
		function_bytes "$program" | sed "s|^|CODE \"$program\" |"
	done >input
	same input --no-demangle --inlines --default-arch=x86_64
	grep -qx hash_word actual
	same input --no-demangle --no-inlines
}

@test "the options that shape a reply" {
	local options program=$PROGRAMS/gcc-O2
	{ function_bytes "$program" | awk 'NR % 7 == 1' && echo 0x10; } >input
	for options in '' -a -apsi '-p --functions=none' -f=none '--print-address --basenames' --inlining=false \
		'--output-style=GNU -p' '--output-style=GNU --no-inlines -a'; do
		# shellcheck disable=SC2086
		same input $options "--obj=$program"
	done
}

@test "requests as arguments, in decimal, in either quotes, and from @FILE" {
	local address
	address=$(address_of "$WORDS" count_word 0x10)
	cp "$WORDS" 'two words'
	same /dev/null -e "$WORDS" "$address" "$((address))" "CODE $address"
	same /dev/null "$WORDS $address" "'two words' $address" "CODE \"two words\" $address"
	echo "--exe '$WORDS'" >options
	same /dev/null @options "$address"
}

@test "DATA gives the name, start and size" {
	local start
	start=$(address_of "$WORDS" histogram)
	printf 'DATA "%s" 0x%x\n' "$WORDS" "$((start + 5))" "$WORDS" 16 >input
	run -0 --keep-empty-lines our_symbolizer <input
	assert_equal "$output" "histogram"$'\n'"$((start)) 256"$'\n\n??\n0 0\n\n'
	# LLVM adds a line for the declaration.
	assert_equal "$(our_symbolizer <input)" "$(real_symbolizer <input | grep -v :)"
}

@test "FRAME is a miss in LLVM's form" {
	run -0 --keep-empty-lines our_symbolizer "FRAME $WORDS $(address_of "$WORDS" count_word)"
	assert_equal "$output" $'??\n\n'
	same /dev/null "FRAME $WORDS 0x10"
}

@test "JSON has what pprof reads" {
	local program=$PROGRAMS/clang++-O2
	{
		function_bytes "$program" | sed "s|^|CODE $program |"
		echo "CODE $program 0x10"
		echo "DATA $WORDS $(address_of "$WORDS" histogram 5)"
		echo "DATA $WORDS 0x10"
		echo "FRAME $WORDS 0x10"
	} >input
	indexed_fields() { jq --compact-output 'del(.. | objects | .StartAddress, .StartFileName, .Discriminator)'; }
	theirs() { real_symbolizer "$@" | indexed_fields; }
	ours() { our_symbolizer "$@" | indexed_fields; }
	assert_same theirs ours input --inlining -demangle=false --output-style=JSON
	assert_equal "$(our_symbolizer --output-style=JSON <input | wc -l)" "$(wc -l <input)"
	assert_same theirs ours /dev/null --output-style=JSON -e "$WORDS" "$(address_of "$WORDS" main)" 0x10
}

@test "a bad request or an unreadable file gets a whole reply, and the dialogue goes on" {
	echo text >notes
	printf '%s\n' garbage '' CODE 'CODE "open 0x1' 'absent 0x10' 'notes 0x10' 'FRAME absent 1' \
		"$WORDS $(address_of "$WORDS" main)" >input
	same input -a 2>errors
	assert_matches "$(<errors)" 'llvm-symbolizer: absent: .*llvm-symbolizer: notes: not an ELF file'
	run -0 --separate-stderr our_symbolizer --output-style=JSON <input
	assert_json 'has("Error")' "$(printf '%s\n' true true true true true true true false)"
}

@test "it answers before it waits for more input" {
	local request
	request="CODE \"$WORDS\" $(address_of "$WORDS" main)"
	run -0 --keep-empty-lines converse "$request" 3 our_symbolizer
	assert_equal "$output" "$(real_symbolizer "$request")"$'\n\n'
}

@test "an option that is not supported, or an unreadable --obj, is an error" {
	local option
	for option in --adjust-vma=0x10 --relative-address --relativenames --verbose --functions=short \
		--output-style=XML --inlining=maybe --filter-markup --obj=absent; do
		run -1 --separate-stderr our_symbolizer -e "$WORDS" "$option" 0x10
		assert_equal "$output" ''
		assert_stderr 'llvm-symbolizer: '
	done
}

@test "control characters in a name or a path do not split a line" {
	local address
	build_hostile hostile.so
	address=$(address_of plain.so badXname)
	run -0 our_symbolizer -se hostile.so "$address" "DATA $address"
	assert_equal "${lines[*]:0:3}" 'bad\x0aname one\x0atwo\x1b.c:1:20 bad\x0aname'
	run -0 our_symbolizer --output-style=JSON -se hostile.so <<<"$address"
	assert_equal "${#lines[@]}" 1
	assert_json '.Symbol[] | [.FunctionName, .FileName]' '["bad\nname","one\ntwo\u001b.c"]'
}

# asan_frames SYMBOLIZER: the report's frames. LLVM may pick another alias of an interceptor.
asan_frames() {
	ASAN_SYMBOLIZER_PATH=$1 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS='' DEBUGINFOD_URLS='' exits 99 ./freed 2>&1 |
		sed -nE 's/__interceptor_//; s/^ +(#[0-9]+) 0x[0-9a-f]+/\1/p; /^SUMMARY/p'
}

@test "an ASan report has the same frames as through LLVM's symbolizer" {
	local frames
	clang++ -g -O1 -fsanitize=address "$DROPIN/freed.cc" -o freed
	frames=$(asan_frames "$SHIMS/llvm-symbolizer")
	assert_matches "$frames" "^#0 in store::peek\\(int const\\*\\) $DROPIN/freed.cc:$(line_of "$DROPIN/freed.cc" peek):"
	assert_equal "$frames" "$(asan_frames "$(command -v llvm-symbolizer-19)")"
	assert_matches "$(asan_frames "$SHIMS/addr2line")" '#2 in store::read.*#3 in main '
}

@test "a symbol and an offset, with every definition of a name" {
	local options
	echo 'static __attribute__((used)) int twin(int x) { return x + 1; }' | tee one.c >two.c
	clang -g -O2 "$DROPIN/words.c" one.c two.c -o program
	printf '%s\n' count_word count_word+0x20 'CODE count_word+32' twin absent histogram count_word+x >input
	for options in '' -ap '--output-style=GNU --functions=none'; do
		# shellcheck disable=SC2086
		same input $options -e program
	done
	assert_equal "$(our_symbolizer --output-style=JSON -e program <input | jq -c '[.SymName, .Loc[].Line]')" \
		"$(real_symbolizer --output-style=JSON -e program <input | jq -c '[.SymName, .Loc[].Line]')"
	# LLVM gives the symbol's first line for an offset past its end.
	run -0 our_symbolizer -pe program twin+0x100
	assert_equal "$output" '?? at ??:0:0'
}

@test "--skip-line-zero gives the line before, and says so" {
	printf '%s\n' 'void f(void) {' '__asm__("nop\n.loc 1 0\nnop\n.globl after\nafter: nop"); }' >a.c
	clang -gdwarf-4 -O1 -shared -nostdlib a.c -o a.so
	run -0 our_symbolizer -pse a.so "$(address_of a.so after)"
	assert_matches "$output" '^f at a.c:0:'
	run -0 our_symbolizer --skip-line-zero -pse a.so "$(address_of a.so after)" "$(address_of a.so f)"
	assert_equal "$output" $'f at a.c:2:1 (approximate)\n\nf at a.c:2:1'
}
