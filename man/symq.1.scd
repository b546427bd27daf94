symq(1)

# NAME

symq - turn addresses, logs, cores and vmcores into symbols and source lines

# SYNOPSIS

*symq* [_OPTION_]... [_QUERY_]...++
*symq* *--decode* [_OPTION_]... [_FILE_]++
*symq* *--report* [*--all*] [_OPTION_]... [_FILE_]...++
*symq* *--group* [_OPTION_]... [_FILE_]...++
*symq* *--search* _GLOB_ [_OPTION_]...

# DESCRIPTION

*symq* gives the symbol, file, line and inline chain of an address, from the
database that *symdb*(1) builds. Without a _QUERY_ it reads one a line from
standard input, and writes its answers out before it waits for more. It then
sees what *symdb* adds and removes meanwhile, unless it was given a dump, or a copy
of a /proc file through a pipe.

Results go to standard output and messages to standard error. Options may stand
before or after queries.

# QUERIES

_ADDRESS_
	Hexadecimal, with or without *0x*. It is a link address, as *nm*(1) shows
	it, unless an option says otherwise.

_NAME_, _NAME+OFFSET_
	A place in every symbol of that name. _NAME_@_VERSION_ picks one version.
	_OFFSET_ is hexadecimal too; where it could be decimal, a note gives that
	reading.

	A name that no symbol has exactly is tried as a demangled name, with or
	without its parameters (*shop::price*); then as the origin of clones (*f* for
	*f.constprop.0* and *f.cold*); then as an inlined function, whose every copy
	answers at its first byte. A line that *--search* printed is a query too.

_NAME+OFFSET/SIZE_
	The same, as a kernel prints it. A symbol of another size is a mismatch.

_.SECTION+OFFSET_
	A place in a section. A module has no link addresses, so it is asked by
	name or by section.

_FILE_:_LINE_
	Every run of code that has the line among its frames, at the run's first
	byte and with its length. _FILE_ is whole trailing components of the path.
	For a line without code, a note names the next that has some.

_FRAME_
	One frame of a kernel's log, as it is pasted: *RIP: 0010:f+0x8/0x40*, or
	*? f+0x8/0x40* after a timestamp. The line says whether it is a return
	address, as for *--decode*. [<_ADDRESS_>] alone is that _ADDRESS_.

A query may end in a blank and [_MODULE_]. A word that is both a number and a
symbol in scope, such as *add*, is the symbol. *0xadd* is always the address,
and *add+0* always the symbol.

# OPTIONS

## Where to look

Without *-e* or *-k*, every object that has the address or name answers, kernels
first. Text output shows the first 20, but all runs of a line and all inlined copies.

*-e* _OBJECT_
	A file, a build ID or a unique start of one, or a name such as *libc.so.6*
	or *xfs*. _NAME_=_VERSION_ picks a build by its package's version. A file
	that is not in the database is indexed into the cache. It may be repeated.
	For a log or a dump it pins that name, and other files still answer from
	the database.

*-k* _KERNEL_
	A release, a package's version, _RELEASE_=_VERSION_ or a vmlinux build ID:
	that vmlinux and its modules. With *-e*, that kernel's module.

*--db* _DIR_
	The database. See *ENVIRONMENT* for the default.

## What a number is

*--slide* _HEX_
	A runtime address, _HEX_ above the link address. This is a KASLR slide or a
	load bias, and may be negative.

*--kallsyms* _FILE_
	A runtime address in the kernel or a module, placed by a copy of
	/proc/kallsyms from the same boot.

*--modules* _FILE_
	A runtime address in a module, placed by a copy of /proc/modules. It can be
	combined with *--kallsyms* or *--slide*.

*--maps* _FILE_
	A runtime address in a process, placed by a copy of /proc/_PID_/maps.

*--core* _FILE_
	A runtime address in this core or vmcore, placed by the dump itself. Names and
	lines are sought in the builds that ran.

*--file-offset*
	An offset in the file. It needs the runtime file to be indexed, as a debug
	file's offsets differ.

