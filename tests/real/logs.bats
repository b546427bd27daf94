#!/usr/bin/env bats
# Real logs and runtime addresses from five architectures, against what their kernels printed.
# $SYMQ_REAL_DB may name a database that already holds the five kernel sets.

load ../cli/helpers
load ../cli/decode

LOGS=$FIXTURES/logs
declare -gA RELEASES=([amd64]=6.1.0-50-cloud-amd64 [arm64]=6.1.0-50-cloud-arm64 [armhf]=6.1.0-50-armmp
	[ppc64el]=6.1.0-50-powerpc64le [s390x]=6.1.0-50-s390x)
PORTS=(amd64 arm64 armhf ppc64el s390x)

corpus() {
	"$BATS_TEST_DIRNAME/corpus" "$@"
}

setup_file() {
	local port
	export KERNELS_DB=${SYMQ_REAL_DB:-${SYMQ_BUILD:-$REPO/build}/real/kernels.db}
	for port in "${PORTS[@]}"; do
		[[ ${SYMQ_REAL_DB:-} ]] || symdb add --db "$KERNELS_DB" "$(corpus debs "kernel-$port")"
		xz -dc "$LOGS/$port/kallsyms.txt.xz" >"$BATS_FILE_TMPDIR/kallsyms-$port"
	done
}

setup() {
	isolate
	export SYMQ_DB=$KERNELS_DB
}

# symq_json SYMQ_OPTION...: the exit status must be the one that the answers call for.
symq_json() {
	local json status=0
	json=$(command symq --json "$@") || status=$?
	[[ $status == "$(jq --slurp "$JQ_VIEWS due_status" <<<"$json")" ]] ||
		echo "symq --json $*: exit status $status" >>"$PROBLEMS.status"
	echo "$json"
}

# compare_truth PORT SYMQ_OPTION... < TRUTH: sets lines_in, exact, placed, unanswered and wrong. A line is placed if
# it has the kernel's name and offset, and in vmlinux its size too.
compare_truth() {
	cat >truth
	sed 's/^/0x/; s/\t.*//' truth | symq_json "${@:2}" 2>/dev/null >answers
	read -r lines_in exact placed unanswered wrong < <(
		jq --raw-output '[.answers[].kallsyms // empty] | join(" or ")' answers | paste truth - | awk -F '\t' '
			function unsized(form) { if (form ~ /\]$/) sub("/0x[0-9a-f]+", "", form); return form }
			{ exact += $2 == $3; if (unsized($2) == unsized($3)) placed++; else if ($3 == "") none++; else wrong++ }
			END { print NR, exact + 0, placed + 0, none + 0, wrong + 0 }'
	)
	echo "# $1: $lines_in lines, $exact exact, $placed placed, $unanswered unanswered, $wrong wrong" >&3
	((lines_in > 500))
}

# Each line of the log that has a location, with its role and frames.
frames_in() {
	symq_json --decode "$@" |
		jq --compact-output '[.log_line, .role, .reliable, (.answers[] | .object.id, .symbol.name, .frames)]'
}

@test "truth.tsv through --kallsyms is the kernel's own answer for 99.8% of lines" {
	local port
	for port in "${PORTS[@]}"; do
		compare_truth "$port" --kallsyms "$BATS_FILE_TMPDIR/kallsyms-$port" < <(xz -dc "$LOGS/$port/truth.tsv.xz")
		((placed * 1000 >= lines_in * 998 && wrong == 0))
	done
}

@test "truth.tsv's module lines through --modules are too" {
	local port
	for port in "${PORTS[@]}"; do
		compare_truth "$port" -k "${RELEASES[$port]}" --modules "$LOGS/$port/modules.txt" \
			< <(xz -dc "$LOGS/$port/truth.tsv.xz" | grep ']$')
		((placed * 1000 >= lines_in * 998 && wrong == 0))
	done
}

@test "truth-probed.tsv through --kallsyms may go unanswered, but never has another name" {
	local port
	for port in "${PORTS[@]}"; do
		compare_truth "$port" --kallsyms "$BATS_FILE_TMPDIR/kallsyms-$port" \
			< <(xz -dc "$LOGS/$port/truth-probed.tsv.xz")
		((placed * 4 >= lines_in * 3 && wrong == 0))
	done
}

@test "--modules puts each section of code where sysfs has it" {
	local port
	for port in "${PORTS[@]}"; do
		cut -f 3 "$LOGS/$port/sections.txt" |
			symq_json -k "${RELEASES[$port]}" --modules "$LOGS/$port/modules.txt" >answers
		jq --raw-output '.answers[] | [.object.name, .section, .section_offset] | @tsv' answers |
			diff - <(sed 's/0x.*/0x0/' "$LOGS/$port/sections.txt")
	done
}

@test "a kallsyms copy of another kernel is refused" {
	run -2 --separate-stderr symq -k "${RELEASES[arm64]}" --kallsyms "$BATS_FILE_TMPDIR/kallsyms-amd64" 0x1
	assert_said_once 'another kernel'
}

