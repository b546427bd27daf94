/* ar, tar and cpio, through libarchive. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "build-db/walk/decompress.h"

/* An archive being read, which is also the stream of its current member. */
struct archive_stream {
	struct stream member;
	struct archive *archive;
	struct stream *container;
	void *buffer;
	struct expansion *expansion; /* only for open_filter() */
};

/* For a reader that has only its container. Close it even after a failure. */
bool open_archive(struct archive_stream *reader);
/* Likewise, but `member` is then the whole container, with any bzip2, lzma or lz4 undone. */
bool open_filter(struct archive_stream *reader, struct expansion *expansion);
void close_archive(struct archive_stream *reader);
/* Makes `member` the stream of the entry whose header was read last. */
void start_member(struct archive_stream *reader);
/* Sets the error, unless the container has, and returns false. */
bool archive_failed(const struct archive_stream *reader);