*--return*
	A return address. The symbol and frames are those of the byte before it; the
	address and offset are shown as given.

*--explain*
	Unknown: list every reading of the number that falls in an object.

*--decimal*
	An _OFFSET_ or _SIZE_ without *0x* is decimal, as gdb, crash and bpftrace
	print it. An _ADDRESS_ stays hexadecimal.

## Output

*--json*
	One line for each query, in order. See *JSON*.

*--no-demangle*
	Show C++ and Rust names raw in text output.

*--source* _DIR_
	Show the lines around each innermost frame, from the source tree _DIR_.

## Other jobs

*--decode*
	Copy the log in _FILE_, or on standard input, and add the frames of each
	location in it. It takes no *--file-offset*, *--explain* or *--return*.
	For a vmcore, the log is the kernel's own, from the dump, and no database is
	needed to print it.

*--report*
	Describe each crash in logs, cores and vmcores: what happened, the builds
	and their evidence, the faulting instruction, and the stacks. A directory
	means the files in and below it, and no _FILE_ means standard input. Each
	may be compressed with gzip, xz, zstd, lz4 or bzip2.

*--all*
	With *--report*, give every task of a vmcore, and not only those that were
	running.

*--group*
	Count the same crashes by signature, commonest first.

*--search* _GLOB_
	List the symbols in scope whose whole raw or demangled name matches.

*--shim-dir*
	Print the folder that holds the drop-ins.

*-h*, *--help*
	Show a summary of this page.

*--version*
	Show the version.

# JSON

Addresses are strings in hexadecimal, because JSON readers round large numbers.
Bytes that are not UTF-8 become U+FFFD. Later versions may add fields.

## A line

*query*
	The query as it was given.

*answers*
	A list: empty where nothing in scope has the address or name, and longer
	than one where several places do.

*note*
	Advice, such as another reading of the number that would have an answer.

*error*
	Why the query could not be parsed, or which index is damaged. There are then
	no answers, and the next query is still served.

*log_line*, *role*, *reliable*
	With *--decode*, which prints a line for each location: its line in the log,
	from 1; *pc* or *return*; and false for a frame that the log marks as a guess.

## An answer

*status*
	*found*; *gap*, inside a section but in no symbol; or *mismatch*, where the
	name exists but the size, offset or build ID contradicts this build.

*object*
	*id*, *name*, *build_id*, *arch* and *release*. The *id* is the build ID, or
	a hash where *build_id* is null. Only kernels and modules have a *release*.

*evidence*, *confidence*
	For a location in a log or a dump, what ties this build to it, out of
	*build-id*, *version*, *sizes*, *names*, *calls* and *code*. A build ID makes
	the build *verified*, other evidence *consistent*, and none *unverified*.
	In user space, one contradiction makes all of a file's frames in that crash a
	*mismatch*.

*reading*
	How the number was read: *link*, *runtime*, *file-offset*, or
	*file-offset-twice* for an address that was converted to an offset twice.

*address*
	The link address. It is null in a module and in a per-CPU section.

*section*, *section_offset*
	The section, and the place in it.

*length*
	For _FILE_:_LINE_: the number of bytes in the run.

*symbol*
	Null in a gap. Otherwise the raw *name*, the *offset* from its start, its
	*size*, its *aliases*, *size_guessed* if it has no size and runs to the next
	symbol, and its *source*: *symtab*, *minidebuginfo*, *dynsym*, *plt*,
	*kallsyms*, *dwarf* or *gopclntab*. If the linker folded different functions
	into this code, *shared_with* names the others.

*after*
	In a gap: the *name* of the symbol before it, and the *distance* from that
	symbol's end. It is null at the start of a section.

*owner*
	In a gap whose code is known to belong to a function: that function's *name*.

*region*
	In a gap that a mapping symbol marks: the mark's *address* and
	*section_offset*, and its *kind*, *code* or *data*.

*kallsyms*
	In a kernel or module: the place as the kernel's %pS prints it.

