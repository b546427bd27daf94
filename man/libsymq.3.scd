libsymq(3)

# NAME

libsymq - look up symbols, source lines and inline chains in symq's indexes

# SYNOPSIS

```
#include <symq.h>

const char *symq_error(void);

struct symq_database *symq_database_open(const char *folder);
void symq_database_close(struct symq_database *database);
enum symq_status symq_database_find(struct symq_database *database,
    const char *object, const char *kernel, struct symq_index **index);

struct symq_index *symq_index_open(const char *path);
void symq_index_close(struct symq_index *index);
const char *symq_index_property(const struct symq_index *index,
    enum symq_property property);

enum symq_status symq_lookup(const struct symq_index *index,
    uint64_t address, struct symq_location *location);
enum symq_status symq_lookup_batch(const struct symq_index *index,
    const uint64_t *addresses, size_t count,
    struct symq_location *locations);
enum symq_status symq_lookup_section(const struct symq_index *index,
    const char *section, uint64_t offset,
    struct symq_location *location);
enum symq_status symq_lookup_name(const struct symq_index *index,
    const char *name, uint64_t offset,
    struct symq_location *locations, size_t capacity, size_t *count);
enum symq_status symq_next_frame(const struct symq_index *index,
    struct symq_location *location, struct symq_frame *frame);

struct symq_space *symq_space_create(struct symq_database *database);
void symq_space_destroy(struct symq_space *space);
enum symq_status symq_space_add_object(struct symq_space *space,
    uint64_t start, uint64_t end, uint64_t bias,
    const char *build_id, const char *path);
enum symq_status symq_space_add_mapping(struct symq_space *space,
    uint64_t start, uint64_t end, uint64_t file_offset,
    const char *build_id, const char *path);
enum symq_status symq_space_load_maps(struct symq_space *space,
    const char *path);
enum symq_status symq_space_load_kallsyms(struct symq_space *space,
    const char *path);
enum symq_status symq_space_lookup(const struct symq_space *space,
    uint64_t address, struct symq_object *object,
    struct symq_location *location);

enum symq_status symq_unwind_step(const struct symq_machine *machine,
    const struct symq_index *index, const struct symq_location *location,
    struct symq_registers *registers);

size_t symq_demangle(const char *name, char *buffer, size_t size);
```

Build with *pkg-config --cflags --libs symq*, and add *--static* for libsymq.a.

# DESCRIPTION

libsymq reads the database and the index files that *symdb*(1) writes. It never
prints, exits or writes a file. Any number of threads may use one handle at once.
Lookups take no lock and allocate nothing. After some thousands of them, one
checks all blocks that lookups read, and later ones are faster.

An index takes link addresses, as *nm*(1) shows them, and an address space takes
runtime addresses. Subtract 1 from a return address. A module has no link
addresses: look up names or sections, or use a space.

The strings in an answer live until their index is closed. They are as the indexed
file had them: mangled, in any encoding, and perhaps with control characters.

## Handles

*symq_database_open*()
	Opens the database in _folder_, or with NULL the one that *symq*(1) would use.
	The handle sees the objects that were there at the time.

*symq_database_find*()
	Opens the index of one object. _object_ is a build ID, a start of one, or a
	name. _kernel_ is NULL, or a release or vmlinux build ID; _object_ is then one
	of its modules, or NULL for its vmlinux. The index may outlive the database.

*symq_index_open*()
	Opens one index file, such as *symdb index* writes.

*symq_index_property*()
	Gives *SYMQ_ID*, *SYMQ_BUILD_ID*, *SYMQ_NAME*, *SYMQ_ARCH*, *SYMQ_RELEASE* or
	*SYMQ_NOTE* (why lines are missing), or NULL if the object has none.

*symq_database_close*(), *symq_index_close*()
	Free a handle, which may be NULL.

## Lookups

*symq_lookup*()
	Fills in _location_ for an address, and returns its *status*.

*symq_lookup_batch*()
	Does so for _count_ addresses, faster than one by one. Returns *SYMQ_ERROR* if
	any location has that status, and otherwise *SYMQ_FOUND*.

*symq_lookup_section*()
	Does so for an offset in the section of that name.

*symq_lookup_name*()
	Looks up _offset_ in each symbol with that raw name, which may end in
	@_VERSION_. Symbols that end before _offset_ are left out. Stores up to
	_capacity_ locations, and in _count_ how many there are.

