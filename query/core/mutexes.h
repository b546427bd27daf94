/* The glibc mutex that each thread waits for. It takes no debug information, and mostly no index. */
#pragma once

#include "query/crash/crash.h"
#include "query/lib/machine.h"
#include "query/space/space.h"

/* Fills in each stack's `waits_for`. */
void find_awaited_mutexes(const struct machine *memory, struct symq_space *space, struct crash *crash);
