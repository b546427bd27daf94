#include "build-db/walk/archive.h"

#include "common/memory.h"

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **buffer)
{
	struct archive_stream *reader = context;

	(void)archive;
	*buffer = reader->buffer;
	return stream_read(reader->container, reader->buffer, STREAM_BUFFER_SIZE);
}

bool archive_failed(const struct archive_stream *reader)
{
	return !reader->container->is_broken &&
	       fail("damaged or cut short (%s)", archive_error_string(reader->archive) ?: "the archive ends early");
}

static ssize_t pull_member(struct stream *stream, void *buffer, size_t size)
{
	struct archive_stream *reader = (struct archive_stream *)stream;
	la_ssize_t got = archive_read_data(reader->archive, buffer, size);

	return got >= 0 || archive_failed(reader) ? got : -1;
}

static ssize_t pull_filtered(struct stream *stream, void *buffer, size_t size)
{
	struct expansion *expansion = ((struct archive_stream *)stream)->expansion;
	ssize_t got = pull_member(stream, buffer, size);

	return got < 0 || count_expansion(expansion, &expansion->decompressed, (uint64_t)got) ? got : -1;
}

void close_archive(struct archive_stream *reader)
{
	archive_read_free(reader->archive);
	free(reader->buffer);
}

static void create_reader(struct archive_stream *reader)
{
	reader->buffer = must_resize(NULL, STREAM_BUFFER_SIZE, 1);
	reader->archive = archive_read_new();
	if (!reader->archive)
		out_of_memory();
	archive_read_support_filter_bzip2(reader->archive);
	archive_read_support_filter_lzma(reader->archive);
}

bool open_archive(struct archive_stream *reader)
{
	create_reader(reader);
	archive_read_support_format_ar(reader->archive);
	archive_read_support_format_tar(reader->archive);
	archive_read_support_format_cpio(reader->archive);
	return archive_read_open(reader->archive, reader, NULL, feed_archive, NULL) == ARCHIVE_OK ||
	       archive_failed(reader);
}

bool open_filter(struct archive_stream *reader, struct expansion *expansion)
{
	struct archive_entry *entry;

	create_reader(reader);
	archive_read_support_filter_lz4(reader->archive);
	archive_read_support_format_raw(reader->archive);
	reader->expansion = expansion;
	reader->member = (struct stream){ .pull = pull_filtered };
	return (archive_read_open(reader->archive, reader, NULL, feed_archive, NULL) == ARCHIVE_OK &&
		archive_read_next_header(reader->archive, &entry) == ARCHIVE_OK) ||
	       archive_failed(reader);
}

void start_member(struct archive_stream *reader)
{
	reader->member = (struct stream){ .pull = pull_member };
}
