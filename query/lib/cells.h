/* The rows that a lookup reads most have only 32-bit cells, and are unpacked whole. */
#pragma once

#include "query/lib/container.h"

#define MAX_UNPACKED_ROW_SIZE 16 /* in a hot index */

struct cells {
	uint32_t at[LANE_COUNT];
};

/* `masks` may be NULL. */
static ALWAYS_INLINE void unpack_cells(const struct symq_index *index, enum chunk_type type, const uint8_t *row,
				       const struct cells *masks, struct cells *cells)
{
#if USES_AVX2
	const struct lanes *lanes = &index->lanes[type];
	__m256i all = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));

	all = _mm256_shuffle_epi8(all, _mm256_loadu_si256((const void *)lanes->bytes));
	all = _mm256_srlv_epi32(all, _mm256_loadu_si256((const void *)lanes->shift));
	all = _mm256_and_si256(all, _mm256_loadu_si256((const void *)lanes->mask));
	all = _mm256_add_epi32(all, _mm256_loadu_si256((const void *)lanes->base));
	_mm256_storeu_si256((void *)cells,
			    masks ? _mm256_and_si256(all, _mm256_loadu_si256((const void *)masks)) : all);
	/* A leaf's head does not fit in registers, and costs less as memory operands than spilled. */
	if (masks)
		__asm__("" : "+m"(*cells));
#else
#pragma GCC unroll 8
	for (unsigned i = 0; i < LANE_COUNT; i++)
		cells->at[i] = (uint32_t)cell((struct row){ row, index->chunks[type].columns }, i) &
			       (masks ? masks->at[i] : UINT32_MAX);
#endif
}

static ALWAYS_INLINE bool index_cells(const struct symq_index *index, enum chunk_type type, uint64_t number,
				      struct cells *cells)
{
	struct row row;

	if (!index_row(index, type, number, &row))
		return false;
	unpack_cells(index, type, row.bytes, NULL, cells);
	return true;
}
