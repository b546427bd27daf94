/*
 * Cold chunks: records in compressed blocks, which a lookup never touches. This folder is no part of libsymq, which so
 * needs no zstd. One thread at a time may read an index's cold chunks.
 */
#pragma once

#include "common/cursor.h"
#include "query/lib/index.h"

struct block {
	uint64_t key;          /* of its first record */
	uint32_t number;       /* from 1 */
	struct cursor records; /* they live until the index is closed */
};

uint32_t index_block_count(const struct symq_index *index, enum chunk_type chunk);
bool index_block(const struct symq_index *index, enum chunk_type chunk, uint32_t number, struct block *block);
/* The block that would hold a record of this key: the last whose own key is no higher. */
enum symq_status find_block(const struct symq_index *index, enum chunk_type chunk, uint64_t key, struct block *block);

/* Of COLD_NAME_START, without reading the block. */
bool index_block_name_start(const struct symq_index *index, enum chunk_type chunk, uint32_t number, uint64_t *start);

/* A block as it is stored. */
struct stored_block {
	uint64_t key, unpacked_size;
	uint64_t name_start;
	const uint8_t *bytes;
	size_t size;
};

bool index_stored_block(const struct symq_index *index, enum chunk_type chunk, uint32_t number,
			struct stored_block *block);
/* How far the index's keys lie above those in its cold chunks: 0 unless prelink has moved the object. */
bool index_cold_shift(const struct symq_index *index, uint64_t *shift);

/*
 * What to do about an index that lacks this cold chunk, as words that follow the object's name, such as "was indexed
 * with ...". NULL if it has the chunk.
 */
const char *cold_chunk_advice(const struct symq_index *index, enum chunk_type chunk);
