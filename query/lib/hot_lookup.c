/* The lookups, compiled again for hot indexes. On x86-64 the Makefile lets this file use AVX2 and BMI2. */
#define READS_HOT_INDEX 1

#include "query/lib/batch_steps.h"
#include "query/lib/frame_step.h"
#include "query/lib/hot_index.h"

enum symq_status hot_lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location)
{
	return find_key(index, key, location);
}

bool hot_lookup_in_groups(const struct symq_index *index, const uint64_t *addresses, size_t count,
			  struct symq_location *locations)
{
	return lookup_in_groups(index, addresses, count, locations);
}

enum symq_status hot_read_frame(const struct symq_index *index, struct symq_location *location,
				struct symq_frame *frame)
{
	return read_frame(index, location, frame);
}
