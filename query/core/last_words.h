/* What a process's runtime has left in memory about why it ended the process. */
#pragma once

#include "query/core/notes.h"
#include "query/crash/crash.h"
#include "query/space/space.h"

/*
 * The text of a failed assertion or heap check, or the type of an uncaught exception; NULL if there is neither. To be
 * freed. `stack` is that of `thread`, which has aborted.
 */
char *read_last_words(const struct core_file *file, struct symq_space *space, const struct status_note *thread,
		      const struct stack *stack);
