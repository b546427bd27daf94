symdb(1)

# NAME

symdb - index kernels, modules, programs and libraries for symq

# SYNOPSIS

*symdb* [*--db* _DIR_] _COMMAND_ [_OPTION_]... [_ARGUMENT_]...

# DESCRIPTION

*symdb* writes the database that *symq*(1) reads: a catalog, and an index file for
each build of a kernel, module, program or library. A stripped file and its debug
file become one object, in either order, and can then be deleted.

One *symdb* writes at a time; readers never wait. Messages and progress go to
standard error. Options may stand before or after other arguments.

# COMMANDS

*add* [*-j* _N_] [*--force*] [*--lean*] [*--exclude* _GLOB_]... [*--dry-run*] [*--release* _RELEASE_] [*--time-limit* _SECONDS_] [*--json*] _PATH_...
	Index ELF files, kernels' boot images, folders and packages (deb, ddeb, rpm, tar).
	A core, vmcore or log that is named stands for the files of this machine that it
	needs. Unchanged inputs are not read again, and one bad file does not stop the others.
	A named file that cannot be used is a failure, and so is a run that finds nothing
	but symlinks, which it follows only as arguments.

*list* [*--kernels* | *--failures*] [*--json*] [_GLOB_]
	Show the objects whose name, release or ID matches _GLOB_, with their packages,
	and the totals of several. Debug files whose runtime files have not been added
	come last, as _(unnamed)_.

*verify*
	Check every checksum, and the catalog against the index files.

*remove* [*--dry-run*] _OBJECT_...
	Remove an object, or a kernel with the modules that no other kernel has. An
	_OBJECT_ is an ID or its start, the path of an ELF file, or a name, package or
	release with an optional :_ARCH_ and =_VERSION_. One that can mean several
	objects is refused, unless it is one version of a package.

*prune* *--keep-days* _N_ [*--force*] [*--dry-run*]
	Remove the objects whose sources *add* last saw more than _N_ days ago, but
	not those of a folder that has lost all its inputs. _N_ has no default, because
	an index may be the only copy left.

*merge* [*--json*] _DIR_...
	Take in the objects of other databases, which may be in use.

*export* *--to* _DIR_ [*--json*] _OBJECT_...
	Copy objects, with the records of their sources, into a new or existing database. An
	_OBJECT_ stands for all that it fits. A kernel brings its modules, and a core,
	vmcore or log stands for all that it needs.

*rebuild* [*--json*]
	Make a new catalog from the index files, if it is lost or damaged, and new
	search files. It changes nothing if a file cannot be read just now.

*index* [*-j* _N_] [*--lean*] [*--time-limit* _SECONDS_] _FILE_ _OUTPUT_ [_INDEX_]
	Write the index of one file to _OUTPUT_, with no database. *symq* fills its
	cache this way, and *libsymq*(3) opens such a file. _INDEX_ is an earlier
	index of the same build, whose content is added. An existing _OUTPUT_
	must be an index, or empty.

# OPTIONS

*--db* _DIR_
	The database. See *ENVIRONMENT* for the default.

*-j* _N_, *--jobs* _N_
	Use _N_ cores. The default is all of them. The indexes are the same for any _N_.

*--force*
	Read unchanged inputs too, or prune the objects of an emptied folder too.

*--lean*
	Leave out types, variables and calls, for a smaller index that is made sooner.
	An index that has them keeps them, and a later plain *add* fills them in.

*--exclude* _GLOB_
	Leave out the files and folders that match. A glob with no slash is for the
	base name; one with a slash is for the whole path, or its end from any folder
	on. It can be repeated.

*--release* _RELEASE_
	The kernel release of a System.map or a kallsyms copy.

*--time-limit* _SECONDS_
	Give up on a file after this long. The default grows with its size. Time in
	which the run is stopped does not count.

*--kernels*, *--failures*
	List only kernels; or the files that could not be read, and why.

*--dry-run*
	Show what would be read or removed, and change nothing.

*--json*
	Print JSON.

*-h*, *--help*
	Show a summary of this page.

*--version*
	Show the version.

# JSON

*add*, *merge*, *export* and *rebuild* print one summary. *added*, *updated* and *unchanged*
count objects; *skipped* and *failed* count files.

*add --dry-run* prints the *paths* that it would read, their *bytes*, and how many
files are *unchanged*, *skipped* and *failed*.

*list* prints one line for each object:

*id*, *build_id*
	The *id* is the build ID, or a hash where *build_id* is null.

*name*, *names*
	Its name, and all the names that find it.

*kind*
	*kernel*, *module*, *binary* or *relocatable*.

*arch*, *release*, *package*, *version*, *versions*
	Its architecture and kernel release, and the package that it came in: of
	several, the name that sorts first, the latest version, and all versions.

*has_lines*, *names_only*, *note*
	Whether it has line information; whether it was made from a list of symbols;
	why lines or inline chains are missing.

*symbols*, *modules*
	How many symbols it has and, for a kernel, how many modules.

*index*, *index_bytes*
	The path and size of its index file.

*list --failures* prints the *path*, the *member* of a package, the *reason* and
the *time*.

# ENVIRONMENT

*SYMQ_DB*
	The database, if *--db* is not given.

*XDG_DATA_HOME*
	Without either, the database is _$XDG_DATA_HOME/symq_, by default
	_~/.local/share/symq_. Where that does not exist, *list*, *verify* and *export*
	read _/var/lib/symq_.

# FILES

/etc/default/symq
	With the Debian package: *SYMDB_PATHS* names what *symdb.timer* indexes into
	/var/lib/symq every night, and *SYMDB_OPTIONS* holds options for *add*.

# EXIT STATUS

*0*
	Done.

*1*
	Done, but some input failed, an object of a crash is missing, or *verify* found damage.

*2*
	*symdb* could not run.

# SEE ALSO

*symq*(1), *symdb-backfill*(1), *libsymq*(3)
