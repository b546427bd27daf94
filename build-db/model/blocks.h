/* A cold chunk while it is made: records in blocks, each compressed as soon as it is full. */
#pragma once

#include "common/text.h"

/* Smaller blocks compress worse, and a reader unpacks a whole one for any record in it. */
#define COLD_BLOCK_SIZE (8U << 10)
/* For the small chunks, in which a report reads a record here and there. */
#define TYPE_BLOCK_SIZE (4U << 10)
#define DECLARATION_BLOCK_SIZE (2U << 10)

struct packed_block {
	uint64_t key, end, size; /* `end` is that of its bytes in `packed`; `size` is what they unpack to */
	uint64_t name_start;
};

struct blocks {
	bool is_present;   /* it is stored even if it stays empty */
	size_t block_size; /* 0 for COLD_BLOCK_SIZE */
	VECTOR(struct packed_block) list;
	text packed;
	text open; /* records are appended here */
	uint64_t open_key, latest_key;
	uint64_t open_name_start; /* for the caller to set, if its records are sorted by name */
	void *compressor;
};

/*
 * Call it before each record, in the order of their keys. Records of one key stay in one block. Returns true if the
 * record is the first of a block, which then has its key: deltas must start anew there.
 */
bool start_record(struct blocks *blocks, uint64_t key);
/* After the last record, or in place of any. */
void finish_blocks(struct blocks *blocks);
void blocks_deinit(struct blocks *blocks);

static inline uint8_t *store_uleb128(uint8_t *place, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*place++ = (uint8_t)(value | 0x80);
	*place++ = (uint8_t)value;
	return place;
}

static inline void put_uleb128(text *bytes, uint64_t value)
{
	uint8_t *place = (uint8_t *)text_room(bytes, 10);

	bytes->count += (size_t)(store_uleb128(place, value) - place);
}

static inline void put_sleb128(text *bytes, int64_t value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		put_char(bytes, (char)(value | 0x80));
	put_char(bytes, (char)(value & 0x7f));
}
