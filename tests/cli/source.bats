#!/usr/bin/env bats
# From source to code: FILE:LINE, names as people write them, and the other ways to type a query.

load helpers

SOURCE=$FIXTURES/source

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 -shared -fPIC "$SOURCE/lines.c" -o lines.so
	g++ -g -O1 -shared -fPIC -fno-rtti -nostdlib "$SOURCE/names.cc" -o names.so
	cross_cc x86_64 -g -O2 -ffunction-sections -r "$SOURCE/lines.c" "$RULES/module.c" -o demo.ko
	cross_cc x86_64 -g -O2 "$SOURCE/lines.c" "$RULES/banner.S" -Wl,--entry=0,--defsym=rarely=0 -o vmlinux
	symdb --db db add lines.so names.so demo.ko vmlinux
}

setup() {
	isolate
	cd "$BATS_FILE_TMPDIR" || return
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
}

# at FILE MARKER: FILE:LINE
at() {
	echo "$1:$(line_of "$(find "$SOURCE" -name "${1##*/}")" "$2")"
}

@test "every line's runs are exactly the bytes whose frames, by LLVM, include it" {
	PYTHONDONTWRITEBYTECODE=1 python3 "$REPO/tests/real/compare_runs.py" --every-byte lines.so names.so
}

@test "a line answers in each inlined copy, in the kernel and its modules" {
	assert_answers '"\(.object.name) \(.symbol.name)"' -k 6.1.0-rules <<-EOF
		$(at shared.h inlined) => demo first, demo first, demo second, vmlinux first, vmlinux first, vmlinux second
		$(at lines.c call) [demo] => demo first
	EOF
}

@test "a file is whole trailing components of its path, however that is spelled" {
	local line
	line=$(line_of "$SOURCE/lines.c" after_comment)
	assert_answers .symbol.name -e lines.so <<-EOF
		source/lines.c:$line => first
		./source//lines.c:$line:3 => first
		$SOURCE/lines.c:$line => first
		$(at fixtures/source/include/shared.h inlined) => first, first, second
		ines.c:$line => none
		ource/lines.c:$line => none
		/source/lines.c:$line => none
		lines.c:0 => error
	EOF
}

@test "a run ends with its function, and text gives every run with its length" {
	run -0 symq -e lines.so "$(at lines.c twins)"
	assert_matches "${lines[0]}" " left\\+0x0/$(size_of lines.so left) .* $(($(size_of lines.so left))) bytes"
	assert_matches "${lines[2]}" " right\\+0x0/$(size_of lines.so right) .* $(($(size_of lines.so right))) bytes"
	printf '#define F(n) int f##n(void) { return n; }\n%s\n' "$(printf 'F(%d) ' {1..30})" >"$BATS_TEST_TMPDIR/many.c"
	gcc -g -O1 -shared -fPIC "$BATS_TEST_TMPDIR/many.c" -o "$BATS_TEST_TMPDIR/many.so"
	assert_equal "$(symq -e "$BATS_TEST_TMPDIR/many.so" many.c:2 | grep -c ' bytes')" 30
}

@test "a line without code names the next that has some" {
	run -1 --separate-stderr symq -e lines.so --json "$(at lines.c comment)" lines.c:9999 absent.c:1
	assert_json .answers $'[]\n[]\n[]'
	assert_json ".note | test(\"next that has is $(at lines.c after_comment)\$\")" $'true\nfalse\nfalse'
	assert_stderr 'lines.c:9999: .*nor has any later line.*absent.c:1: nothing in scope has lines of that file'
}

@test "an index that the release wrote answers for a line" {
	run -0 symq --db "$FIXTURES/format-1/db" --json "chain-inner.c:$(line_of "$RULES/chain-inner.c" leaf)"
	assert_json '[.answers[].frames[0].function] | unique[]' leaf
}

@test "a demangled name, with or without what a reader would leave out" {
	assert_answers '.symbol | "\(.name)+\(.offset)"' -e names.so <<-'EOF'
		shop::price => _ZN4shop5priceEPKcl+0, _ZN4shop5priceEi+0
		shop::price(int)+0x2 => _ZN4shop5priceEi+2
		shop::price(char const *,long) => _ZN4shop5priceEPKcl+0
		shop::price(const char *, long) => _ZN4shop5priceEPKcl+0
		shop::cart::operator<(const shop::cart &) => _ZN4shop4cartltERKS0_+0
		shop::price_list => _ZN4shop10price_listE+0
		shop::cart::total => _ZN4shop4cart5totalEv+0, _ZNK4shop4cart5totalEv+0
		shop::cart::total() => _ZN4shop4cart5totalEv+0
		shop::cart::total() const => _ZNK4shop4cart5totalEv+0
		shop::cart::operator() => _ZN4shop4cartclEi+0
		shop::cart::operator[] => _ZN4shop4cartixEi+0
		shop::cart::operator+ => _ZN4shop4cartplERKS0_+0
		shop::cart::operator< => _ZN4shop4cartltERKS0_+0
		shop::twice => _ZN4shop5twiceIiEET_S1_+0, _ZN4shop5twiceIlEET_S1_+0
		shop::twice<long> => _ZN4shop5twiceIlEET_S1_+0
		shop::get_operator => _ZN4shop12get_operatorEv+0
		shop::tagged => _ZN4shop6taggedB2v2Ev+0
		hidden => _ZN12_GLOBAL__N_16hiddenEi+0
		shop::price(long) => none
		hop::price => none
		price => none
	EOF
	assert_answers .address -e names.so <<<"shop::cart::cart => $(address_of names.so _ZN4shop4cartC2Ev)"
}

