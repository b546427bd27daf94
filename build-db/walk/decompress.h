/*
 * xz, gzip and zstd streams. libarchive could read them, but its xz decoder has one thread and its gzip
 * decoder ignores the checksum.
 */
#pragma once

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "build-db/walk/stream.h"

/* Shared by everything that is unpacked from one file. */
struct expansion {
	uint64_t packed_size, decompressed, spooled;
};

/* Adds to one of the counts. Fails once that is past the limit. */
bool count_expansion(const struct expansion *expansion, uint64_t *count, uint64_t size);

struct decompressor {
	struct stream stream;
	struct stream *packed;
	struct expansion *expansion;
	const struct codec *codec;
	uint8_t *input;
	size_t input_used, input_size;
	bool input_ended, at_frame_end;
	union {
		lzma_stream xz;
		z_stream gzip;
		ZSTD_DCtx *zstd;
	};
};

/* By the stream's head. */
bool is_compressed_stream(const struct stream *stream);
void decompressor_init(struct decompressor *decompressor, struct stream *packed, unsigned threads,
		       struct expansion *expansion);
void decompressor_deinit(struct decompressor *decompressor);
