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
}
