#include "build-db/walk/stream.h"

#include "common/memory.h"

static ssize_t pull(struct stream *stream, void *buffer, size_t size)
{
	ssize_t got = stream->is_broken ? -1 : stream->pull(stream, buffer, size);

	stream->is_broken = got < 0;
	return got;
}

bool stream_peek(struct stream *stream)
{
	ssize_t got = 1;

	memmove(stream->head, stream->head + stream->head_used, stream->head_size - stream->head_used);
	stream->head_size -= stream->head_used;
	stream->head_used = 0;
	while (stream->head_size < STREAM_HEAD_SIZE &&
	       (got = pull(stream, stream->head + stream->head_size, STREAM_HEAD_SIZE - stream->head_size)) > 0)
		stream->head_size += (size_t)got;
	return got >= 0;
}

ssize_t stream_read(struct stream *stream, void *buffer, size_t size)
{
	if (stream->head_used == stream->head_size)
		return pull(stream, buffer, size);
	size = min_u64(size, stream->head_size - stream->head_used);
	memcpy(buffer, stream->head + stream->head_used, size);
	stream->head_used += size;
	return (ssize_t)size;
}

bool stream_read_exactly(struct stream *stream, void *buffer, uint64_t size)
{
	uint8_t skipped[4096];

	for (uint64_t done = 0; done < size;) {
		ssize_t got = buffer ? stream_read(stream, (uint8_t *)buffer + done, size - done)
				     : stream_read(stream, skipped, min_u64(size - done, sizeof(skipped)));

		if (got <= 0)
			return got == 0 && fail("cut short");
		done += (uint64_t)got;
	}
	return true;
}

bool stream_drain(struct stream *stream)
{
	auto_free void *buffer = must_resize(NULL, STREAM_BUFFER_SIZE, 1);
	ssize_t got;

	while ((got = stream_read(stream, buffer, STREAM_BUFFER_SIZE)) > 0)
		continue;
	return got == 0;
}

static ssize_t pull_file(struct stream *stream, void *buffer, size_t size)
{
	struct file_stream *file = (struct file_stream *)stream;
	ssize_t got = TEMP_FAILURE_RETRY(read(file->descriptor, buffer, size));

	if (got < 0)
		error_set(errno, "cannot read");
	else
		file->position += (uint64_t)got;
	return got;
}

void file_stream_init(struct file_stream *file, int descriptor)
{
	*file = (struct file_stream){ .stream.pull = pull_file, .descriptor = descriptor };
}
