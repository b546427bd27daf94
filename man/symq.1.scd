symq(1)

# NAME

symq - turn addresses, logs, cores and vmcores into symbols and source lines

# SYNOPSIS

*symq* [_OPTION_]... [_QUERY_]...++
*symq* *--decode* [_OPTION_]... [_FILE_]++
*symq* *--report* [*--all*] [*--full*] [_OPTION_]... [_FILE_]...++
*symq* *--group* [_OPTION_]... [_FILE_]...++
*symq* *--type* [_OPTION_]... _NAME_[+_OFFSET_]...++
*symq* *--core* _FILE_ *--print* [_OPTION_]... _EXPRESSION_...++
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

	A name that no symbol has exactly is tried as a demangled name
	(*shop::price*), as the origin of clones (*f* for *f.cold*), and then as an
	inlined function.

_NAME+OFFSET/SIZE_
	The same, as a kernel prints it. A symbol of another size is a mismatch.

_.SECTION+OFFSET_
	A place in a section. A module has no link addresses, so it is asked by
	name or by section.

_FILE_:_LINE_
	Every run of code that the line became. _FILE_ is whole trailing components of
	the path.

_FRAME_
	One frame of a kernel's log, as it is pasted: *RIP: 0010:f+0x8/0x40*. The line
	says whether it is a return address.

A query may end in a blank and [_MODULE_]. A word such as *add* is a symbol if one
is in scope; *0xadd* is always the address, and *add+0* the symbol.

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
	Copy a log, or a vmcore's, and add the frames of each location in it.

*--report*
	Describe each crash in logs, cores and vmcores: what happened and why, the
	builds, the stacks, and the crashed stack's arguments. A directory means the
	files in and below it, and no _FILE_ means standard input. Each may be
	compressed.

*--all*
	With *--report*, give every task of a vmcore.

*--full*
	With *--report*, give locals, registers, strings and the contents of
	structures, in every stack that is shown. These may be secret.

*--group*
	Count the same crashes by signature, commonest first.

*--type*
	Show each type's layout, or its member at _OFFSET_: *'struct inode'*,
	*inode+0x48*, *shop::Item*.

*--print*
	Read globals and memory of the dump that *--core* names. An _EXPRESSION_ has C's
	members, subscripts, casts, \*, & and *sizeof*, and *per_cpu*(_NAME_, _CPU_).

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
	from 1; *pc* or *return*; and false for a frame that is a guess.

*logged*, *left_out*
	The log's own *function*, *file* and *line* for each of its frames; and how
	many of a JVM's frames were left out just inside it.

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

*member*, *type*, *member_offset*
	In data: the member, as *init_task.comm[4]*, its type, and the place in it.
	*padding* is true between members. A union's others are in *other_members*.

*excerpt*
	With *--source*: the *file* that was read, its *lines*, and the number of the
	*first_line*. A *note* says why a file does not fit.

*demangled*
	Stands beside each *name* and *function* that has such a form.

## A report

*--report* prints a line for each crash.

*file*, *kind*, *log_line*
	Where it is from; *log*, *core* or *vmcore*; and in a log, its first line.

*title*, *message*, *cause*, *taint*, *command*
	What happened; the crash's own words; a sentence that names the member and the
	pointer that was bad; a kernel's taint; and a core's command line.

*report_kind*
	*oops*, *panic*, *warning*, *hung_task*, *rcu_stall*, *soft_lockup*,
	*hard_lockup*, *workqueue_lockup*, *out_of_memory*, *locking*, *corruption*,
	*hardware*, *sanitizer*, *signal*, *killed*, *assertion*, *language_panic*,
	*task_dump*, or *trace* for a stack that nothing explains.

*signature*
	The functions that tell this bug from others; null if nothing has crashed.

*deadlock*, *other_deadlocks*
	The IDs in a cycle of waits, each waiting for the next; and further cycles.

*uptime_seconds*, *memory*
	Of a vmcore. Memory is in bytes: *total*, *used*, and of those *files* and
	*slabs*.

