/* Functions that have no symbol, as in a stripped program. */
#pragma once

#include "query/lib/index.h"

/* Sets `*start` only if the key lies in one whose bounds the index has. */
bool find_nameless_function(const struct symq_index *index, uint64_t key, uint64_t *start);
