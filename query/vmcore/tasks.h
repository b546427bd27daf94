/* A kernel's tasks, each known by the address of its task_struct. */
#pragma once

#include "query/crash/crash.h"
#include "query/vmcore/kernel.h"

/*
 * Gives every thread but the idle ones, sorted. Fails if a list is broken, and has then given those that it reached,
 * and with `searches` those that other ways lead to.
 */
bool list_tasks(const struct kernel *kernel, bool searches, address_list *tasks);

/* With the task's ID, name and state, as far as they can be read, and no frames. `task` may be 0. */
struct stack stack_of_task(const struct kernel *kernel, uint64_t task);
/* The kernel's letter; 0 if it is unknown. */
char read_task_state(const struct kernel *kernel, uint64_t task);
/* Nanoseconds since it last ran, if it is `now` by the scheduler's clock; 0 if unknown. */
uint64_t time_since_run(const struct kernel *kernel, uint64_t task, uint64_t now);
