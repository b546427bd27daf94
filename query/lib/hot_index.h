/*
 * An index becomes hot once its lookups have spent about as long on asking whether blocks are checked as it takes to
 * check all that lookups can read. From then on they ask no more, and on x86-64 they use AVX2 and BMI2. An index that
 * is damaged never becomes hot, so its damage is still met, and said, block by block.
 */
#pragma once

#include "query/lib/container.h"

/* How far past its end a leaf of a hot index may be loaded. */
#define HOT_OVERREAD 64

static ALWAYS_INLINE bool is_hot(const struct symq_index *index)
{
	return atomic_load_explicit(&index->is_hot, memory_order_acquire);
}

bool processor_runs_hot_code(void);
/* For logs and reports, which spend little time on lookups: a hot index would only add its size to their memory. */
void keep_indexes_cold(void);
/* For an index that is not hot yet. */
void count_lookups(const struct symq_index *index, size_t count);

/* find_key(), lookup_in_groups() and read_frame(), for an index that is. */
enum symq_status hot_lookup_key(const struct symq_index *index, uint64_t key, struct symq_location *location);
bool hot_lookup_in_groups(const struct symq_index *index, const uint64_t *addresses, size_t count,
			  struct symq_location *locations);
enum symq_status hot_read_frame(const struct symq_index *index, struct symq_location *location,
				struct symq_frame *frame);