@test "whatever --search prints is a query for that place" {
	local found=$BATS_TEST_TMPDIR/found
	symq -e names.so --search '*shop*' >"$found"
	assert_matches "$(<"$found")" 'vtable for shop::cart'
	# The whole line, its second column, and the name alone.
	run -0 symq -e names.so --json < <(awk -F '  ' '{ print; print $2; sub(/\+0x0\/0x[0-9a-f]+$/, "", $2); print $2 }' "$found")
	assert_json '[.answers[].address] | join(" ")' "$(awk '{ print $1; print $1; print $1 }' "$found")"
}

@test "a name leads to its clones, or to each of its inlined copies, unless a symbol has it exactly" {
	assert_answers place -e lines.so <<-'EOF'
		cloned => cloned.constprop.0+0x0, cloned.constprop.0.cold+0x0
		cloned+0x1 => cloned.constprop.0+0x1, cloned.constprop.0.cold+0x1
		cloned.constprop.0 => cloned.constprop.0+0x0
		second() => second+0x0
		clone => none
		only_inlined+0x1 => none
	EOF
	assert_answers '"\(.frames[0].function) in \(.symbol.name)"' <<-'EOF'
		only_inlined [lines.so] => only_inlined in first, only_inlined in first, only_inlined in second
		only_inlined [demo] => only_inlined in first, only_inlined in first, only_inlined in second
		shop::count => _ZN4shop5countEi in _ZN12_GLOBAL__N_16hiddenEi
	EOF
}

@test "an offset without 0x is hex, with a note of its decimal reading, which --decimal chooses" {
	local place
	place=$(llvm-symbolizer-19 --no-debuginfod -se lines.so --functions=none --output-style=GNU "$(address_of lines.so first 12)" | sed -n 1p)
	run -0 --separate-stderr symq -e lines.so --json first+12 first+0x12 first+9
	assert_json '"\(.answers[].symbol.offset) \(.note != null)"' $'18 true\n18 false\n9 false'
	assert_stderr "^symq: first\\+12: .* first\\+0xc, at [^ ]*/$place; --decimal"
	assert_answers place -e lines.so --decimal <<-EOF
		first+12 => first+0xc
		first+12/$(($(size_of lines.so first))) => first+0xc
		first+0x12 => first+0x12
		first+1a => error
		$(address_of lines.so first | cut -c3-) => first+0x0
	EOF
}

@test "a file in place of a query names the option that reads it" {
	cp "$FIXTURES/decode/panic.log" "$BATS_TEST_TMPDIR/my panic.log"
	cp "$FIXTURES/decode/panic.log" lines.so "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR"
	cp lines.so core
	poke core 16 '\x04'
	run -1 --separate-stderr symq panic.log 'my panic.log' core ./lines.so .
	assert_stderr '^symq: panic.log: [^:]*--decode.*: my panic.log: [^:]*--decode.*: core: [^:]*--report.*lines.so: [^:]*-e FILE.*--group'
}

@test "a frame as it is pasted is a query, and a return address where its line says so" {
	local address exact before size
	address=$(llvm-dwarfdump-19 --debug-line vmlinux | awk -v line="$(line_of "$SOURCE/lines.c" after_comment)" '/^0x/ && $2 == line { print $1; exit }')
	size=$(size_of vmlinux first)
	set -- "first+$(hex "$address - $(address_of vmlinux first)")"
	exact="$1 $(line_of "$SOURCE/lines.c" after_comment)"
	before="$1 $(line_of "$SOURCE/lines.c" call)"
	assert_answers '"\(place) \(.frames[-1].line)"' -e ./vmlinux <<-EOF
		RIP: 0010:$1/$size => $exact
		0010:$1/$size => $exact
		[   43.389158] RIP: 0010:$1/$size => $exact
		[   43.389158] pc : $1/$size => $exact
		[<${address#0x}>] => $exact
		RIP: 0010:$1 => $exact
		<first+$((${1#*+}))> => $exact
		? $1 => $before
		? $1/$size => $before
		[   43.389158]  $1/$size => $before
		[   43.389158]  [<${address#0x}>] => $before
		Jul 14 09:12:01 host kernel:  ? $1/$size => $before
		[<0>] $1/$size => $before
		? first+0x0/$size => first+0x0 $(line_of "$SOURCE/lines.c" call)
		? __pfx_first+0x10/0x10 => first+0x0 $(line_of "$SOURCE/lines.c" call)
		#0 0x1234 in first (/lib/lines.so+0x1234) => error
	EOF
}
