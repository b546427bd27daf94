/* --type. */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

/* Returns the exit status. */
int ask_types(struct resolver *resolver, struct output *output, char *const *queries, size_t count);
