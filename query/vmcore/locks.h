/* The mutex or rwsem that a sleeping task waits for. */
#pragma once

#include "query/crash/crash.h"
#include "query/vmcore/kernel.h"

/*
 * Fills in the stack's `waits_for`, but for the owner's ID and the lock's name. Returns the owner's task; else 0.
 * `known` is a set as in lists.h, in which it keeps the locks of the waiters that it has met.
 */
uint64_t find_awaited_lock(const struct kernel *kernel, uint64_t task, void **known, struct stack *stack);
