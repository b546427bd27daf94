/* What the signals that a process got say of its crash. */
#pragma once

#include "query/core/culprit.h"

/* For a fault whose signal and address are known, and no more. */
#define UNKNOWN_FAULT_CODE 0x7f

/* False for a core that was taken of a process that ran on. */
bool has_crashed(const struct process *process);
/* Whether an instruction can raise that signal. */
bool is_fault_number(int number);
/* Whether its details say that one has. */
bool is_fault(const struct fatal_signal *signal);
/* The same for a read, a write or a jump, whose address it has. */
bool is_memory_fault(const struct fatal_signal *signal);
/* False if the core does not say where the fault was. */
bool faulted_far_from_stack(const struct fatal_signal *signal, uint64_t stack_pointer);
/* The signal, its cause and the faulting address, as far as the core has them. To be freed. */
char *core_title(const struct process *process, const struct culprit *culprit);
