#!/usr/bin/env bats
# The frames of tail calls in a real library, against gdb's.

load ../cli/helpers

SCRIPT='local t = {3, 1, 2}
table.sort(t, function(a, b) return a < b end)
print(("a%d"):format(#t):gsub("a", string.upper), pcall(error, "x"), 1 .. 2)
collectgarbage()'
# The line of each jump. gdb gives no frames for the functions that one was inlined into.
# shellcheck disable=SC2016 # jq's variable
JUMPS='[.file, (.stacks[0].locations[].tail_calls | . as $all | keys[] | select(. == 0 or ($all[. - 1].inlined | not))
	| $all[.].line)] | join(" ")'
# shellcheck disable=SC2016
FIRST_CALLS='.stacks[0].locations as $all | $all | keys[] | select($all[.].tail_calls[0])
	| "\($all[. + 1].answers[0].address) \($all[.].tail_calls[-1].function)"'

@test "at the first call of each of Lua's inner functions, gdb's tail calls are restored, and no false one" {
	local root library id debug cores
	root=$("$BATS_TEST_DIRNAME/corpus" get lua-amd64)/root
	library=$root/usr/lib/x86_64-linux-gnu/liblua5.4.so.0.0.0
	id=$(build_id_of "$library")
	debug=$root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug
	ln -s "$library" liblua5.4.so.0
	gcc -g -x c - -x none "$library" -Wl,-rpath,"$PWD" -o lua <<-'EOF'
		void *luaL_newstate(void), luaL_openlibs(void *);
		int luaL_loadstring(void *, const char *), lua_pcallk(void *, int, int, int, long, void *);
		int main(int count, char **words)
		{
			void *state = luaL_newstate();
			luaL_openlibs(state);
			return luaL_loadstring(state, words[1]) || lua_pcallk(state, 0, 0, 0, 0, 0);
		}
	EOF
	symdb add lua "$root/usr/lib" "$(gcc -print-file-name=libc.so.6)"
	STOPS=$(nm "$debug" | awk '$2 == "t" && $3 ~ /^lua[A-Z]_[a-z_]*$/ { print $3 }') gdb -q -batch -nx \
		-iex "set debug-file-directory $root/usr/lib/debug" -x "$BATS_TEST_DIRNAME/gdb_tail_calls.py" \
		--args ./lua "$SCRIPT" 2>&1 | sed -n 's/^@ //p' >expected
	(($(grep -c ' ' expected) >= 20)) || fail "gdb found few tail calls: $(<expected)"
	mapfile -t cores < <(cut -d ' ' -f 1 expected)
	run -0 --separate-stderr symq --report --json "${cores[@]}"
	# gdb misses a few, so the code itself must bear out each first jump: the call before it leads to that function.
	diff <(tr ' ' '\n' <expected) <(jq --raw-output "$JUMPS" <<<"$output" | tr ' ' '\n') >differences || true
	refute_matches "$(<differences)" '<'
	nm "$debug" | awk '$2 ~ /[tT]/ { sub(/^0+/, "", $1); sub(/[.@].*/, "", $3); print $1, $3 }' >functions
	objdump -d --no-show-raw-insn "$library" | awk 'NR == FNR { name[$1] = $2; next }
		target { sub(":", "", $1); print "0x" $1, target; target = "" }
		$2 == "call" { target = name[$3]; if ($4 ~ /@plt/) { target = $4; gsub(/<|@.*/, "", target) } }' functions - >calls
	jq --raw-output "$FIRST_CALLS" <<<"$output" | sort -u >restored
	run -1 grep --invert-match --fixed-strings --line-regexp --file calls restored
	echo "${#cores[@]} stacks have gdb's $(($(wc -w <expected) - ${#cores[@]})) tail calls, and" \
		"$(grep -c '>' differences) more" >&3
}
