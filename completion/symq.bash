# shellcheck shell=bash
# bash completion for symq and symdb. It needs nothing from the bash-completion package.

# Sets the caller's `current`, `previous` and `database`. bash cuts --option=value into three words.
_symq_read_line() {
	local i words=()
	for ((i = 0; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == = ]] || words+=("${COMP_WORDS[i]}")
	done
	current=${COMP_WORDS[COMP_CWORD]#=}
	previous=${words[-1]}
	for ((i = 1; i < ${#COMP_WORDS[@]}; i++)); do
		[[ ${COMP_WORDS[i]} == --db ]] || continue
		[[ ${COMP_WORDS[i + 1]-} == = ]] && ((i++))
		database=${COMP_WORDS[i + 1]-}
		database=${database/#\~/$HOME}
	done
}

# Offers the lines of stdin. `compgen -W` would expand them, and they may come from any indexed file.
_symq_offer() {
	local word
	while IFS= read -r word; do
		[[ $word == "$current"* ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
	done
	return 0
}

_symq_offer_words() {
	_symq_offer < <(printf '%s\n' "$@")
}

# _symq_offer_field FIELD [LIST_OPTION]: offers that field of the database's objects.
_symq_offer_field() {
	_symq_offer < <(symdb ${database:+--db "$database"} list --json "${@:2}" 2>/dev/null |
		sed -n 's/.*"'"$1"'":"\([^"\\]*\)".*/\1/p' | sort -u)
}

_symq() {
	local current previous database=
	COMPREPLY=()
	_symq_read_line
	case $previous in
	-k) _symq_offer_field release --kernels ;;
	-e) _symq_offer_field name ;;
	--db | --source | --kallsyms | --modules | --maps | --core | --slide | --search) ;;
	*)
		[[ $current != -* ]] || _symq_offer_words -e -k --db --slide --kallsyms --modules --maps --file-offset \
			--return --explain --decimal --json --no-demangle --source --search --decode --report --group --all --full \
			--core --type --print --shim-dir --help --version
		;;
	esac
}

_symdb() {
	local current previous database='' command='' word
	local -A options=(
		[add]='-j --jobs --force --lean --exclude --dry-run --release --time-limit --json'
		[list]='--kernels --failures --json'
		[verify]=''
		[remove]='--dry-run'
		[prune]='--keep-days --force --dry-run'
		[merge]='--json'
		[export]='--to --json'
		[rebuild]='--json'
		[index]='-j --jobs --lean --time-limit'
	)
	COMPREPLY=()
	_symq_read_line
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ ! $command && $word && ${options[$word]+known} ]] && command=$word
	done
	case $previous:$current:$command in
	--db:* | --to:* | --exclude:* | -j:* | --jobs:* | --time-limit:* | --keep-days:*) ;;
	--release:*) _symq_offer_field release --kernels ;;
	*:-*:*)
		# shellcheck disable=SC2086
		_symq_offer_words --db --help --version ${command:+${options[$command]}}
		;;
	*:) _symq_offer_words "${!options[@]}" ;;
	*:list | *:remove | *:export)
		_symq_offer_field name
		_symq_offer_field release --kernels
		;;
	esac
}

# Where nothing is offered, bash completes file names.
complete -o default -F _symq symq
complete -o default -F _symdb symdb
