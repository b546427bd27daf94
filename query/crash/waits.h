/* Threads and tasks that wait for locks, and the cycles among them. */
#pragma once

#include "query/crash/crash.h"

/* Each waits for a lock that the next holds, and the last for one of the first. */
typedef VECTOR(const struct stack *) deadlock;
typedef VECTOR(deadlock) deadlock_list;

/* Appends every cycle. One that the first stack waits for comes first. They point into the crash. */
void find_deadlocks(const struct crash *crash, deadlock_list *deadlocks);
void deadlock_list_free(deadlock_list *deadlocks);

/* NULL if the crash has no stack of the lock's owner. */
const struct stack *find_owner(const struct crash *crash, const struct lock_wait *wait);