@test "each console finds its kernel and 99.5% of its locations, and sysrq_handle_crash calls panic" {
	local port found
	for port in "${PORTS[@]}"; do
		run -0 --separate-stderr symq_json --decode "$LOGS/$port/console.log"
		refute_stderr .
		found=$(grep -c '"status":"found"' <<<"$output")
		echo "# $port: $found of ${#lines[@]} locations found" >&3
		((found * 1000 >= ${#lines[@]} * 995))
		assert_json '[., inputs | .answers[].object.release] | unique[]' "${RELEASES[$port]}"
		assert_json '[., inputs | select(.query | contains("+0x")) | .log_line][]' \
			"$(grep -an '+0x[0-9a-f]*/0x' "$LOGS/$port/console.log" | cut -d : -f 1)"
		assert_json '[., inputs | select(.reliable) | .answers[0].symbol.name] | .[index("panic") + 1]' \
			sysrq_handle_crash
	done
}

@test "every location of each console's WARN has the line that the kernel printed" {
	local port
	for port in "${PORTS[@]}"; do
		grep -aq 'WARNING: .* mm/page_alloc.c:5634 ' "$LOGS/$port/console.log"
		run -0 --separate-stderr symq_json --decode < <(sed '/WARNING: /,/Call [Tt]race\|end trace/!d' "$LOGS/$port/console.log")
		assert_json '[., inputs | select(.query | startswith("__alloc_pages+")) | .answers[].frames[0].line] |
			[length > 1, unique]' '[true,[5634]]'
	done
}

@test "five consoles in one log decode as each does alone" {
	local port
	for port in "${PORTS[@]}"; do
		cat "$LOGS/$port/console.log" >>all.log
		frames_in "$LOGS/$port/console.log" >>expected
	done
	diff <(frames_in all.log | cut -d , -f 2-) <(cut -d , -f 2- expected)
}

@test "with their headers cut off, the consoles' sizes pick the same kernels" {
	local port
	for port in "${PORTS[@]}"; do
		sed 's/.*\(Linux version\|Comm:\).*//' "$LOGS/$port/console.log" >cut.log
		frames_in cut.log 2>said | diff - <(frames_in "$LOGS/$port/console.log")
		assert_matches "$(<said)" "chose ${RELEASES[$port]} "
	done
}

@test "another package version of the release is never decoded" {
	sed 's/6.1.176-1/6.1.170-3/' "$LOGS/amd64/panic.log" >log
	run -1 --separate-stderr symq --decode --json log
	assert_json '[., inputs | .answers[].status] | unique' '["mismatch"]'
	assert_said_once 'wrong build.*6.1.170-3'
}

@test "every pasted form of each console gives the same frames" {
	local port form
	for port in "${PORTS[@]}"; do
		frames_in "$LOGS/$port/console.log" >expected
		pasted_forms "$LOGS/$port/console.log" "$port"
		for form in "$port"/*; do
			frames_in "$form" | diff - expected || fail "$form differs"
		done
	done
}

@test "every true line of the module's reports" {
	local log frame section source count=0
	# gcc split demo_fire and inlined the part back, so its DWARF has the function within itself.
	# shellcheck disable=SC2016
	local once_each='reduce .frames[] as $frame ([]; if .[-1].function == $frame.function then . else . + [$frame] end)'
	isolate
	symdb add "$LOGS/amd64-module/oopsdemo.ko.xz" "$(corpus get kernel-amd64)/root/usr/lib/debug/boot/vmlinux-${RELEASES[amd64]}"
	while IFS=$'\t' read -r log frame section source; do
		run -0 --separate-stderr symq --decode --json "$LOGS/amd64-module/$log"
		assert_json '[., inputs | select(.query == "'"$frame"'") | .answers[] | .section + " " +
			('"$once_each"' | map("\(.function) \(.file | split("/")[-1]):\(.line)") | join("; "))] | unique[]' \
			"$section $source"
		count=$((count + 1))
	done < <(grep -v '^#' "$LOGS/amd64-module/truth-lines.tsv")
	((count == 5))
}

@test "every true line of the crashes in libc, from the kernel's lines and from the maps" {
	local name pid ip address function source count=0
	local filter='.answers[] | "\(.address) \(.frames[0] | "\(.function) \(.file):\(.line)")"'
	isolate
	symdb add "$(corpus debs libc-amd64)"
	while IFS=$'\t' read -r name pid ip address function source; do
		run -0 --separate-stderr symq --decode --json < <(grep -F "segv[$pid]" "$LOGS/amd64-user/segfault.log")
		assert_matches "$(jq --raw-output "$filter" <<<"$output")" "^$address $function .*$source$"
		awk -v name="$name" '$1 == "#" { wanted = $3 == name } wanted' "$LOGS/amd64-user/maps.txt" >maps
		run -0 symq --json --maps maps "$ip"
		assert_matches "$(jq --raw-output "$filter" <<<"$output")" "^$address $function .*$source$"
		count=$((count + 1))
	done < <(grep -v '^#' "$LOGS/amd64-user/truth.tsv")
	((count == 5))
}

@test "Debian's System.map gives a log its names, and its stub is refused" {
	local root
	root=$(corpus get kernel-arm64)/root
	isolate
	run -1 --separate-stderr symdb add "$root/boot/System.map-${RELEASES[arm64]}"
	assert_stderr stub
	symdb add "$root/usr/lib/debug/boot/System.map-${RELEASES[arm64]}"
	run -1 --separate-stderr symq --decode --json "$LOGS/arm64/console.log"
	assert_json '[., inputs | select(.query | test("/0x[0-9a-f]+$")) | .answers[0].status] | unique' '["found"]'
	assert_json '[., inputs | .answers[0].symbol.name] | .[index("panic") + 1]' sysrq_handle_crash
}

@test "crash's frames without offsets get those that crash prints when asked" {
	run -0 --separate-stderr symq --decode --json <(sed '/bt -sx/,$d' "$LOGS/amd64/crash-bt.txt")
	assert_equal "$(jq --raw-output '.answers[].kallsyms | sub("/.*"; "")' <<<"$output")" \
		"$(grep -oP '\S+\+0x\w+' "$LOGS/amd64/crash-bt.txt")"
}
