/* --print. */
#pragma once

#include "query/dump/dump.h"
#include "query/output/output.h"

/* Returns the exit status. */
int print_expressions(struct dump *dump, struct output *output, char *const *expressions, size_t count);
