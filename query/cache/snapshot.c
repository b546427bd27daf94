#include "query/cache/snapshot.h"

#include "query/cache/cache.h"

/* The search is short, since each distinct build is opened once, and only if a dump has it in a stack. */
struct target *target_of_snapshot(struct targets *targets, const char *name, uint64_t key, const void *bytes,
				  size_t size)
{
	struct cache_request request = { .id = name, .content_hash = key };

	vector_each (known, &targets->snapshots)
		if (known->key == key)
			return known->target;

	struct symq_index *index = cache_find_index(&request);

	if (index)
		return targets_adopt_snapshot(targets, index, key);
	/* Not remembered by its key: the dump may have lacked a part, and the cache keeps only a whole one. */
	index = bytes ? index_of_bytes(request, bytes, size) : NULL;
	return index ? targets_adopt_snapshot(targets, index, 0) : NULL;
}
