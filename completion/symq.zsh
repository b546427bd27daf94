#compdef symq symdb

# _symq_field FIELD [LIST_OPTION]: offers that field of the database's objects.
_symq_field() {
	local database=${(Q)${opt_args[--db]:-$symq_database}} expl
	local -a found
	found=(${(f)"$(symdb ${database:+--db=${database/#\~/$HOME}} list --json $2 2>/dev/null |
		sed -n 's/.*"'$1'":"\([^"\\]*\)".*/\1/p')"})
	_wanted $1s expl $1 compadd -a found
}

_symq_kernels() {
	_symq_field release --kernels
}

_symq_names() {
	_symq_field name
}

_symq_command() {
	_arguments -S $common \
		'*-e+[look in this object]:object:_alternative "names\:name\:_symq_names" "files\:file\:_files"' \
		'-k+[look in this kernel and its modules]:kernel:_symq_kernels' \
		'--slide=[addresses are this far above their link addresses]:hex number' \
		'--kallsyms=[place addresses by a copy of /proc/kallsyms]:file:_files' \
		'--modules=[place addresses by a copy of /proc/modules]:file:_files' \
		'--maps=[place addresses by a copy of /proc/PID/maps]:file:_files' \
		'--file-offset[addresses are file offsets]' \
		'--return[addresses are return addresses]' \
		'--decimal[an offset without 0x is decimal]' \
		'--explain[list every reading of a number]' \
		'--json[print one line of JSON for each query]' \
		'--no-demangle[print raw names]' \
		'--source=[show source lines from this tree]:folder:_directories' \
		'--search=[list the symbols that match]:glob' \
		'--decode[annotate a crash log]' \
		'--report[describe each crash in logs, cores and vmcores]' \
		'--group[count crashes by signature]' \
		'--all[report every task of a vmcore]' \
		'--full[report locals, registers and strings too]' \
		'--type[show the layout of a type, or its member at an offset]' \
		'--print[read globals and memory of a dump]' \
		'--core=[numbers are runtime addresses in this dump]:core or vmcore:_files' \
		'--shim-dir[print the folder of the drop-ins]' \
		'*:query or log:_files'
}

_symq_symdb() {
	local curcontext=$curcontext state state_descr line symq_database
	local -A opt_args
	local json='--json[print JSON]' dry_run='--dry-run[only show what would be done]'
	local objects='_alternative "names\:name\:_symq_names" "kernels\:kernel\:_symq_kernels"'
	local -a reading=(
		{-j+,--jobs=}'[read this many files at once]:number'
		'--lean[leave out types, variables and calls]'
		'--time-limit=[give up on a file after this long]:seconds'
	)
	local -a subcommands=(
		'add:index files, folders and packages'
		'list:show objects, kernels or failures'
		'verify:check every checksum'
		'remove:remove objects'
		'prune:remove objects whose sources are long gone'
		'merge:take in other databases'
		'export:copy some objects into another database'
		'rebuild:make a new catalog from the index files'
		'index:write the index of one file'
	)
	_arguments -C $common '(-)1:command:{_describe command subcommands}' '(-)*::argument:->argument' && return
	[[ $state == argument ]] || return
	symq_database=$opt_args[--db]
	case $words[1] in
	add)
		_arguments -S $common $reading $json $dry_run '--force[read unchanged inputs too]' \
			'*--exclude=[leave out the files and folders that match]:glob:_files' \
			'--release=[the kernel release of a symbol list]:release:_symq_kernels' '*:path:_files'
		;;
	list)
		_arguments -S $common $json '(--failures)--kernels[only kernels]' \
			'(--kernels)--failures[the files that could not be read]' "1:glob:$objects"
		;;
	verify) _arguments $common ;;
	remove) _arguments -S $common $dry_run "*:object:$objects" ;;
	prune) _arguments $common $dry_run '--force[also the objects of an emptied folder]' '--keep-days=[keep what was seen in this many days]:days' ;;
	merge) _arguments -S $common $json '*:database:_directories' ;;
	export) _arguments -S $common $json '--to=[the database to copy into]:folder:_directories' "*:object:$objects" ;;
	rebuild) _arguments $common $json ;;
	index) _arguments -S $common $reading '1:file:_files' '2:output:_files' ;;
	esac
}

local -a common=(
	'--db=[the database]:folder:_directories'
	'(- *)--help[show help]'
	'(- *)--version[show the version]'
)

if [[ $service == symdb ]]; then
	_symq_symdb "$@"
else
	_symq_command "$@"
fi
