/* What the signal that ended a process says of its crash. */
#pragma once

#include "query/core/notes.h"

/* False for a core that was taken of a process that ran on. */
bool has_crashed(const struct process *process);
/* The signal, its cause and the faulting address, as far as the core has them. To be freed. */
char *core_title(const struct process *process);
/* False if the core does not say where the fault was. */
bool faulted_far_from_stack(const struct process *process, uint64_t stack_pointer);