*frames*
	Innermost first, each with a raw *function*, the *file* as DWARF gives it, a
	*line* and a *column*. What is unknown is null or 0.

*note*
	Why *frames* is empty, lacks its inline chain, or may be another function's.

*excerpt*
	With *--source*: the *file* that was read, its *lines*, and the number of the
	*first_line*.

*demangled*
	Stands beside each *name* and *function* that has such a form.

## A report

*--report* prints a line for each crash.

*file*, *kind*, *log_line*
	Where it is from; *log*, *core* or *vmcore*; and in a log, its first line.

*title*, *signature*
	What happened, and the functions that tell this bug from others. A snapshot, in
	which nothing has crashed, has a null *signature*.

*builds*
	Each object that a frame is in: an answer's *object* fields, with the package
	the latest *version*, all *versions*, *evidence* and *confidence*.
	The *id* is null if that build is not indexed.

*code*
	Where the crash has the faulting code: *instructions*, each with its *bytes*,
	its *assembly* and whether it *faulted*; the *registers* that that one uses;
	and a *note* if the code could not be disassembled.

*notes*
	What is missing from the crash as a whole.

*stacks*
	The crashed one first. Each has the *id* and *name* of its thread or task, its
	*cpu*, whether it *crashed*, and whether it is *complete*, or else a *note*.
	Its *locations* are lines as with *--decode*, innermost first, one for each
	physical frame. In a dump, their *query* is the runtime address.

## A group

*--group* prints a line for each *signature*, with the *count* of its crashes,
the first one's *title*, their *files*, and the *builds* in their crashed stacks,
each with a *count*. A *note* says if the signature may stand for several bugs.

# DROP-INS

The folder that *--shim-dir* prints holds an *addr2line* and an
*llvm-symbolizer* that answer from symq's indexes:

```
PATH=$(symq --shim-dir):$PATH perf report --sort srcline
ASAN_SYMBOLIZER_PATH=$(symq --shim-dir)/llvm-symbolizer ./program
```

Each lists its options under *--help*, and refuses any other with exit status 1.
They print no discriminators, give padding no name, and do not know the source
file of a symbol without lines. Where binutils 2.40 is wrong, *addr2line* does
not follow it: in some paths and in clang's inlined calls under
DWARF 5, and in the name of an inlined C++ function without a linkage name.
*llvm-symbolizer* knows no local variables. The page drop-ins.md of symq's
documentation lists every difference.

# ENVIRONMENT

*SYMQ_DB*
	The database, if *--db* is not given.

*XDG_DATA_HOME*
	Without either, the database is _$XDG_DATA_HOME/symq_, by default
	_~/.local/share/symq_. Where that does not exist, it is _/var/lib/symq_.

*XDG_CACHE_HOME*
	The cache of files that are not in the database is _$XDG_CACHE_HOME/symq_, by
	default _~/.cache/symq_. It can be deleted at any time.

*SYMQ_CACHE_MB*
	The size of that cache in MiB. The default is 1024.

*TMPDIR*
	Where a dump that is compressed or piped is copied.
	The default is _/var/tmp_.

*NO_COLOR*, *TERM*
	Text on a terminal is coloured, unless *NO_COLOR* has a value or *TERM* is
	*dumb*.

# EXIT STATUS

*0*
	Every query or location has an answer that is *found*, and every stack of a
	report or a group is complete.

*1*
	One has no such answer, a stack is not complete, a crash has *notes*, or a line
	of a log looks like a frame but was not read.

*2*
	*symq* could not run, as with a wrong option or no database, or it met a
	damaged index or a file that it could not read.

# EXAMPLES

```
symq ffffffff818990f6
symq -k 6.1.0-50-cloud-amd64 'xfs_trans_commit+0x8 [xfs]'
symq -e ./program --json main+0x10
symq -e libc.so.6 --search 'qsort*'
dmesg | symq --decode
symq --report /var/crash/vmcore
symq --group /var/crash
```

# SEE ALSO

*symdb*(1), *libsymq*(3), *addr2line*(1), *nm*(1)
