# Shared by the tests of crash logs and runtime addresses: `load helpers`, then `load decode`.
# The sources in fixtures/decode fix every offset and size, and mark the lines that answers should give.

DECODE=$FIXTURES/decode
RELEASE=6.1.0-1-test
# shellcheck disable=SC2034
HEADER="CPU: 0 PID: 1 Comm: init Not tainted $RELEASE #1  Debian 6.1.1-1"

decode_cc() {
	cross_cc "$1" -g -O2 -fomit-frame-pointer -fno-asynchronous-unwind-tables "${@:2}"
}

# build_kernel ARCH OUTPUT [CC_OPTION]...: of $RELEASE and $VERSION, with .text where that architecture has it.
build_kernel() {
	local -A text=([x86_64]=0xffffffff81000000 [arm]=0xc0300000 [s390x]=0x100000)
	mkdir -p "$(dirname "$2")"
	decode_cc "$1" -DRELEASE="\"$RELEASE\"" -DVERSION="\"${VERSION:-6.1.1-1}\"" "$DECODE"/{kernel,twin}.c \
		-Wl,--entry=0 -Wl,--defsym=TEXT="${text[$1]}" -T "$DECODE/kernel.ld" -o "${@:2}"
}

# build_module ARCH OUTPUT [CC_OPTION]...: `demo`, for $RELEASE.
build_module() {
	mkdir -p "$(dirname "$2")"
	decode_cc "$1" -DRELEASE="\"$RELEASE\"" "$DECODE/module.c" -r -o "${@:2}"
}

# kallsyms_of FILE SLIDE: what /proc/kallsyms would list for that vmlinux, or with a slide of 0 its System.map.
kallsyms_of() {
	local address rest
	nm --numeric-sort "$1" | grep -v ' [Aa] ' | while read -r address rest; do
		printf '%016x %s\n' "$((0x$address + $2))" "$rest"
	done
}

# Adds `marks` to the views of helpers.bash: an answer's place, and the @marks of its frames' lines.
use_marks() {
	local table
	table=$(cd "$DECODE" && awk 'match($0, /@[a-z_]+ \*/) {
		printf "\"%s:%d\": \"%s\",", FILENAME, FNR, substr($0, RSTART, RLENGTH - 2) }' ./*.c)
	JQ_VIEWS+='def marks: [place, (.frames[] | {'${table%,}'}["./\(.file | split("/")[-1]):\(.line)"] // "@?")] | join(" ");'
}
use_marks

# decoded [SYMQ_OPTION]... < LOG: a line for each location: LINE [?]ROLE ANSWER[, ANSWER]...
# The exit status must be the one that the answers call for, or else $DECODE_STATUS.
decoded() {
	local json rows status=0
	json=$(command symq --decode --json "$@") || status=$?
	rows=$(jq --slurp --raw-output "$JQ_VIEWS"'due_status, (.[] | "\(.log_line) \(if .reliable then "" else "?" end)\(.role) " +
		if .answers == [] then "none" else [.answers[] | marks] | sort | join(", ") end)' <<<"$json") || return
	[[ $status == "${DECODE_STATUS:-${rows:0:1}}" ]] ||
		echo "symq --decode $*: exit status $status, not ${DECODE_STATUS:-${rows:0:1}}" "$json" >>"$PROBLEMS.status"
	[[ ! ${rows:2} ]] || echo "${rows:2}"
}

# assert_decodes [SYMQ_OPTION]... <<< "LINE => EXPECTED"
#
# The rows up to each ` => ` are a log. EXPECTED is as `decoded` prints it, with ` => ` again between two
# locations. A row without one must have no location. What symq says is left in $stderr.
assert_decodes() {
	local row number=0 log='' expected='' actual
	while IFS= read -r row; do
		number=$((number + 1))
		log+=${row%% => *}$'\n'
		while [[ $row == *' => '* ]]; do
			row=${row#* => }
			expected+="$number ${row%% => *}"$'\n'
		done
	done
	actual=$(printf %s "$log" | decoded "$@" 2>"$BATS_TEST_TMPDIR/stderr") || return
	stderr=$(<"$BATS_TEST_TMPDIR/stderr")
	[[ $expected && $actual$'\n' == "$expected" ]] ||
		fail "locations differ (< expected, > got)" "$(diff <(printf %s "$expected") - <<<"$actual")" "$stderr"
}

# assert_said_once REGEX: stderr is one line, which matches.
assert_said_once() {
	assert_stderr "$1"
	refute_stderr $'\n'
}

# pasted_forms LOG FOLDER: writes a log with timestamps again, in each form that people paste.
pasted_forms() {
	local stamp='^\[ *[0-9.]*\] '
	mkdir -p "$2"
	tr -d '\r' <"$1" >"$2/plain"
	cd "$2" || return
	sed 's/$/\r/' plain >crlf
	sed "s/$stamp//" plain >no-timestamps
	sed "s/$stamp *//" plain >unindented
	sed "s/$stamp/Jul 14 09:12:01 host kernel: /" plain >journal
	sed 's/^/2026-07-14T09:12:01.123456+00:00 host kernel: /' plain >syslog
	sed "s/$stamp/[Tue Jul 14 09:12:01 2026] /" plain >dmesg-T
	sed "s/$stamp/2026-07-14T09:12:01,123456+00:00 /" plain >dmesg-iso
	sed "s/$stamp/kern  :warn  : /" plain >dmesg-x
	sed 's/^/<4>/' plain >raw
	sed "s/$stamp/4,1021,12100000,-;/" plain >kmsg
	sed 's/^\(\[ *[0-9.]*\]\)/\1[ T9861]/' plain >caller-id
	sed 's/^/> > /' plain >mail
	sed 's/^/\t/; s/$/  /' plain >indented
	sed 's/ /\xc2\xa0/g' plain >no-break-spaces
	sed 's/^\(\[ *[0-9.]*\] *\)\(.*\)/\x1b[32m\1\x1b(B\x1b[1;31m\2\x1b[0m/' plain >coloured
	sed 's/^/\x00\x00/; s/+0x/\x00+0x/; s/tainted\|Tainted/\x00&/' plain >nul
	sed '1s/^/\xef\xbb\xbf/' plain >byte-order-mark
	cd "$OLDPWD" || return
}
