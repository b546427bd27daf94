/*
 * libsymq: addresses and names to symbols, source lines and inline chains, from the index files that
 * symdb writes. Build with `pkg-config --cflags --libs symq`.
 *
 * Before you start:
 *
 * - Every string that the library returns points into an index's mapping and lives until that index is
 *   closed. Strings are as the indexed file had them: mangled, in any encoding, and perhaps with control
 *   characters.
 * - An index takes link addresses, as `nm` shows them, and an address space takes runtime addresses.
 *   Subtract 1 from a return address. Modules have no link addresses: use names, sections or a space.
 * - Any number of threads may use one index or one database at once. Lookups take no lock and allocate
 *   nothing.
 * - Damage is found when the damaged part is first read, so any lookup can return SYMQ_ERROR.
 * - The library never prints, exits, handles a signal or writes a file.
 */
#ifndef SYMQ_H
#define SYMQ_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct symq_database;
struct symq_index;
struct symq_space;

enum symq_status {
	SYMQ_ERROR = -1, /* symq_error() says what went wrong */
	SYMQ_FOUND = 0,
	SYMQ_ABSENT = 1,   /* nothing has that address or name */
	SYMQ_GAP = 2,      /* inside a section, but in no symbol */
	SYMQ_AMBIGUOUS = 3 /* several fit, and none was picked */
};

/* The calling thread's latest error, with the file and the cause. Valid until its next call into the library. */
const char *symq_error(void);

/*
 * Opens the database in `folder`, or with NULL the one that the symq command would use. The handle sees
 * the objects that were there at the time. Returns NULL on an error.
 */
struct symq_database *symq_database_open(const char *folder);
void symq_database_close(struct symq_database *database);

/*
 * Opens the index of one object. `object` is a build ID, a prefix of one, or a name such as "libc.so.6".
 * `kernel` is NULL, or a release or vmlinux build ID: `object` is then one of its modules, or NULL for its
 * vmlinux. Returns SYMQ_FOUND, or SYMQ_ABSENT, SYMQ_AMBIGUOUS or SYMQ_ERROR with a message.
 * The index may outlive the database.
 */
enum symq_status symq_database_find(struct symq_database *database, const char *object, const char *kernel,
				    struct symq_index **index);

/* Opens one index file. Returns NULL on an error. */
struct symq_index *symq_index_open(const char *path);
void symq_index_close(struct symq_index *index);

enum symq_property {
	SYMQ_ID,       /* the build ID in hex, else a hash */
	SYMQ_BUILD_ID, /* in hex */
	SYMQ_NAME,
	SYMQ_ARCH,
	SYMQ_RELEASE, /* of a kernel or module */
	SYMQ_NOTE     /* why lines are missing, wholly or in part */
};

/* NULL if the object has no such property. */
const char *symq_index_property(const struct symq_index *index, enum symq_property property);

/* In symq_location.flags */
#define SYMQ_SIZE_GUESSED 1U /* the symbol has no size of its own, and runs to the next one */
#define SYMQ_NO_ADDRESS 2U   /* in a module or per-CPU section: only the section offset has a meaning */

/* The answer to a lookup. With SYMQ_ABSENT and SYMQ_AMBIGUOUS only `status` is set. */
struct symq_location {
	enum symq_status status;
	uint32_t flags;
	uint64_t address;
	const char *section;
	uint64_t section_offset;
	const char *symbol; /* NULL in a gap */
	uint64_t offset;    /* from the symbol's start */
	uint64_t size;      /* of the symbol */
	uint32_t internal[12];
};

/* Returns `location->status`. An address that overlapping sections share is SYMQ_AMBIGUOUS. */
enum symq_status symq_lookup(const struct symq_index *index, uint64_t address, struct symq_location *location);

/*
 * Looks `count` addresses up, faster than one by one. Returns SYMQ_ERROR if any location has that status,
 * else SYMQ_FOUND.
 */
enum symq_status symq_lookup_batch(const struct symq_index *index, const uint64_t *addresses, size_t count,
				   struct symq_location *locations);

/* Looks up an offset in the section of that name. Returns `location->status`. */
enum symq_status symq_lookup_section(const struct symq_index *index, const char *section, uint64_t offset,
				     struct symq_location *location);

/*
 * Looks up `name` + `offset`, where `name` is raw and may end in "@VERSION". Symbols of that name that end
 * before `offset` are left out. Stores up to `capacity` locations, and in `*count` how many there are.
 * Returns SYMQ_FOUND for one, SYMQ_AMBIGUOUS for several, SYMQ_ABSENT or SYMQ_ERROR.
 */
enum symq_status symq_lookup_name(const struct symq_index *index, const char *name, uint64_t offset,
				  struct symq_location *locations, size_t capacity, size_t *count);

