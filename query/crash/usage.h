/* How long a kernel had run, and where its memory was. */
#pragma once

#include "common/memory.h"

/* A process or a slab cache. */
struct consumer {
	uint64_t bytes;
	uint64_t id; /* of a process */
	char name[64];
};
typedef VECTOR(struct consumer) consumer_list;

/* A figure is 0 if it is unknown. */
struct kernel_usage {
	uint64_t uptime_nanoseconds;
	uint64_t total_bytes, free_bytes, file_bytes, slab_bytes;
	consumer_list processes, slab_caches; /* the largest first; only where memory ran out */
};
