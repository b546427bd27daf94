#!/usr/bin/env bats
# Traces as the real programs print them. Each runs a stripped program, and symq must give the lines that are marked
# in its source, or those that the program itself gives once it has the debug information.

load ../cli/helpers
load ../cli/decode

setup_file() {
	local variant
	cd "$BATS_FILE_TMPDIR" || return
	export SYMQ_DB=$PWD/db LIBC
	LIBC=$(realpath "$(cc -print-file-name=libc.so.6)")
	mkdir full
	for variant in crasher: asan:-fsanitize=address tsan:-fsanitize=thread; do
		# shellcheck disable=SC2086
		cc -g -O0 -pthread ${variant#*:} "$DECODE/crasher.c" -o "full/${variant%:*}"
		strip "full/${variant%:*}" -o "${variant%:*}"
	done
	# Debian's is a link to a file of another name.
	cp "$(type -P redis-server)" full
	symdb add full "$LIBC"
	debug_without_symbols -ex 'run a' -ex 'gcore core' crasher
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
	CRASHER=$BATS_FILE_TMPDIR/crasher
}

debug_without_symbols() {
	gdb -nx -batch -iex 'set debug-file-directory /none' "$@" 2>&1
}

# marks_in STATUS LOG [SYMQ_OPTION]...: the marks of the lines that are found, in order. Every frame must be read.
marks_in() {
	exits "$1" symq --decode --json "${@:2}" 2>stderr >answers
	refute_matches "$(<stderr)" 'not read|mismatch|in the build that ran'
	jq --raw-output "$JQ_VIEWS"'.answers[] | marks | scan("@[a-z_]+")' answers | xargs
}

# The innermost function of each of libc's answers.
functions_in_libc() {
	jq --raw-output '.answers[] | select(.object.name == "libc.so.6") | .frames[0].function' answers | xargs
}

# stacks_in STATUS LOG: for each crash, its number of stacks and its title.
stacks_in() {
	exits "$1" symq --report --json "$2" 2>/dev/null | jq --raw-output '"\(.stacks | length) \(.title)"'
}

@test "glibc's backtrace" {
	"$CRASHER" b >log
	assert_equal "$(marks_in 0 log)" '@backtrace @main'
}

@test "gdb, with the process's mappings, with its libraries' addresses, and with neither" {
	local table
	debug_without_symbols -ex 'thread apply all bt' -ex 'info proc mappings' "$CRASHER" "$BATS_FILE_TMPDIR/core" >log
	assert_matches "$(marks_in 0 log)" '@abort @main$'
	assert_matches "$(stacks_in 0 log)" '^2 Program terminated with signal SIGABRT'
	for table in 'info sharedlibrary' echo; do
		debug_without_symbols -ex bt -ex "$table" "$CRASHER" "$BATS_FILE_TMPDIR/core" >log
		assert_equal "$(marks_in 1 log)" ''
		assert_matches "$(functions_in_libc)" 'pthread_kill_implementation [_GI]*raise [_GI]*abort __libc_start_call_main'
	done
	assert_equal "$(marks_in 0 log -e "$BATS_FILE_TMPDIR/full/crasher" -e libc.so.6)" '@abort @main'
}

@test "eu-stack, with each of its options" {
	local options
	for options in -m -b '-m -a' '-b -m -a -s'; do
		# shellcheck disable=SC2086
		eu-stack $options --core "$BATS_FILE_TMPDIR/core" --executable "$CRASHER" >log
		assert_matches "$options: $(marks_in 0 log)" ': @abort @main'
	done
	assert_equal "$(stacks_in 0 log)" '2 null'
	eu-stack --core "$BATS_FILE_TMPDIR/core" --executable "$CRASHER" >log
	assert_equal "$(marks_in 1 log)" ''
	assert_matches "$(functions_in_libc)" '^__pthread_kill_implementation [_GI]*raise [_GI]*abort '
}

@test "valgrind" {
	valgrind --quiet --log-file=log "$CRASHER" u
	assert_equal "$(marks_in 0 log | cut -d ' ' -f 1-4)" '@use @main @free @main'
	assert_matches "$(stacks_in 1 log)" '^3 Invalid read of size 1'
}

@test "AddressSanitizer and ThreadSanitizer" {
	run -1 env ASAN_OPTIONS=symbolize=0 "$BATS_FILE_TMPDIR/asan" u
	echo "$output" >log
	assert_equal "$(marks_in 1 log | cut -d ' ' -f 1-4)" '@use @main @free @main'
	assert_matches "$(stacks_in 1 log)" '^3 ERROR: AddressSanitizer: heap-use-after-free'
	run -66 env TSAN_OPTIONS= setarch --addr-no-randomize "$BATS_FILE_TMPDIR/tsan" r
	echo "$output" >log
	assert_matches "$(marks_in 1 log)" '^@race @main @idle'
}

@test "perf script gives the functions and offsets that perf itself prints" {
	local form
	perf record --quiet -g -e cpu-clock:u -o data "$CRASHER" s
	for form in --show-call-graph --hide-call-graph; do
		perf script -i data "${form/--show-call-graph/--ns}" | grep -v '\[unknown\]\|@plt\|ld-linux' >log
		assert_equal "$(marks_in 0 log | tr -d '@a-z ')" ''
		assert_equal "$(jq 'select(.answers[0].object.name == "libc.so.6") | .answers[0].symbol.offset' answers)" \
			"$(grep -oP '\+\K0x\w+(?= .*libc.so.6)' log | xargs printf '%d\n')"
	done
}

@test "Redis, whose frames have its process's title" {
	local server status=0
	redis-server --port 0 --unixsocket socket --enable-debug-command yes --save '' >log &
	server=$!
	timeout 20 sh -c 'until redis-cli -s socket ping; do sleep 0.1; done'
	run -1 redis-cli -s socket debug segfault
	wait "$server" || status=$?
	assert_equal "$status" 139
	assert_equal "$(marks_in 1 log)" ''
	assert_matches "$(jq --raw-output '"\(.role):\(.answers[0].symbol.name)"' answers | xargs)" \
		'^pc:debugCommand .*pc:debugCommand return:call return:processCommand'
	assert_matches "$(stacks_in 1 log)" '^[0-9]+ Redis .* crashed by signal: 11'
}

@test "the JVM's hs_err" {
	cat >Free.java <<-EOF
		class Free {
			public static void main(String[] arguments) throws Exception {
				var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
				field.setAccessible(true);
				((sun.misc.Unsafe) field.get(null)).freeMemory(24);
			}
		}
	EOF
	run -1 java -XX:-CreateCoredumpOnCrash -XX:ErrorFile=log Free.java
	assert_equal "$(marks_in 1 log)" ''
	assert_matches "$(functions_in_libc)" '^[_GI]*libc_free [_GI]*libc_free'
	assert_matches "$(stacks_in 1 log)" '^1 SIGSEGV'
	assert_equal "$(report_of 1 log '[.stacks[].locations[].left_out] | add')" "$(sed -n '/^Native frames/,/^$/p' log | grep -c '^[jJv] ')"
}

SHOP=$FIXTURES/dialects

# report_of STATUS LOG FILTER: what the filter makes of each crash. Every frame must be read.
report_of() {
	exits "$1" symq --report --json "$2" 2>stderr >report
	refute_matches "$(<stderr)" 'not read'
	jq --raw-output "$3" report
}

# The log's own lines in the fixture, innermost first.
LOGGED='[.stacks[0].locations[].logged[]? | select(.file // "" | test("(shop|shelf)[.]")).line] | join(" ")'

# lines_of FILE MARKER...
lines_of() {
	local marker
	for marker in "${@:2}"; do line_of "$SHOP/$1" "$marker"; done | xargs
}

@test "gdb's inlined and wrapped frames, and an assertion before its signal" {
	cc -g -O1 "$SHOP/shelf.c" -o shelf
	# gdb wraps only on a terminal.
	script --quiet --command "gdb -nx -q -ex 'set height 0' -ex 'set width 60' -ex run -ex bt -ex kill -ex quit -iex 'set confirm off' ./shelf" \
		/dev/null </dev/null >log
	assert_matches "$(<log)" $'\n    [^ ]*index_into_the_shelf'
	assert_equal "$(report_of 0 log "$LOGGED")" "$(lines_of shelf.c get take main)"
	gdb -nx -batch -ex 'run a' -ex 'thread apply all bt full' ./shelf >log 2>&1
	assert_matches "$(report_of 0 log '"\(.signature): \(.message)"')" '^slot_get < shelf_take: [^'$'\n'']*Assertion `index < 4. failed.$'
}

@test "valgrind's error and the signal that follows it are one crash" {
	cc -g -O1 "$SHOP/shelf.c" -o shelf
	run -139 valgrind --quiet --log-file=log ./shelf
	assert_equal "$(report_of 0 log "$LOGGED")" "$(lines_of shelf.c get take main)"
}

@test "Go" {
	GOCACHE=$BATS_FILE_TMPDIR/go go build -o shop "$SHOP/shop.go"
	exits 2 ./shop null 2>log
	assert_matches "$(report_of 0 log "$LOGGED")" "^$(lines_of shop.go take restock move) [0-9]+$"
	{
		exits 2 ./shop again
		exits 2 ./shop goroutine
		GOTRACEBACK=system exits 2 ./shop goroutine
	} 2>>log
	assert_equal "$(report_of 0 log .signature | uniq -c | xargs)" '4 main.(*Shelf).Take < main.restock'
	exits 2 ./shop overflow 2>log
	assert_matches "$(report_of 1 log '"\(.title) \(.signature)"')" '^fatal error: stack overflow .*main.descend$'
}

@test "Rust, with a short trace, a full one and none" {
	rustc -g -O "$SHOP/shop.rs" -o shop
	RUST_BACKTRACE=1 exits 101 ./shop 2>log
	RUST_BACKTRACE=full exits 101 ./shop 2>>log
	assert_matches "$(report_of 1 log "$LOGGED" | uniq -c | xargs)" "^2 $(lines_of shop.rs take move) [0-9]+$"
	assert_equal "$(report_of 1 log .signature | uniq)" 'shop::take < shop::move_crate'
	RUST_BACKTRACE=0 exits 101 ./shop 2>log
	# shellcheck disable=SC2016
	assert_equal "$(report_of 0 log .message)" 'called `Option::unwrap()` on a `None` value'
}

@test "glog and absl" {
	local answered='[.stacks[0].locations[].answers[] | select(.object.name == "glog").frames[].line] | join(" ")'
	c++ -g -DWITH_GLOG "$SHOP/shop.cc" -lglog -o glog
	c++ -g "$SHOP/shop.cc" -labsl_failure_signal_handler -labsl_symbolize -o absl
	SYMQ_DB=$PWD/db symdb add glog
	run -139 ./glog
	echo "$output" >log
	assert_equal "$(SYMQ_DB=$PWD/db report_of 1 log "$answered")" "$(lines_of shop.cc take move main)"
	run -134 ./glog check
	echo "$output" >log
	assert_equal "$(report_of 1 log '"\(.signature): \(.message)"')" 'shop::take < shop::move_crate: Check failed: shelf != nullptr'
	run -139 ./absl
	echo "$output" >log
	assert_matches "$(report_of 1 log '"\(.signature): \(.title)"')" '^shop::take.*: \*\*\* SIGSEGV received'
}

@test "node" {
	run -134 node --max-old-space-size=16 -e 'for (const all = []; ;) all.push([1])'
	echo "$output" >log
	assert_equal "$(report_of 1 log '.stacks[].locations | length')" "$(grep -cE '^ ?[0-9]+: 0x' log)"
	assert_matches "$(report_of 1 log .message)" 'JavaScript heap out of memory$'
}

@test "MariaDB" {
	local server status=0
	mkdir data
	/usr/sbin/mariadbd --no-defaults --datadir="$PWD/data" --socket="$PWD/socket" --user="$(id -un)" --skip-networking \
		--skip-grant-tables --innodb-log-file-size=4M 2>log &
	server=$!
	timeout 60 sh -c 'until grep -q "ready for connections" log; do sleep 0.1; done; sleep 1'
	kill -SEGV "$server"
	wait "$server" || status=$?
	assert_equal "$status" 139
	assert_equal "$(report_of 1 log '.stacks[].locations | length')" "$(grep -c '\[0x[0-9a-f]*\]$' log)"
	assert_matches "$(report_of 1 log '"\(.title) \(.signature)"')" 'got signal 11 ; .*handle_connections_sockets'
}

@test "journalctl's forms of one journal" {
	local form verdict='[.title, .signature, [.stacks[].locations[].query]] | tojson' expected
	sed -n '/cut here/,$s/^\[[^]]*\] //p' "$FIXTURES/logs/arm64/console.log" | tr -d '\r' | grep . >messages
	awk 'function entry(tag, message) {
		printf "__REALTIME_TIMESTAMP=1767607200%06d\n__MONOTONIC_TIMESTAMP=%d\n_BOOT_ID=%032d\n_HOSTNAME=host\n" \
			"SYSLOG_IDENTIFIER=%s\nMESSAGE=%s\n\n", ++count, count, 1, tag, message
	} { entry("kernel", $0) }; NR % 3 == 0 { entry("shop\n_PID=7", "WARNING: settings:") }' messages >exported
	/lib/systemd/systemd-journal-remote --output="$PWD/a.journal" exported
	expected=$(report_of 1 messages "$verdict")
	assert_matches "$expected" '^\["WARNING: .*\["Kernel panic'
	for form in short short-iso verbose export; do
		journalctl --file a.journal --output "$form" >log
		assert_equal "$form $(report_of 1 log "$verdict")" "$form $expected"
	done
	for form in short short-full short-unix short-monotonic verbose export json json-pretty; do
		journalctl --file a.journal --identifier kernel --output "$form" >log
		assert_equal "$form $(report_of 1 log "$verdict")" "$form $expected"
		journalctl --file a.journal --identifier kernel --output "$form" --reverse >log
		run -2 symq --report log
		assert_matches "$output" '^symq: log: its entries are in reverse order'
	done
}