struct symq_frame {
	const char *function;   /* NULL if unknown */
	const char *file;       /* NULL if unknown */
	uint32_t line, column;  /* 0 if unknown */
	uint32_t declared_line; /* where the function begins */
	uint32_t inlined;       /* 1 if it was inlined into the next frame */
};

/*
 * Gives the location's next frame, innermost first, and moves on; copy the location to walk it twice.
 * Returns SYMQ_FOUND, SYMQ_ABSENT after the last frame, or SYMQ_ERROR.
 */
enum symq_status symq_next_frame(const struct symq_index *index, struct symq_location *location,
				 struct symq_frame *frame);

/*
 * An address space says which objects lay where in a process or a kernel. The calls that fill it search the
 * database and open indexes, and need the space to themselves. The database must outlive it.
 * Returns NULL on an error.
 */
struct symq_space *symq_space_create(struct symq_database *database);
void symq_space_destroy(struct symq_space *space);

/*
 * Each adds the runtime addresses from `start` to before `end`. `build_id`, in hex, picks the build; if it is
 * NULL, the last part of `path` does. Each returns SYMQ_FOUND, SYMQ_AMBIGUOUS if several builds fit,
 * SYMQ_ABSENT with a message if none does, or SYMQ_ERROR. Except after an error, the range is added.
 *
 * The first takes a whole object and its load bias, as dl_iterate_phdr() gives them. The second takes one
 * executable mapping, as perf records it.
 */
enum symq_status symq_space_add_object(struct symq_space *space, uint64_t start, uint64_t end, uint64_t bias,
				       const char *build_id, const char *path);
enum symq_status symq_space_add_mapping(struct symq_space *space, uint64_t start, uint64_t end, uint64_t file_offset,
					const char *build_id, const char *path);

/*
 * Each adds all that a file lists: /proc/PID/maps or /proc/kallsyms, or a copy. Returns SYMQ_FOUND or
 * SYMQ_ERROR. Files and modules need not be indexed, but a kernel must be.
 */
enum symq_status symq_space_load_maps(struct symq_space *space, const char *path);
enum symq_status symq_space_load_kallsyms(struct symq_space *space, const char *path);

/* In symq_object.flags */
#define SYMQ_VERIFIED 1U    /* a build ID or kallsyms shows that this is the build that ran */
#define SYMQ_OTHER_BUILD 2U /* only other builds are indexed, so there is no answer */

/* What lies at a runtime address. Its pointers live as long as the space. */
struct symq_object {
	const struct symq_index *index; /* for symq_next_frame(); NULL without a location */
	const char *name;               /* the path, module or release as it was added; NULL if nothing was */
	uint32_t flags;
};

/* Returns `location->status`. An address that several builds could answer is SYMQ_AMBIGUOUS. */
enum symq_status symq_space_lookup(const struct symq_space *space, uint64_t address, struct symq_object *object,
				   struct symq_location *location);

#define SYMQ_REGISTER_COUNT 33
/* In symq_registers.flags. Without it, the frame was stopped at `pc`, as the innermost one is. */
#define SYMQ_PC_IS_RETURN 1U

struct symq_registers {
	uint64_t pc;
	/* By DWARF number, up to 31. The last is ppc64's link register, or aarch64's vector length. */
	uint64_t values[SYMQ_REGISTER_COUNT];
	uint64_t known; /* a bit for each of `values` */
	uint32_t flags;
};

/* Fills the whole buffer from a runtime address and returns 0, or returns anything else. */
typedef int (*symq_read_memory)(void *context, uint64_t address, void *buffer, size_t size);

/* The process or kernel whose stack is unwound. It need not be of this machine's architecture. */
struct symq_machine {
	const char *arch; /* as SYMQ_ARCH gives it */
	symq_read_memory read;
	void *context;
	uint64_t signature_mask; /* the bits of a return address that pointer authentication uses, or 0 */
};

/*
 * Turns a frame's registers into its caller's. `location` is what a lookup in `index` gave for `pc`, less 1 with
 * SYMQ_PC_IS_RETURN. Both may be NULL, since a signal trampoline is known by its code. Returns SYMQ_FOUND, or leaves
 * the registers alone and returns SYMQ_ABSENT in the outermost frame, SYMQ_GAP with a message where there is no
 * rule, or SYMQ_ERROR, as when memory cannot be read. A register that the callee need not save becomes
 * unknown. A damaged stack can lead in a circle: count the steps.
 */
enum symq_status symq_unwind_step(const struct symq_machine *machine, const struct symq_index *index,
				  const struct symq_location *location, struct symq_registers *registers);

#define SYMQ_MAX_DEMANGLED_LENGTH 65536

/*
 * Writes the plain form of a C++ or Rust name as snprintf() would, and returns its whole length. Returns 0
 * for a name that is not mangled, or whose plain form is over the limit. A name that was crafted for it can
 * keep the demangler busy without end.
 */
size_t symq_demangle(const char *name, char *buffer, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
