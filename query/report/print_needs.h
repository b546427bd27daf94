/* The answer to symdb's question of what some crashes need. See schema/needs.h. */
#pragma once

#include "query/resolve/resolve.h"

/* A file that is neither a dump nor a log with a crash gets no record. */
void print_needs(struct resolver *resolver, char *const *paths, size_t count);
