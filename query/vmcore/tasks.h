/* A kernel's tasks, each known by the address of its task_struct. */
#pragma once

#include "query/crash/crash.h"
#include "query/vmcore/kernel.h"

/* A hung machine is often made to panic, by sysrq or an NMI. A healthy one has no task blocked this long. */
#define LONG_BLOCKED (3 * 1000000000ULL)

/*
 * Gives every thread but the idle ones, sorted. Fails if a list is broken, and has then given those that it reached,
 * and with `searches` those that other ways lead to.
 */
bool list_tasks(const struct kernel *kernel, bool searches, address_list *tasks);
/*
 * Gives only the newest threads, sorted, and so spares a page or two for each of the others. False unless the
 * scheduler's count shows that all which have long been blocked are among them.
 */
bool list_tasks_until_blocked(const struct kernel *kernel, uint64_t now, address_list *tasks);

/* With the task's ID, name and state, as far as they can be read, and no frames. `task` may be 0. */
struct stack stack_of_task(const struct kernel *kernel, uint64_t task);
/* The kernel's letter; 0 if it is unknown. */
char read_task_state(const struct kernel *kernel, uint64_t task);
/* Nanoseconds since it last ran, if it is `now` by the scheduler's clock; 0 if unknown. */
uint64_t time_since_run(const struct kernel *kernel, uint64_t task, uint64_t now);
