#pragma once

#include "common/bytes.h"
#include "schema/index.h"

/* Where a key's slot is, counted from the start of a range map's node. `start` gets the first key of its bucket. */
static ALWAYS_INLINE uint64_t node_slot_offset(const uint8_t *node, uint64_t key, uint64_t *start)
{
	uint64_t base = load_le64(node + NODE_BASE);
	unsigned shift = node[NODE_SHIFT] & 63;
	uint64_t bucket = min_u64((key - base) >> shift, (uint32_t)(load_le32(node + NODE_LAST_SLOT) - 1));

	*start = base + (bucket << shift);
	return NODE_SIZE + (key < base ? 0 : bucket + 1) * MAP_SLOT_SIZE;
}
