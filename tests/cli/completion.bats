#!/usr/bin/env bats
# Completion in bash and zsh.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	flat_link x86_64 "$RULES/banner.S" -o vmlinux
	build_chain x86_64 chain.so
	# shellcheck disable=SC2016
	cross_cc x86_64 -shared -fPIC "$RULES/chain.c" -o 'odd$(touch expanded)'
	symdb --db db add vmlinux chain.so odd*
	export FILLED=$PWD/db
}

# offers WORD...: what bash offers for the last word, sorted, on one line.
offers() {
	# shellcheck disable=SC2016
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); "_$1"; printf "%s\n" "${COMPREPLY[@]}"' \
		"$REPO/completion/symq.bash" "$@" | sort | paste -sd' '
}

long_options() {
	"$1" --help | grep -oE -- '--[a-z-]+' | sort -u
}

@test "bash completes kernel releases and objects, from the database on the line" {
	assert_equal "$(SYMQ_DB=$FILLED offers symq -k '')" 6.1.0-rules
	assert_equal "$(offers symq --db "$FILLED" -k 6.)" 6.1.0-rules
	assert_equal "$(offers symq --db = "$FILLED" -e ch)" chain.so
	assert_equal "$(offers symdb --db "$FILLED" remove 6)" 6.1.0-rules
	assert_equal "$(offers symdb --db "$FILLED" add --release = 6)" 6.1.0-rules
	assert_equal "$(offers symq --db "$FILLED" -k 5.)" ''
	assert_equal "$(offers symq -k '' 2>&1)" ''
}

@test "bash quotes an object's name, and does not run it" {
	# shellcheck disable=SC2016
	assert_equal "$(offers symq --db "$FILLED" -e odd)" 'odd\$\(touch\ expanded\)'
	[[ ! -e expanded ]]
}

@test "bash completes commands, and the options that each takes" {
	assert_equal "$(offers symdb re)" 'rebuild remove'
	assert_equal "$(offers symdb prune --)" '--db --dry-run --force --help --keep-days --version'
	assert_equal "$(offers symdb add '')" ''
	assert_equal "$(offers symq --)" "$(long_options symq | paste -sd' ')"
}

@test "both shells know every option of --help" {
	local option shell
	for option in $(long_options symq && long_options symdb); do
		for shell in bash zsh; do
			grep -qE -- "$option([^a-z-]|$)" "$REPO/completion/symq.$shell" || fail "$shell lacks $option"
		done
	done
}

@test "zsh completes options, commands, kernel releases and objects" {
	mkdir functions
	cp "$REPO/completion/symq.zsh" functions/_symq
	ln -s "$FILLED" filled
	run -0 timeout 60 "$BATS_TEST_DIRNAME/zsh-complete" "$PWD/functions" 'symq --shi' 'symq --db filled -k ' \
		'symq --db=filled -e ch' 'symdb pr' 'symdb list --ke' 'symdb --db filled remove 6' 'symdb remove --db filled ch'
	assert_equal "$output" "\
symq --shim-dir
symq --db filled -k 6.1.0-rules
symq --db=filled -e chain.so
symdb prune
symdb list --kernels
symdb --db filled remove 6.1.0-rules
symdb remove --db filled chain.so"
}
