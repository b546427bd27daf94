# Pins every exit status of symq and symdb, in pipes, command substitutions and helpers too. helpers.bash loads it.
#
# Any status but 0 must be announced with `run -N` or `exits N`. One that is not, and any sanitizer's report, is
# kept in a file, which fails the test when it ends, whatever became of the status in between.

PROBLEMS=${BATS_FILE_TMPDIR-}.problem

# The sanitizers' default status is 1, which is also an ordinary one of symq's.
SANITIZER_OPTIONS=exitcode=99:log_path=$PROBLEMS
export ASAN_OPTIONS=$SANITIZER_OPTIONS UBSAN_OPTIONS=$SANITIZER_OPTIONS:print_stacktrace=1
export TSAN_OPTIONS=$SANITIZER_OPTIONS:halt_on_error=1

# pinned PROGRAM ARG...: runs it, and keeps a status that was not announced as a problem.
pinned() {
	local actual=0
	command "$@" || actual=$?
	[[ $actual == 0 || " ${ANNOUNCED_STATUS-} " == *" $actual "* ]] ||
		echo "$*: exit status $actual, which no 'run -$actual' or 'exits $actual' announced" >>"$PROBLEMS.status"
	return "$actual"
}

# For their paths, use `type -P symq`. To signal one, start it as `command symq ... &`, and check what `wait` gives.
symq() {
	pinned symq "$@"
}

symdb() {
	pinned symdb "$@"
}

# exits STATUS COMMAND...: like `run -STATUS`, but it leaves the output alone, and so suits a pipe.
exits() {
	local ANNOUNCED_STATUS=$1 actual=0
	"${@:2}" || actual=$?
	((actual != $1)) || return 0
	echo "${*:2}: exit status $actual, not $1" >>"$PROBLEMS.status"
	return 1
}

# bats's own `run`, but the status is required. A script that only borrows the helpers has none.
if declare -F run >/dev/null && ! declare -F unpinned_run >/dev/null; then
	eval "unpinned_$(declare -f run)"
fi
run() {
	local ANNOUNCED_STATUS=${1#-}
	[[ $1 =~ ^-[0-9]+$ ]] || fail "run $*: give the exit status first, as in 'run -0'" || return
	unpinned_run "$@"
}

# A file that defines its own teardown ends it with this.
assert_no_problems() {
	local files=("$PROBLEMS".*)
	[[ -e ${files[0]} ]] || return 0
	cat "${files[@]}" >&2
	rm "${files[@]}"
	return 1
}

teardown() {
	assert_no_problems
}

teardown_file() {
	assert_no_problems
}
