/* symq --report and symq --group */
#pragma once

#include "query/cli/options.h"

/* Goes through every crash in the invocation's files. Returns the exit status. */
int survey_crashes(struct invocation *invocation, struct resolver *resolver);
