/* From a location to its inline chain. */
#include "query/lib/frame_step.h"
#include "query/lib/hot_index.h"

/* Apart, so that a hot index does not pay for saving the registers that this needs. */
static __attribute__((noinline)) enum symq_status
checked_read_frame(const struct symq_index *index, struct symq_location *location, struct symq_frame *frame)
{
	return read_frame(index, location, frame);
}

enum symq_status symq_next_frame(const struct symq_index *index, struct symq_location *location,
				 struct symq_frame *frame)
{
	if (!location->internal[AT_SCOPE])
		return SYMQ_ABSENT;
	return is_hot(index) ? hot_read_frame(index, location, frame) : checked_read_frame(index, location, frame);
}