*symq_next_frame*()
	Gives the location's next frame, innermost first, and returns *SYMQ_ABSENT*
	after the last. Copy the location to walk it twice.

## Address spaces

A space says which objects lay where in a process or a kernel. A call that fills it
searches the database and opens indexes, so it needs the space to itself. Lookups in
a filled space are as cheap and as safe as any other, also in a signal handler.

*symq_space_create*(), *symq_space_destroy*()
	Make an empty space, and free one, which may be NULL. The database must
	outlive the space.

*symq_space_add_object*()
	Adds a whole object from _start_ to before _end_, with its load _bias_, as
	*dl_iterate_phdr*(3) gives it. _build_id_, in hex, picks the build; if it is
	NULL, the last part of _path_ does. With *SYMQ_ABSENT* (no build fits) and
	*SYMQ_AMBIGUOUS* (several do) the range is still added.

*symq_space_add_mapping*()
	Does so for one executable mapping that starts at _file_offset_, as *perf*(1)
	records it. Without a build ID it must be all of the file's code, whose length
	is the only check.

*symq_space_load_maps*(), *symq_space_load_kallsyms*()
	Add all that /proc/_PID_/maps or /proc/kallsyms lists, or a copy of it. Files
	and modules need not be indexed, but the kernel must be.

*symq_space_lookup*()
	Fills in _location_ for a runtime address, and returns its *status*. _object_
	has the *index* to give to *symq_next_frame*(), and the *name* of what lies
	there even if it is not indexed. In its *flags*, *SYMQ_VERIFIED* says that a
	build ID or kallsyms shows this to be the build that ran, and
	*SYMQ_OTHER_BUILD* that only other builds are indexed.

## Unwinding

*symq_unwind_step*()
	Turns a frame's _registers_ into its caller's. _location_ is what a lookup in
	_index_ gave for the frame's *pc*, less 1 if *flags* has *SYMQ_PC_IS_RETURN*.
	Both may be NULL, since a signal trampoline is known by its code. Returns
	*SYMQ_FOUND*, or leaves the registers alone and returns *SYMQ_ABSENT* in the
	outermost frame, *SYMQ_GAP* where there is no rule, or *SYMQ_ERROR*. A damaged
	stack can lead in a circle, so count the steps. A register that the callee need
	not save becomes unknown.

A *struct symq_registers* has the *pc*, the *values* by DWARF number up to 31, and a
bit in *known* for each. Value 32 is ppc64's link register, or aarch64's vector
length in units of 8 bytes. For the innermost frame, *flags* is 0.

A *struct symq_machine* has the *arch*, as *SYMQ_ARCH* gives it, and a function *read*
with its *context*. That fills a buffer from a runtime address and returns 0, or
returns anything else. *signature_mask* has the bits of a return address that
pointer authentication uses.

## Names

*symq_demangle*()
	Writes the plain form of a C++ or Rust name as *snprintf*(3) would, and returns
	its whole length. Returns 0 for a name that is not mangled, or whose plain form
	is over *SYMQ_MAX_DEMANGLED_LENGTH*. A crafted name can keep the demangler busy
	without end, so limit the time of a process that demangles hostile names.

## Results

A *struct symq_location* has the *status*, the *address*, the *section* and
*section_offset*, and the *symbol* with its *size* and the *offset* in it. In
*flags*, *SYMQ_SIZE_GUESSED* marks a symbol that has no size and runs to the next
one, and *SYMQ_NO_ADDRESS* a place in a module or a per-CPU section.

A *struct symq_frame* has the *function*, *file*, *line* and *column*, the
*declared_line* where the function begins, and *inlined*, which is 1 for all frames
but the last. What is unknown is NULL or 0.

# RETURN VALUE

Functions that return a handle return NULL on an error. The others return:

*SYMQ_FOUND*
	There is one answer.

*SYMQ_ABSENT*
	Nothing has that address or name.

*SYMQ_GAP*
	The address is in a section but in no symbol, and *symbol* is NULL.

*SYMQ_AMBIGUOUS*
	Several objects, symbols or overlapping sections fit.

*SYMQ_ERROR*
	*symq_error*() gives the file and the cause, for the calling thread and until
	its next call. Damage is found when the damaged part is first read, so any
	lookup can fail.

# SEE ALSO

*symq*(1), *symdb*(1)
