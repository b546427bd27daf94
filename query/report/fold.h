/* What a report's text says once: the turns of a recursion, and threads that stand at the same place. */
#pragma once

#include "query/crash/crash.h"

/* `period` frames, and how many more times they follow themselves. */
struct repetition {
	size_t period, more_times;
};

/* The longest one that starts with location `first`. If none is worth folding, that one frame and no more. */
struct repetition find_repetition(const location_list *locations, size_t first);

/* The stacks that have the same frames as one before them hang on it as a chain, in their order. */
struct twin {
	size_t next; /* the number of the next stack in the chain; 0 at its end */
	bool is_repeat;
};

/* One for each stack, to be freed. The crashed stack always stands alone. */
struct twin *find_twins(const struct crash *crash);
