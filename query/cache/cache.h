/* The user's cache of indexes, for files that the database lacks. `symdb index` makes its entries. */
#pragma once

#include "query/lib/index.h"

struct cache_request {
	const char *path, *id;           /* of the ELF file */
	uint64_t debug_stamp;            /* of its debug files */
	const struct symq_index *joined; /* an index of the same build to add to it; may be NULL */
	uint64_t content_hash;           /* of a file that is made anew each time; else 0 */
	bool is_lean;                    /* without types, variables and calls */
	bool may_bypass_cache;           /* where there is none, the index is then gone once it is closed */
};

/* Makes the entry unless there is a sound one. NULL on an error. */
struct symq_index *cache_open_index(const struct cache_request *request);
/* NULL unless there is a sound entry. */
struct symq_index *cache_find_index(const struct cache_request *request);
/* For a request without a path. It may bypass the cache. NULL on an error. */
struct symq_index *index_of_bytes(struct cache_request request, const void *bytes, size_t size);
