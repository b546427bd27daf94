/* Queries from the command line and from stdin. Each function returns the exit status. */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

int ask_arguments(struct resolver *resolver, struct output *output, bool is_return, char *const *queries, size_t count);
int ask_stdin(struct resolver *resolver, struct output *output, bool is_return);
