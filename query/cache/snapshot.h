/* A kernel or a module that is indexed from a dump's memory. */
#pragma once

#include "query/scope/targets.h"

/* The service `open_snapshot`. */
struct target *target_of_snapshot(struct targets *targets, const char *name, uint64_t key, const void *bytes,
				  size_t size);
