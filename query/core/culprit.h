/* Which thread of a core crashed, and of what. The signal that ended the process may only have followed from that. */
#pragma once

#include "query/core/notes.h"
#include "query/crash/crash.h"
#include "query/space/space.h"

struct culprit {
	size_t thread;
	size_t frame;               /* the one that the signal stopped */
	struct fatal_signal signal; /* its number is 0 if a handler caught one that the core does not name */
	bool was_caught;            /* by a handler, before another signal ended the process */
	bool has_faulted;           /* the frame's instruction raised the signal */
	bool was_killed;            /* the thread neither faulted nor sent the signal */
};

/* The crash has a stack for each of the process's threads, in their order. */
struct culprit find_culprit(const struct core_file *file, const struct process *process, struct symq_space *space,
			    const struct crash *crash);

/* The symbol that a frame of a dump is in; NULL if it has none. */
const char *frame_symbol(struct symq_space *space, const struct location *frame);
