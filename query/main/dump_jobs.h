/* --core, and --decode of a dump. */
#pragma once

#include "query/cli/jobs.h"

/* Returns the exit status. */
int run_in_dump(struct invocation *invocation, struct resolver *resolver, const char *path);
