/* The one way in which overlaps are settled: for symbols, for inlined calls and for compilation units. */
#pragma once

#include "common/memory.h"

struct interval {
	uint64_t start, end;
	uint32_t value; /* not 0 */
};
typedef VECTOR(struct interval) interval_list;

/* Makes the intervals sorted and disjoint. Where several overlap, the highest value wins. */
void flatten_intervals(interval_list *intervals);

/* The interval of a flattened list that holds `key`, or NULL. */
static inline const struct interval *interval_at(const interval_list *intervals, uint64_t key)
{
	size_t count = vector_count_up_to(intervals, key);

	return count && key < intervals->items[count - 1].end ? &intervals->items[count - 1] : NULL;
}
