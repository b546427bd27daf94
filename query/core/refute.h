/* A build that only its name ties to a core is tested by the return addresses in it. */
#pragma once

#include "query/crash/crash.h"
#include "query/space/space.h"

/*
 * Takes the first build that a return address contradicts out of the space, and returns true: the stacks are then to
 * be walked again. Builds whose return addresses fit get that as evidence.
 */
bool refute_one_build(struct symq_space *space, const struct crash *crash);
