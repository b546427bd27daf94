/* The layers that decompress. */
#include <archive.h>
#include <zlib.h>

#include "common/error.h"
#include "query/dump/on_demand.h"
#include "query/input/layer.h"

#define CUT_SHORT "its compressed data is cut short"
#define DAMAGED "its compressed data is damaged"

static bool produce_from_gzip(struct input *layer)
{
	z_stream *stream = layer->state;

	if (!stream->avail_in) {
		struct span packed = input_take(layer->packed);

		stream->next_in = (Bytef *)packed.start;
		stream->avail_in = (uInt)packed.length;
	}
	/* Another member may follow one that has ended, or zeros that pad the file. */
	if (!stream->total_in && (!stream->avail_in || !*stream->next_in))
		return false;
	stream->next_out = (Bytef *)text_room(&layer->bytes, INPUT_BLOCK_SIZE);
	stream->avail_out = INPUT_BLOCK_SIZE;

	int status = inflate(stream, Z_NO_FLUSH);

	layer->bytes.count += INPUT_BLOCK_SIZE - stream->avail_out;
	if (status == Z_STREAM_END)
		status = inflateReset(stream);
	return status == Z_OK || end_early(layer, status == Z_BUF_ERROR ? CUT_SHORT : DAMAGED);
}

static void release_gzip(void *stream)
{
	inflateEnd(stream);
	free(stream);
}

/* libarchive does not check a gzip file's CRC, so damage would go unsaid. */
bool open_gzip(struct input *layer)
{
	layer->produce = produce_from_gzip;
	layer->release = release_gzip;
	layer->state = must_allocate(1, sizeof(z_stream));
	return inflateInit2((z_stream *)layer->state, MAX_WBITS + 16) == Z_OK || fail("out of memory");
}

#define ARCHIVE_FUNCTIONS(each)                                                                                        \
	each(archive_read_new) each(archive_read_support_filter_by_code) each(archive_read_support_format_raw)         \
		each(archive_read_support_format_empty) each(archive_read_open) each(archive_read_next_header)         \
			each(archive_read_data) each(archive_error_string) each(archive_read_free)

/* Loaded on first use: with the XML and ICU libraries that it needs, that takes longer than a report. */
static _Thread_local struct {
	ARCHIVE_FUNCTIONS(DECLARE_POINTER)
} functions;

static la_ssize_t give_packed_bytes(struct archive *archive, void *packed, const void **bytes)
{
	struct span taken = input_take(packed);

	(void)archive;
	*bytes = taken.start;
	return (la_ssize_t)taken.length;
}

static bool end_archive(struct input *layer)
{
	error_set(0, CUT_SHORT " or damaged (%s)", functions.archive_error_string(layer->state) ?: "no cause is given");
	return end_early(layer, error_message());
}

static bool produce_from_archive(struct input *layer)
{
	la_ssize_t size =
		functions.archive_read_data(layer->state, text_room(&layer->bytes, INPUT_BLOCK_SIZE), INPUT_BLOCK_SIZE);

	if (size < 0)
		return end_archive(layer);
	layer->bytes.count += (size_t)size;
	return size;
}

static void release_archive(void *archive)
{
	functions.archive_read_free(archive);
}

bool open_compressed(struct input *layer)
{
	static const int filters[] = { ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_LZ4,
				       ARCHIVE_FILTER_BZIP2 };
	void *library = dlopen("libarchive.so.13", RTLD_LAZY);
	struct archive_entry *entry;

	if (!library)
		return fail("it is compressed, and %s", dlerror());
	ARCHIVE_FUNCTIONS(FIND_FUNCTION)

	struct archive *archive = layer->state = functions.archive_read_new();

	if (!archive)
		out_of_memory();
	layer->release = release_archive;
	array_each (filter, filters)
		functions.archive_read_support_filter_by_code(archive, *filter);
	functions.archive_read_support_format_raw(archive);
	functions.archive_read_support_format_empty(archive);

	int status = functions.archive_read_open(archive, layer->packed, NULL, give_packed_bytes, NULL)
			     ?: functions.archive_read_next_header(archive, &entry);

	layer->produce = status == ARCHIVE_OK ? produce_from_archive : NULL;
	return status >= ARCHIVE_OK || end_archive(layer);
}
