/* The jobs that need no dump. */
#pragma once

#include "query/cli/options.h"

/* Decodes the log, searches, or answers the queries. Returns the exit status. */
int run_job(struct invocation *invocation, struct resolver *resolver);
