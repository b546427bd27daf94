/* One location of a program or library, in one build. */
#pragma once

#include "query/crash/answer.h"
#include "query/crash/location.h"

/* Replaces the answers. They are mismatches where the location itself does not fit the build. False on an error. */
bool place_in_build(struct targets *targets, struct target *build, const struct location *location, bool is_return,
		    struct answers *answers);

static inline bool is_same_in_page(uint64_t a, uint64_t b)
{
	return !((a - b) % SMALLEST_PAGE);
}
