#!/usr/bin/env bats
# The arguments and locals in reports of cores of fixtures/values/values.c, whose source gives each value.

load helpers
load cores

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 -static "$FIXTURES/values/values.c" -o optimized
	gcc -g -O0 -static "$FIXTURES/values/values.c" -o plain
	clang -g -O0 -static "$FIXTURES/values/values.c" -o clang
	gcores optimized usual entry tail cycle fork huge real
	gcores plain usual overflow deep
	gcores clang smash
	symdb --db db add optimized plain clang
	mv optimized kept
	rm plain clang
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# shellcheck disable=SC2016 # jq's variables
JQ_VIEWS+='
	def variables($function): first(.stacks[0].locations[].answers[0].frames[]? | select(.function == $function)).variables;
	def values($function): variables($function) | map("\(.name)=\(.value // .note)") | join(" ");
	def variable($function; $name): variables($function)[] | select(.name == $name);
'

# report CORE [OPTION]...
report() {
	run -0 --separate-stderr symq --report "${@:2}" "$BATS_FILE_TMPDIR/$1.core"
}

@test "each frame has its arguments, inlined ones too" {
	report plain-usual --json
	assert_json 'variables("poke")' \
		'[{"name":"place","type":"int *","argument":true,"value":"0x0"},{"name":"amount","type":"int","argument":true,"value":"42"}]'
	assert_json 'values("scalars") | sub("then=0x\\w+"; "then")' \
		'tiny=-5 small=65535 large=-1099511627776 flag=1 colour=RED then wide=1267650600228229401496703205376 on_stack=41'
	report plain-usual
	assert_matches "$output" $'poke [^\n]*\n +place = 0x0, amount = 42\n +fault '
	report optimized-usual --json
	assert_json 'values("fault")' 'place=0x0 count=41'
	assert_json 'variable("scalars"; "large", "wide", "then") | .symbol // .value' \
		$'-1099511627776\n1267650600228229401496703205376\nfault'
}

@test "without --full no string and no contents leave the dump" {
	local program options
	for program in optimized plain; do
		for options in --report '--report --json' '--report --all' '--report --all --json' --group '--group --json'; do
			# shellcheck disable=SC2086
			run -0 symq $options "$BATS_FILE_TMPDIR/$program-usual.core"
			assert_matches "$output" fault
			refute_matches "$output" 'hunter2|password|squares'
		done
	done
	report plain-usual --json
	assert_json 'variables("locals")' \
		'[{"name":"account","type":"struct account","argument":true,"value":null,"note":"contents need --full"}]'
}

@test "--full adds locals, contents, strings and registers" {
	local program
	for program in optimized plain; do
		report $program-usual --full --json
		assert_json 'variable("locals"; "account").value | del(.next)' \
			'{"password":"hunter2","is_open":"1","debt":"-9","bytes":["1","1"],"both":"257","colour":"GREEN","rate":"1.5"}'
		assert_json 'variable("locals"; "squares", "third", "calls", "lost") | [.argument, .value]' \
			$'[false,["0","1","4","9"]]\n[false,"0.25"]\n[false,"3"]\n[false,"0x10"]'
		assert_json 'variable("pieces"; "pair").value, variable("pieces"; "secret").string' $'{"first":"41","second":"42"}\nhunter2'
		assert_json '.stacks[0].locations[0].registers.rdi' 0x0
	done
}

@test "an argument that is gone comes from its caller's call, where only one path leads there" {
	report optimized-entry --json
	assert_json 'values("forget")' number=1234
	report optimized-tail --json
	assert_json 'values("forget")' number=1100
	report optimized-cycle --json
	assert_json 'values("ping")' 'rounds=optimized out'
	report optimized-fork --json
	assert_json 'values("forget")' 'number=optimized out'
}

@test "floating-point arguments are read from the vector registers" {
	report optimized-real --json
	assert_json 'values("scale")' 'place=0x0 factor=40.5 share=0.25'
}

@test "no value is read from a frame that is not yet made, or is taken down" {
	report plain-overflow --json
	assert_json 'values("overflow")' 'depth=not yet stored'
	run -1 --separate-stderr symq --report --json "$BATS_FILE_TMPDIR/clang-smash.core"
	assert_json 'values("smash")' 'length=not saved'
}

@test "huge arrays, endless strings and rings are cut short" {
	report optimized-huge --full --json
	assert_json 'variable("huge"; "cube") | [.note, (.value | flatten | length < 1000)]' '["cut short at the limit",true]'
	assert_json 'variable("huge"; "endless") | [.note, (.value | length)]' '["cut short at the limit",1024]'
	assert_json 'variable("huge"; "ring").value.next | type' string
}

@test "of a very deep stack, the frames at both ends have variables" {
	report plain-deep --json
	assert_json '[.stacks[0].locations[].answers[0].frames[0] | select(.function == "descend") | .variables[0].value]
		| [length, .[0], .[999], .[1000], .[-1]]' '[3001,"0","999",null,"3000"]'
}

@test "a file given with -e has variables, and a lean index says that it has none" {
	SYMQ_DB=$PWD/lean
	symdb add --lean "$BATS_FILE_TMPDIR/kept"
	report optimized-entry
	assert_matches "$output" 'add --lean'
	refute_matches "$output" 'number ='
	report optimized-entry --json -e "$BATS_FILE_TMPDIR/kept"
	assert_json 'values("forget")' number=1234
}
