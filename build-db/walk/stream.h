/* Bytes that are read once, in order: a file, a member of an archive, or either decompressed. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

#define STREAM_HEAD_SIZE 1024
#define STREAM_BUFFER_SIZE (256U << 10)

struct stream {
	/* Like read(2), but sets the error. */
	ssize_t (*pull)(struct stream *stream, void *buffer, size_t size);
	uint8_t head[STREAM_HEAD_SIZE];
	size_t head_size, head_used;
	bool is_broken;
};

/* Reads ahead into `head`, which is shorter than STREAM_HEAD_SIZE only at the end. */
bool stream_peek(struct stream *stream);
ssize_t stream_read(struct stream *stream, void *buffer, size_t size);
/* With a NULL buffer, skips. */
bool stream_read_exactly(struct stream *stream, void *buffer, uint64_t size);
/* Reads to the end, where a compressed stream has its checksum. */
bool stream_drain(struct stream *stream);

static inline bool stream_starts_with(const struct stream *stream, size_t offset, const char *magic, size_t size)
{
	return stream->head_size >= offset + size && memcmp(stream->head + offset, magic, size) == 0;
}

struct file_stream {
	struct stream stream;
	int descriptor;
	uint64_t position;
};

void file_stream_init(struct file_stream *file, int descriptor);
