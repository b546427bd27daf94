/* --search. It prints as it goes, so that memory does not grow with the database. */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

/* Returns the exit status. */
int search_symbols(struct resolver *resolver, struct output *output, const char *glob);