*largest_processes*, *largest_slab_caches*
	After an OOM, five of each, with *name* and *bytes*. A process has its *id*.

*builds*
	Each object that a frame is in: an answer's *object* fields, the package's
	latest *version*, all *versions*, *evidence*, *confidence*, and a *note* if it
	should be added again. The *id* is null if that build is not indexed.
	*local_file* is the file of this machine that was used for it.

*missing*
	The objects that a core needs: each has a *path*, *build_id*, *package* and
	*version*.

*code*
	Where the crash has the faulting code: *instructions*, each with its *bytes*,
	its *assembly*, the function or member that is its *operand*, and whether it
	*faulted*; the *registers* that that one uses; and a *note* if the code could
	not be disassembled.

*notes*
	What is missing from the crash as a whole.

*stacks*
	The crashed one first.

## A stack

*id*, *name*, *cpu*, *crashed*, *complete*
	Its thread or task. An incomplete stack has a *note*.

*state*, *blocked_seconds*
	A task's letter in *ps*(1), and the time since it last ran.

*waits_for*
	The address of the *lock*, its *kind*, its *name* and its *owner*'s ID. An
	rwsem that is *held_by_readers* has no owner.

*locations*
	Lines as with *--decode*, innermost first, one for each physical frame. In a
	dump, their *query* is the runtime address. With *--full* they have *registers*.

*tail_calls*
	In a location: the frames between it and the next outer one. Each also has its
	*object*'s name, and whether it is *inlined*.

*variables*
	In a frame: each has a *name*, a *type*, a *value*, and whether it is an
	*argument*. A frame whose values cannot be told lacks the field.

## A value

A scalar's *value* is a string: an integer, character or boolean in decimal, a pointer as
*0x0*, an enumerator by name. A structure is an object, an array a list, and an
array of characters a string. What is unknown or hidden is null, with a *note*
beside it. A pointer may have the *symbol* or the *string* that it points to.

A line of *--print* has the *query*, *type* and *value*, or else an *error* and its
*column*.

## A type

A line of *--type* has the *query*, and *answers* with one for each definition.

*object*, *name*, *size*
	A typedef also has the *type* that it stands for.

*members*
	Each has a *name*, *type*, *offset* and *size*. A bit field has *bit_offset* and
	*bit_size*, as in *pahole*(1), and an inherited member its *base*. An anonymous
	member's members stand in its place.

*bases*, *enumerators*
	Base classes, in the form of members; and each enumerator's *name* and *value*.

*member*, *member_type*
	With an _OFFSET_: as for an answer in data.

## A group

*--group* prints a line for each *signature*, with the *count* of its crashes,
the first one's *title*, their *files*, and the *builds* in their crashed stacks,
each with a *count*. A *note* says if the signature may stand for several bugs.

# DROP-INS

The folder that *--shim-dir* prints holds an *addr2line* and an *llvm-symbolizer*
that answer from symq's indexes. Each lists its options under *--help*. The page
drop-ins.md of symq's documentation lists how they differ from the originals.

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

*SYMQ_FUNCTIONS*, *XDG_CONFIG_HOME*
	The file of your own names for signatures, by default
	_$XDG_CONFIG_HOME/symq/functions_ or _~/.config/symq/functions_. Each line is
	*reporter*, *handler*, *helper*, *library* or *own*, and a name.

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
	One has no such answer, a stack is not complete, a crash has *notes*, or a log
	has a frame or a crash that was not read.

*2*
	*symq* could not run, as with a wrong option or a query without a database, or it met a
	damaged index or a file that it could not read.

# EXAMPLES

```
symq -k 6.1.0-50-cloud-amd64 'xfs_trans_commit+0x8 [xfs]'
dmesg | symq --decode
symq --report /var/crash/vmcore
symq --core vmcore --print init_task.comm
PATH=$(symq --shim-dir):$PATH perf report --sort srcline
```

# SEE ALSO

*symdb*(1), *libsymq*(3), *addr2line*(1), *nm*(1)
