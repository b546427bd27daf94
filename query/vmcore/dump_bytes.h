/* The bytes of a vmcore's file. Those of a flattened one are read where they lie in its stream. */
#pragma once

#include "common/cursor.h"
#include "query/vmcore/extents.h"

struct dump_bytes {
	int descriptor;
	uint64_t size;
	extent_list pieces; /* from the dump's offsets to the file's */
	bool is_cut_short;
};

/* The descriptor stays the caller's. Free `pieces` even after a failure. */
bool dump_bytes_open(int descriptor, struct dump_bytes *bytes);
/* A cursor over as much of the wanted bytes as there is. */
struct cursor dump_bytes_at(const struct dump_bytes *bytes, uint64_t offset, void *buffer, size_t size,
			    bool is_big_endian);

static inline bool dump_bytes_read(const struct dump_bytes *bytes, uint64_t offset, void *buffer, size_t size)
{
	struct cursor found = dump_bytes_at(bytes, offset, buffer, size, false);

	return cursor_left(&found) == size;
}
