#!/usr/bin/env bats
# The frames that tail calls take off a stack, against gdb's.

load helpers

WAYS=(chain either before_either pointer outward)
# Of a tail call in an inlined function, gdb leaves out the function that it was inlined into.
FRAMES='[.stacks[0].locations[] | .answers[0].frames[]?, (.tail_calls[] | select(.function != "left"))
	| select(.file | endswith("/tail_calls.c")) | "\(.function):\(.line)"] | join(" ")'

setup_file() {
	local compiler way commands
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 -shared -fPIC -DLIBRARY "$FIXTURES/report/tail_calls.c" -o libwrap.so
	for compiler in gcc clang; do
		"$compiler" -g -O2 "$FIXTURES/report/tail_calls.c" libwrap.so -Wl,-rpath,"$PWD" -o "by-$compiler"
		commands=()
		for way in "${WAYS[@]}"; do
			commands+=(-ex "run $way" -ex bt -ex "gcore $compiler-$way.core")
		done
		gdb -q -batch -nx -iex 'set debug-file-directory' -iex 'set debuginfod enabled off' \
			-ex 'set startup-with-shell off' "${commands[@]}" "./by-$compiler" >"$compiler.gdb" 2>&1
	done
	exits 11 ./by-gcc chain >chain.log
	symdb add --db db by-gcc by-clang libwrap.so "$(cc -print-file-name=libc.so.6)" >/dev/null
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# gdb_frames COMPILER: a line for each way, as $FRAMES has it.
gdb_frames() {
	sed -nE 's/^#([0-9]+) +(0x[0-9a-f]+ in )?([a-z_]+) .*:([0-9]+)$/\1 \3:\4/p' "$BATS_FILE_TMPDIR/$1.gdb" |
		awk '{ printf "%s%s", ($1 ? " " : NR > 1 ? "\n" : ""), $2 }'
}

@test "tail calls' frames are gdb's: a chain, an inlined one, a library's, and none where paths differ" {
	local cores=("${WAYS[@]/%/.core}")
	run -0 --separate-stderr symq --report --json "${cores[@]/#/$BATS_FILE_TMPDIR/gcc-}"
	assert_json "$FRAMES" "$(gdb_frames gcc)"
	assert_json '[.stacks[0].locations[0].tail_calls[].function] | join(" ")' \
		$'check left chain\n\nbefore_either\n\nwrap outward'
	assert_json .signature $'store < check\nstore < main\nstore < before_either\nstore < main\nunwrap < wrap'
	run -0 --separate-stderr symq --report --json "${cores[@]/#/$BATS_FILE_TMPDIR/clang-}"
	assert_json '[.stacks[0].locations[0].tail_calls[].function] | join(" ")' \
		$'check left chain\n\nbefore_either\n\nwrap outward'
}

@test "a log has them too, the text marks them, and a lean index has none" {
	run -0 symq --report "$BATS_FILE_TMPDIR"/{chain.log,gcc-either.core}
	assert_matches "$output" $'\n +check +[^ ]+ +\\(inlined\\) +\\(tail call\\)\n +left +[^ ]+ +\\(tail call\\) +\\[by-gcc\\]\n +chain '
	assert_matches "$output" 'by one of several paths'
	symdb add --db lean --lean "$BATS_FILE_TMPDIR/by-gcc" "$(cc -print-file-name=libc.so.6)"
	run -0 --separate-stderr symq --db lean --report --json "$BATS_FILE_TMPDIR/chain.log"
	assert_json .signature 'store < main'
}
