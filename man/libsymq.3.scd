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
```

Build with *pkg-config --cflags --libs symq*, and add *--static* for libsymq.a.

# DESCRIPTION

libsymq reads the database and the index files that *symdb*(1) writes. It never
prints, exits or writes a file. Any number of threads may use one handle at once.
Lookups take no lock and allocate nothing.

An address is a link address, as *nm*(1) shows it. Subtract a load bias or KASLR
slide first, and 1 from a return address. A module has no link addresses: look up
names or sections.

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
