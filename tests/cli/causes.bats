#!/usr/bin/env bats
# The sentence that says why a program faulted. tests/real has the generated faults, and the kernel's.

load helpers
load cores

NAMED=(argument member wild element reference global call wild_call tail_call)
DECOYS=(global result cast)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	g++ -g -O2 "$CORE_SOURCES/causes.cc" -o causes
	gcores causes "${NAMED[@]}" result cast
	symdb add --db db causes "$(cc -print-file-name=libc.so.6)" >/dev/null
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# causes FOLDER WAY...
causes() {
	local cores=("${@:2}")
	cores=("${cores[@]/%/.core}")
	run "-${STATUS:-0}" --separate-stderr symq --report --json "${cores[@]/#/$1/causes-}"
}

@test "the instruction leads to the member and to the pointer that was bad" {
	causes "$BATS_FILE_TMPDIR" argument member wild element reference global cast result
	assert_json .cause 'it wrote to price->cents of Price, and price is NULL
it read item->price->cents of Price, and item->price is NULL
it read item->price->cents of Price, and item->price is 0x12345000, where that is not allowed
it wrote to shelf->items[2]->count of Item, and shelf->items[2] is NULL
it read price.cents of Price, and the address of price is NULL
it wrote to latest->cents of Price, and latest is NULL
it wrote to offset 8 from item->extra, which is NULL
null'
}

@test "a call through a null or wild member is named, a tail call too" {
	STATUS=1 causes "$BATS_FILE_TMPDIR" call tail_call wild_call
	assert_json .cause 'it called item->done of Item, which is NULL
it called item->done of Item, which is NULL
it called item->done of Item, which is 0x12345000, where there is no code'
}

@test "without code, a null member is no cause where a global, a result or a cast could be the pointer" {
	cp "$BATS_FILE_TMPDIR/causes" .
	gcores causes member "${DECOYS[@]}"
	"$REPO/tests/real/faults.py" drop-code ./*.core
	rm causes
	causes . member "${DECOYS[@]}"
	assert_json .cause $'the address is that of item->price->cents of Price, and item->price is NULL\nnull\nnull\nnull'
}

@test "the demo reports its crash with the cause" {
	run -0 "$REPO/examples/demo" demo
	assert_matches "$output" $'\nCause: +[a-z ]+ [][a-z0-9>.-]+price->cents of struct price, and [][a-z0-9>.-]+price is NULL\n'
	assert_matches "$output" 'Signature: (cost_of < total_of|total_of < main)'
}

@test "a core's command line is shown, and what looks like a secret in it only with --full" {
	local words='--password=a -pb --token c -v db://me:d@host member'
	cp "$BATS_FILE_TMPDIR/causes" p
	gdb -q -batch -nx --readnever -ex "run $words" -ex 'gcore core' ./p >gdb.log 2>&1
	run -0 symq --report core
	assert_matches "$output" $'\nCommand: +[^ ]+ --password=\\*\\*\\* -p\\*\\*\\* --token \\*\\*\\* '
	run -0 --separate-stderr symq --report --json --full core
	assert_json '.command | contains(" --password=a -pb --token c ")' true
}
