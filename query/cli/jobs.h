/* The jobs that need no dump. */
#pragma once

#include "query/cli/options.h"

/* Says what is wrong on stderr. Deinit the resolver even after a failure. */
bool open_resolver(const struct invocation *invocation, struct resolver *resolver);
/* Crashes are read without a database too. Says why there is none, in case one was expected. */
void mention_missing_database(struct resolver *resolver);
/* Decodes the log, searches, or answers the queries. Returns the exit status. */
int run_job(struct invocation *invocation, struct resolver *resolver);
