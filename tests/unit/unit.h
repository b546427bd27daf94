/* cmocka, and random numbers that are the same on every run. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Both have a fail(). A test uses cmocka's. */
#include "common/error.h"
#undef fail
#include <cmocka.h>

/* From 0 to `bound` - 1. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (*state ^ *state >> 29) % bound;
}
