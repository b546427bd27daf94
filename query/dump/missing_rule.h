#pragma once

#include "query/space/space.h"

/* Why there is no unwind rule for an address, given what space_find() said of it, and what to index. To be freed. */
char *explain_missing_rule(struct symq_space *space, uint64_t address, const struct space_hit *hit);
