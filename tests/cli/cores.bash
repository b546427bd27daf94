# Making cores, and reading reports of them: `load cores` after `load helpers`.

export CORE_SOURCES=$FIXTURES/core

# gcores PROGRAM WAY...: runs the program to its crash in each way, and leaves PROGRAM-WAY.core. gdb writes them, so
# that the machine's core_pattern does not matter.
gcores() {
	local way commands=()
	for way in "${@:2}"; do
		case $way in
		handler | altstack | handled_null) commands+=(-ex "run $way" -ex continue) ;;
		*) commands+=(-ex "run $way") ;;
		esac
		commands+=(-ex "gcore $1-$way.core")
	done
	(ulimit -s 256 && gdb -q -batch -nx --readnever -ex 'set startup-with-shell off' -ex 'set auto-solib-add off' \
		"${commands[@]}" "./$1" >"$1.gdb" 2>&1) || fail "$(<"$1.gdb")"
}

# qemu_core ARCH CORE ARG...: runs qemu-user, which writes a core of its own into the current folder.
qemu_core() {
	# The kernel may then dump qemu itself, which the filter keeps small.
	(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && ! "qemu-$1" -s 131072 "${@:3}") 2>/dev/null
	rm -f core
	mv qemu_*.core "$2"
}

# eu_stack_addresses CORE PROGRAM: a line for each thread, with its ID and the addresses of its frames.
eu_stack_addresses() {
	eu-stack --quiet -n 0 --core "$1" --executable "$2" |
		awk '$1 == "TID" { printf "\n%d", $2 } /^#/ { sub(/0x0*/, "0x", $2); printf " %s", $2 }' | grep . | sort
}

# Filters for assert_json.
#   addresses   of a crash, as eu_stack_addresses prints them
#   names       of a stack: `!` signs a frame that was stopped and `?` a guess; `-` is code without a name
#   own         the same with lines, of the frames that are in fixtures/core
# shellcheck disable=SC2016 # jq's variables
JQ_VIEWS+='
	def addresses: [.stacks[] | [.id, .locations[].query] | join(" ")] | sort[];
	def signs: (if .reliable then "" else "?" end) + (if .role == "pc" then "!" else "" end);
	def names: [.locations[] | signs + (.answers[0].symbol.name // "-")] | join(" ");
	def own: [.locations[] | signs as $signs | .answers[0].frames[]? | select(.file // "" | contains("/fixtures/core/"))
		| "\($signs)\(.function):\(.line)"] | join(" ");
'

# at SOURCE FUNCTION[@MARKER]...: what `own` gives for these frames. A function is its own marker unless one is given.
at() {
	local frame marker frames=()
	for frame in "${@:2}"; do
		marker=${frame#*@}
		frames+=("${frame%@*}:$(line_of "$CORE_SOURCES/$1" "${marker#[!a-z]}")")
	done
	echo "${frames[*]}"
}

# build_compare_rules OUTPUT
build_compare_rules() {
	local lib=${SYMQ_BUILD:-$REPO/build}/lib
	# shellcheck disable=SC2086
	gcc ${CFLAGS-} -I"$REPO" "$REPO/tests/cli/compare_rules.c" ${LDFLAGS-} -ldw -lelf -L"$lib" -Wl,-rpath,"$lib" -lsymq -o "$1"
}

# waits_by_role ROLES: the waits and cycles in $output, a report of locks.c, which has printed the file ROLES.
waits_by_role() {
	jq -r --rawfile roles "$1" '($roles | split("\n")[:-1] | map(split(" ") | { (.[1]): .[0] }) | add) as $role
		| (.stacks[] | select(.waits_for) | "\($role["\(.id)"]) \(.waits_for.name) \($role["\(.waits_for.owner)"])"),
		  (.deadlock, .other_deadlocks[]? | "cycle \(map($role["\(.)"]) | sort | join("+"))")' <<<"${output?}" | sort
}

export EXPECTED_WAITS='cycle first+second
cycle itself
first accounts[1].lock second
inheriting inheriting main
itself own itself
orphan orphaned ended
robust robust main
second accounts[0].lock first
timed null main'
