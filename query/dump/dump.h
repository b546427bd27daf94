/* What a core and a vmcore both offer. Errors do not name the file. */
#pragma once

#include "common/text.h"
#include "query/crash/crash.h"
#include "query/lib/machine.h"
#include "query/resolve/resolve.h"

struct image;
struct status_note;
struct symq_space;

/* The first member of each format's own structure. */
struct dump {
	const struct dump_format *format;
	const struct machine *memory;
	struct symq_space *space;               /* where each object lay; the dump owns it */
	string_list notes;                      /* what it was found to lack when it was opened, and what to index */
	uint64_t program_address;               /* in a core: one that is in the program */
	const struct status_note *first_thread; /* of a core: the one that got the signal */
};

struct dump_format {
	/* Places the dump's objects. The descriptor stays open, and the caller's, until close(). NULL on an error. */
	struct dump *(*open)(int descriptor, struct resolver *resolver);
	/* Fills an empty crash with locations of kind DUMP_ADDRESS. What is missing is a note, not an error. */
	bool (*read_crash)(struct dump *dump, bool all_tasks, struct crash *crash);
	/* Appends the kernel's log as dmesg prints it, and after an error as much as it could. NULL for a core. */
	bool (*read_log)(struct dump *dump, text *log);
	void (*close)(struct dump *dump);
	/* Moves a per-CPU address to one CPU's copy. A module's is an offset in its section. NULL for a core. */
	bool (*per_cpu)(struct dump *dump, const struct image *module, uint64_t cpu, uint64_t *address);
};

static inline void dump_close(struct dump **dump)
{
	if (*dump)
		(*dump)->format->close(*dump);
}
#define auto_dump CLEANUP(dump_close)
