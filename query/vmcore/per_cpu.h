#pragma once

#include "query/dump/dump.h"

/* A vmcore's `per_cpu` of struct dump_format. */
bool find_cpu_copy(struct dump *dump, const struct image *module, uint64_t cpu, uint64_t *address);
