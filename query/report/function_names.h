/* A function's name as its source has it, whatever the compiler, its options and the architecture made of it. */
#pragma once

#include "common/util.h"

/*
 * `plain` is the demangled form of `raw`, or NULL. The result, to be freed, has no parameters, template arguments,
 * clone suffix or symbol version, and none of the prefixes that a C library or a kernel gives its variants.
 */
char *source_level_name(const char *raw, const char *plain);
