#include "build-db/model/blocks.h"

#include <zstd.h>

/* The next level takes a third longer, for one byte in a hundred. */
#define COMPRESSION_LEVEL 2

static void close_block(struct blocks *blocks)
{
	size_t room = ZSTD_compressBound(blocks->open.count);

	if (!blocks->compressor && !(blocks->compressor = ZSTD_createCCtx()))
		out_of_memory();

	size_t size = ZSTD_compressCCtx(blocks->compressor, text_room(&blocks->packed, room), room, blocks->open.items,
					blocks->open.count, COMPRESSION_LEVEL);

	if (ZSTD_isError(size))
		out_of_memory();
	blocks->packed.count += size;
	vector_push(&blocks->list, (struct packed_block){ blocks->open_key, blocks->packed.count, blocks->open.count,
							  blocks->open_name_start });
	blocks->open.count = 0;
}

bool start_record(struct blocks *blocks, uint64_t key)
{
	if (blocks->open.count >= (blocks->block_size ?: COLD_BLOCK_SIZE) && key != blocks->latest_key)
		close_block(blocks);
	blocks->latest_key = key;
	if (!blocks->open.count)
		blocks->open_key = key;
	return !blocks->open.count;
}

void finish_blocks(struct blocks *blocks)
{
	if (blocks->open.count)
		close_block(blocks);
	blocks->is_present = true;
	text_free(&blocks->open);
	ZSTD_freeCCtx(blocks->compressor);
	blocks->compressor = NULL;
}

void blocks_deinit(struct blocks *blocks)
{
	ZSTD_freeCCtx(blocks->compressor);
	vector_free(&blocks->list);
	text_free(&blocks->packed);
	text_free(&blocks->open);
	*blocks = (struct blocks){ 0 };
}
