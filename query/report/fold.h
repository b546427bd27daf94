/* What a report's text says once: the turns of a recursion, and threads that stand at the same place. */
#pragma once

#include "query/crash/crash.h"

/* `period` frames, and how many more times they follow themselves. */
struct repetition {
	size_t period, more_times;
};

/* The one that starts with location `first`. If none is worth folding, it is that one frame, with no more times. */
struct repetition find_repetition(const location_list *locations, size_t first);

/* Stacks with the same frames form a chain, in their order. All but its first are repeats. */
struct twin {
	size_t next; /* the number of the next stack in the chain; 0 at its end */
	bool is_repeat;
};

/* One for each stack, to be freed. The crashed stack always stands alone. */
struct twin *find_twins(const struct crash *crash);
