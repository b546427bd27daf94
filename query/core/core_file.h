/* A core's segments, and the process's memory in them. It is read a block at a time, so its size costs nothing. */
#pragma once

#include "common/memory.h"
#include "query/dump/headers.h"
#include "query/lib/machine.h"

typedef VECTOR(struct program_header) segment_list;

struct core_file {
	int descriptor;
	uint64_t size, full_size; /* the second is larger if the file is cut short */
	const struct architecture *architecture;
	struct machine machine;
	segment_list memory; /* by address */
	segment_list notes;
	struct block_cache *cache;
};

/* The descriptor stays the caller's. The file may not be moved. Deinit it even after a failure. */
bool core_file_init(struct core_file *file, int descriptor);
void core_file_deinit(struct core_file *file);

/* The first takes an offset in the file, and the second a runtime address. Neither sets an error. */
bool core_read_at(const struct core_file *file, uint64_t offset, void *buffer, size_t size);
bool core_read(const struct core_file *file, uint64_t address, void *buffer, size_t size);
/* The mapping that holds an address, whether or not its content was dumped; or NULL. */
const struct program_header *core_segment(const struct core_file *file, uint64_t address);

static inline struct cursor core_cursor(const struct core_file *file, const void *bytes, size_t size)
{
	return cursor_over(bytes, size, file->architecture->is_big_endian);
}

static inline uint64_t segment_end(const struct program_header *segment)
{
	return segment->address + segment->memory_size;
}
