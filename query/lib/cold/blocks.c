#include "query/lib/cold/blocks.h"

#include <stdatomic.h>
#include <zstd.h>

#include "common/bounds.h"
#include "common/vector.h"
#include "query/lib/opened_index.h"

uint32_t index_block_count(const struct symq_index *index, enum chunk_type chunk)
{
	return index_row_count(index, chunk);
}

bool index_block_name_start(const struct symq_index *index, enum chunk_type chunk, uint32_t number, uint64_t *start)
{
	struct row row;

	if (!index_row(index, chunk, number, &row))
		return false;
	*start = cell(row, COLD_NAME_START);
	return true;
}

bool index_stored_block(const struct symq_index *index, enum chunk_type chunk, uint32_t number,
			struct stored_block *block)
{
	const struct chunk *whole = &index->chunks[chunk];
	uint64_t directory_size = (uint64_t)whole->row_count * whole->row_size;
	struct row row;
	struct row previous;

	if (!index_row(index, chunk, number, &row) || (number > 1 && !index_row(index, chunk, number - 1, &previous)))
		return false;

	uint64_t start = number > 1 ? cell(previous, COLD_END) : 0;
	uint64_t end = cell(row, COLD_END);

	if (start >= end || end > whole->size - directory_size)
		return index_damaged(index, "a compressed block lies outside its chunk");
	*block = (struct stored_block){
		.key = cell(row, COLD_KEY),
		.unpacked_size = cell(row, COLD_BYTES),
		.name_start = cell(row, COLD_NAME_START),
		.bytes = index_check_bytes(index, whole->offset + directory_size + start, end - start),
		.size = end - start,
	};
	return block->bytes;
}

/* Where the unpacked block is kept. NULL if memory runs out. */
static uint8_t **slot_of(const struct symq_index *index, enum chunk_type chunk, uint32_t number)
{
	struct unpacked_blocks *unpacked = unpacked_blocks_of(index);
	size_t before = 0;
	size_t count = 0;

	for (unsigned type = FIRST_COLD_CHUNK; type < CHUNK_TYPE_COUNT; type++) {
		before += type < chunk ? index_block_count(index, type) : 0;
		count += index_block_count(index, type);
	}
	if (!unpacked->slots && !(unpacked->slots = allocated(calloc(count + 1, sizeof(*unpacked->slots)))))
		return NULL;
	unpacked->count = count;
	return &unpacked->slots[before + number - 1];
}

/* A new context for each block would touch more fresh memory than the block does. Threads pass one around. */
static bool decompress(const struct stored_block *stored, uint8_t *bytes)
{
	static ZSTD_DCtx *_Atomic spare;
	ZSTD_DCtx *context = atomic_exchange(&spare, NULL) ?: ZSTD_createDCtx();
	bool is_sound = context && ZSTD_decompressDCtx(context, bytes, stored->unpacked_size, stored->bytes,
						       stored->size) == stored->unpacked_size;

	ZSTD_freeDCtx(atomic_exchange(&spare, context));
	return is_sound;
}

static bool unpack(const struct symq_index *index, const struct stored_block *stored, uint8_t **slot)
{
	struct unpacked_blocks *unpacked = unpacked_blocks_of(index);

	if (stored->unpacked_size > MAX_UNPACKED_SIZE ||
	    !is_within_expansion(index->body_size, unpacked->size + stored->unpacked_size))
		return index_damaged(index, "its blocks would unpack past the limit");

	uint8_t *bytes = allocated(malloc(stored->unpacked_size + 1));

	if (!bytes)
		return false;
	if (!decompress(stored, bytes)) {
		free(bytes);
		return index_damaged(index, "a compressed block cannot be unpacked");
	}
	unpacked->size += stored->unpacked_size;
	*slot = bytes;
	return true;
}

bool index_block(const struct symq_index *index, enum chunk_type chunk, uint32_t number, struct block *block)
{
	struct stored_block stored;
	uint8_t **slot;

	if (!index_stored_block(index, chunk, number, &stored) || !(slot = slot_of(index, chunk, number)) ||
	    (!*slot && !unpack(index, &stored, slot)))
		return false;
	*block = (struct block){ stored.key, number, cursor_over(*slot, stored.unpacked_size, false) };
	return true;
}

enum symq_status find_block(const struct symq_index *index, enum chunk_type chunk, uint64_t key, struct block *block)
{
	uint32_t low = 0;
	uint32_t high = index_block_count(index, chunk);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		struct row row;

		if (!index_row(index, chunk, middle + 1, &row))
			return SYMQ_ERROR;
		if (cell(row, COLD_KEY) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return !low ? SYMQ_ABSENT : index_block(index, chunk, low, block) ? SYMQ_FOUND : SYMQ_ERROR;
}

bool index_cold_shift(const struct symq_index *index, uint64_t *shift)
{
	struct row row;

	*shift = 0;
	if (!index_row_count(index, CHUNK_COLD_SHIFT))
		return true;
	if (!index_row(index, CHUNK_COLD_SHIFT, 1, &row))
		return false;
	*shift = cell(row, 0);
	return true;
}

const char *cold_chunk_advice(const struct symq_index *index, enum chunk_type chunk)
{
	static const char *const advice[] = {
		[COMPONENT_PREDATED] = "was indexed before symq kept types, variables and calls; add its debug "
				       "information again",
		[COMPONENT_LEFT_OUT] = "was indexed by `symdb add --lean`, without types, variables and calls; add its "
				       "debug information again, by a plain `symdb add`",
		[COMPONENT_NOT_READ] = "is indexed without its debug information; add that",
	};

	return advice[index_component_state(index, chunk)];
}
