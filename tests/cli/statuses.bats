#!/usr/bin/env bats
# The tests themselves can fail: statuses.bash lets no exit status and no sanitizer's report go by.

load helpers

@test "a status that nothing announced fails the test, though a pipe or a substitution drops it" {
	symq --no-such-option 2>&1 | cat
	echo "$(symdb no-such-command 2>&1)."
	exits 1 symq --version | cat
	run -1 assert_no_problems
	assert_matches "$output" 'no-such-option: exit status 2.*no-such-command: exit status 2.*--version: exit status 0, not 1'
	exits 2 symq --no-such-option 2>&1 | cat
	exits 1 run symq --version
}

@test "a sanitizer's report has a status of its own, and fails the test even where that is lost" {
	printf '%s\n' '#include <stdlib.h>' \
		'int main(int count, char **words) { return count > 1 ? 1 << 20 * count : ((char *)malloc(1))[count]; }' >bad.c
	gcc -fsanitize=address,undefined -fno-sanitize-recover=all -static-libasan -static-libubsan bad.c -o bad
	run -99 ./bad
	run -99 ./bad shift
	run -1 assert_no_problems
	assert_matches "$output" heap-buffer-overflow
	assert_matches "$output" 'shift exponent'
}
