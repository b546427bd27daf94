/* The compressions of makedumpfile's pages. */
#pragma once

#include "common/cursor.h"

/* The flags of a page's descriptor. */
enum page_codec {
	CODEC_NONE = 0,
	CODEC_ZLIB = 1,
	CODEC_LZO = 2,
	CODEC_SNAPPY = 4,
	CODEC_ZSTD = 0x20,
};

/* Fails unless the packed bytes give exactly `size`. The error goes on from "is in a page that". */
bool unpack_page(unsigned codec, struct cursor packed, uint8_t *page, size_t size);
