#!/usr/bin/env bats
# Compilers, linkers, identical code folding, --gc-sections and split DWARF, against the lines of the source.

load helpers

BUILDS=(gcc-5 gcc-4-split clang-4 clang-5-split)

setup_file() {
	local build options
	cd "$BATS_FILE_TMPDIR" || return
	for build in "${BUILDS[@]}"; do
		mkdir "$build"
		# With unwind tables, gold folds nothing across units.
		options=(-O1 -g "-gdwarf-${build//[^0-9]/}" -fPIE -fno-asynchronous-unwind-tables -c)
		[[ $build == *-split ]] && options+=(-gsplit-dwarf)
		(cd "$build" && "${build%%-*}" "${options[@]}" -ffunction-sections "$RULES"/linked{,-other}.c &&
			"${build%%-*}" "${options[@]}" "$RULES/linked-dead.c")
	done
	# For each function, its file, its first and last line, and the lines on which it calls another.
	awk '/^(INLINED|CALLED)/ { split($3, word, "("); name = word[1]; first = FNR }
		/^\t[a-z_]*\(/ { split($1, word, "("); printf "{\"call\":\"%s\",\"line\":%d}\n", word[1], FNR }
		/^}/ { printf "{\"name\":\"%s\",\"file\":\"%s\",\"first\":%d,\"last\":%d}\n", name, FILENAME, first, FNR }' \
		"$RULES"/linked{,-other}.c >source.json
}

# link_all LINKERS OPTION...: links each build with each linker, and asks about every byte of every function.
link_all() {
	local build linker program address size
	mkdir programs
	for build in "${BUILDS[@]}"; do
		for linker in $1; do
			"ld.$linker" --build-id --entry=start --gc-sections "${@:2}" -o "programs/$build-$linker" \
				"$BATS_FILE_TMPDIR/$build"/linked{-dead,,-other}.o
		done
	done
	symdb add programs
	for program in programs/*; do
		readelf --syms --wide "$program" | awk '$4 == "FUNC" && !seen[$2]++ { print $2, $3 }' |
			while read -r address size; do
				seq "$((0x$address))" "$((0x$address + size - 1))"
			done | awk '{ printf "0x%x\n", $1 }' | symq --json -e "$program"
	done >answers.json
}

# Each answer is a place in the source: every frame's line is in its function, and a caller's line calls the callee.
assert_real_places() {
	# shellcheck disable=SC2016
	run -0 jq --slurp --compact-output --slurpfile source "$BATS_FILE_TMPDIR/source.json" '
		def is_in_its_function: . as $frame | any($source[];
			.name == $frame.function and .file == $frame.file and .first <= $frame.line and $frame.line <= .last);
		def is_real: .frames as $frames | ($frames | length > 0 and all(is_in_its_function)) and
			(.symbol | [.name] + .aliases | index($frames[-1].function)) and
			($frames | length == 1 or any($source[]; .call == $frames[0].function and .line == $frames[1].line));
		[.[].answers[]] | (map(select(is_real | not)) | .[:3]),
			(group_by(.object.name) | map(any(.frames | length == 2)) | [length, all])' answers.json
	assert_equal "$output" $'[]\n'"[$1,true]"
}

# assert_shared GROUPS: in every program, these are the functions that are said to share their code.
assert_shared() {
	run -0 jq --slurp --compact-output '[.[].answers[]] | group_by(.object.name) |
		map(map(.symbol | select(.shared_with) | [.name] + .shared_with | sort) | unique) | unique[]' answers.json
	assert_equal "$output" "$1"
}

@test "--gc-sections in a PIE, whose live code lies where the dead code's offsets do" {
	link_all 'bfd gold lld' -pie -z max-page-size=4096
	assert_real_places 12
	assert_shared '[]'
}

@test "--gc-sections with live code at 0, where a dead function of the same size is left too" {
	link_all 'bfd gold lld' -T "$RULES/linked.ld"
	assert_equal "$(address_of programs/gcc-5-gold first)" 0x0
	assert_real_places 12
	assert_answers chain -e programs/gcc-5-bfd <<<"0x0 => step_of_first:$(line_of "$RULES/linked.c" first_step) < first:$(
		line_of "$RULES/linked.c" first)"
}

@test "folded functions, within a unit and across units, have the lines of one, and name the others" {
	link_all 'gold lld' --icf=all
	assert_real_places 8
	assert_shared '[["first","second","third"]]'
	run -0 symq -e programs/gcc-5-gold first
	assert_matches "$output" 'first\+0x0/0x[0-9a-f]+  \(code shared with second, third\)'
	assert_matches "$output" 'the linker folded identical functions'
}

@test "folded functions whose first row is of an inlined call, as clang 19 writes them, keep their own lines" {
	clang -O1 -gdwarf-4 -ffunction-sections -S "$RULES/linked.c"
	sed -i -E '/\.loc\s+[0-9]+ [0-9]+ 0\b/d' linked.s
	clang -c linked.s
	ld.lld --build-id --entry=start --gc-sections --icf=all linked.o "$BATS_FILE_TMPDIR/clang-4"/linked-{dead,other}.o \
		-o program
	assert_answers chain -e ./program <<<"first => step_of_first:$(line_of "$RULES/linked.c" first_step) < first:$(
		line_of "$RULES/linked.c" first)"
}

@test "the llvm-symbolizer drop-in names the folded function whose line it gives" {
	local line
	ld.gold --build-id --entry=start --gc-sections --icf=all "$BATS_FILE_TMPDIR"/gcc-5/linked{-other,,-dead}.o -o program
	line=$(grep -n 'step_of_third(value);' "$RULES/linked-other.c" | cut -d: -f1)
	run -0 "$(symq --shim-dir)/llvm-symbolizer" -pse program "$(address_of program first)"
	assert_matches "$output" "inlined by\) third at linked-other.c:$line:"
}
