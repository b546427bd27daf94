/* Where a kernel's structures have the members that a vmcore's reader needs. */
#pragma once

#include "query/lib/index.h"
#include "schema/layouts.h"

struct field_layout {
	uint64_t offset, size;
	bool is_known;
};

struct layouts {
	struct field_layout fields[KERNEL_FIELD_COUNT];
};

/* No field is known of an index that has no such table. */
bool index_layouts(const struct symq_index *index, struct layouts *layouts);
