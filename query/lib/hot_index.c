#include "query/lib/hot_index.h"

#include "query/lib/cells.h"

/* A lookup spends on its checks about what hashing this many bytes takes. */
#define BYTES_A_LOOKUP 1024
/* A report looks up no more than this, and should not pay for blocks that it does not read. */
#define FEWEST_LOOKUPS 2048

static const enum chunk_type lookup_chunks[] = { CHUNK_SECTIONS,  CHUNK_STRINGS, CHUNK_SYMBOLS,    CHUNK_REGIONS,
						 CHUNK_FUNCTIONS, CHUNK_SCOPES,  CHUNK_SYMBOL_MAP, CHUNK_LINE_MAP };
static const enum chunk_type unpacked_chunks[] = { CHUNK_FUNCTIONS, CHUNK_SCOPES, CHUNK_SYMBOL_MAP, CHUNK_LINE_MAP };

static bool stays_cold;

void keep_indexes_cold(void)
{
	stays_cold = true;
}

bool processor_runs_hot_code(void)
{
#ifdef __x86_64__
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#else
	return true;
#endif
}

/* False if a cell does not lie within four bytes, or those of one row not within a load. */
static bool lay_out_lanes(const struct chunk *chunk, struct lanes *lanes)
{
	for (unsigned i = 0; i < LANE_COUNT; i++) {
		const struct column *column = &chunk->columns[i];

		if (column->mask > UINT32_MAX >> column->shift)
			return false;
		lanes->bytes[i] = column->byte * 0x01010101U + 0x03020100U;
		lanes->shift[i] = column->shift;
		lanes->mask[i] = (uint32_t)column->mask;
		lanes->base[i] = (uint32_t)column->base;
	}
	return chunk->row_size <= MAX_UNPACKED_ROW_SIZE;
}

static bool prepare_hot_index(struct symq_index *index)
{
	const struct chunk *strings = &index->chunks[CHUNK_STRINGS];

	if (stays_cold || !processor_runs_hot_code() || index->map_size - index->body_size < HOT_OVERREAD)
		return false;
	array_each (type, unpacked_chunks)
		if (!lay_out_lanes(&index->chunks[*type], &index->lanes[*type]))
			return false;
	array_each (type, lookup_chunks)
		if (!index_check_bytes(index, index->chunks[*type].offset, index->chunks[*type].size))
			return false;
	return strings->size && !index->map[strings->offset + strings->size - 1];
}

void count_lookups(const struct symq_index *index, size_t count)
{
	struct symq_index *shared = (struct symq_index *)index;
	size_t before = atomic_fetch_add_explicit(&shared->lookup_count, count, memory_order_relaxed);
	size_t threshold = FEWEST_LOOKUPS + index->map_size / BYTES_A_LOOKUP;

	/* Only one call crosses the threshold. */
	if (before < threshold && count >= threshold - before && prepare_hot_index(shared))
		atomic_store_explicit(&shared->is_hot, true, memory_order_release);
}
