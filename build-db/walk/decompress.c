#include "build-db/walk/decompress.h"

#include <inttypes.h>

#include "common/bounds.h"
#include "common/memory.h"

#define XZ_MEMORY_PER_THREAD (128ULL << 20)
#define XZ_MEMORY_LIMIT (2ULL << 30)
#define ZSTD_WINDOW_LOG_LIMIT 30
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

/* One step moves bytes from `input` to `output`, and advances both. */
struct step {
	const uint8_t *input;
	uint8_t *output;
	size_t input_left, output_left;
};

struct codec {
	const char *name, *magic;
	size_t magic_size;
	bool (*start)(struct decompressor *decompressor, unsigned threads);
	bool (*step)(struct decompressor *decompressor, struct step *step);
	void (*end)(struct decompressor *decompressor);
};

static bool start_xz(struct decompressor *decompressor, unsigned threads)
{
	lzma_mt options = { .flags = LZMA_CONCATENATED,
			    .threads = threads,
			    .memlimit_threading = threads * XZ_MEMORY_PER_THREAD,
			    .memlimit_stop = XZ_MEMORY_LIMIT };

	return lzma_stream_decoder_mt(&decompressor->xz, &options) == LZMA_OK;
}

static bool step_xz(struct decompressor *decompressor, struct step *step)
{
	lzma_stream *xz = &decompressor->xz;

	xz->next_in = step->input;
	xz->avail_in = step->input_left;
	xz->next_out = step->output;
	xz->avail_out = step->output_left;

	lzma_ret status = lzma_code(xz, decompressor->input_ended ? LZMA_FINISH : LZMA_RUN);

	if (status == LZMA_MEM_ERROR)
		out_of_memory();
	step->input_left = xz->avail_in;
	step->output_left = xz->avail_out;
	decompressor->at_frame_end = status == LZMA_STREAM_END;
	return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
}

static void end_xz(struct decompressor *decompressor)
{
	lzma_end(&decompressor->xz);
}

static bool start_gzip(struct decompressor *decompressor, unsigned threads)
{
	(void)threads;
	return inflateInit2(&decompressor->gzip, GZIP_WINDOW_BITS) == Z_OK;
}

static bool step_gzip(struct decompressor *decompressor, struct step *step)
{
	z_stream *gzip = &decompressor->gzip;

	/* Another stream may follow, or the zeros with which tar fills a block. */
	if (decompressor->at_frame_end && !*step->input) {
		step->input_left--;
		return true;
	}
	if (decompressor->at_frame_end)
		inflateReset(gzip);
	gzip->next_in = (uint8_t *)step->input;
	gzip->avail_in = (uInt)step->input_left;
	gzip->next_out = step->output;
	gzip->avail_out = (uInt)step->output_left;

	int status = inflate(gzip, Z_NO_FLUSH);

	step->input_left = gzip->avail_in;
	step->output_left = gzip->avail_out;
	decompressor->at_frame_end = status == Z_STREAM_END;
	return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static void end_gzip(struct decompressor *decompressor)
{
	inflateEnd(&decompressor->gzip);
}

static bool start_zstd(struct decompressor *decompressor, unsigned threads)
{
	(void)threads;
	decompressor->zstd = ZSTD_createDCtx();
	return decompressor->zstd &&
	       !ZSTD_isError(ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG_LIMIT));
}

static bool step_zstd(struct decompressor *decompressor, struct step *step)
{
	ZSTD_inBuffer input = { step->input, step->input_left, 0 };
	ZSTD_outBuffer output = { step->output, step->output_left, 0 };
	size_t status = ZSTD_decompressStream(decompressor->zstd, &output, &input);

	step->input_left -= input.pos;
	step->output_left -= output.pos;
	decompressor->at_frame_end = status == 0;
	return !ZSTD_isError(status);
}

static void end_zstd(struct decompressor *decompressor)
{
	ZSTD_freeDCtx(decompressor->zstd);
}

static const struct codec codecs[] = {
	{ "xz", "\xfd\x37zXZ", 6, start_xz, step_xz, end_xz },
	{ "gzip", "\x1f\x8b\x08", 3, start_gzip, step_gzip, end_gzip },
	{ "zstd", "\x28\xb5\x2f\xfd", 4, start_zstd, step_zstd, end_zstd },
	{ "zstd", "\x50\x2a\x4d\x18", 4, start_zstd, step_zstd, end_zstd }, /* pzstd starts with a skippable frame */
};

static const struct codec *codec_of(const struct stream *stream)
{
	array_each (codec, codecs)
		if (stream_starts_with(stream, 0, codec->magic, codec->magic_size))
			return codec;
	return NULL;
}

bool is_compressed_stream(const struct stream *stream)
{
	return codec_of(stream);
}

bool count_expansion(const struct expansion *expansion, uint64_t *count, uint64_t size)
{
	*count += size;
	return is_within_expansion(expansion->packed_size, *count) ||
	       fail("it unpacks to more than the limit of %d times its %" PRIu64 " bytes", MAX_EXPANSION,
		    expansion->packed_size);
}

static bool refill(struct decompressor *decompressor)
{
	if (decompressor->input_used < decompressor->input_size || decompressor->input_ended)
		return true;
	ssize_t got = stream_read(decompressor->packed, decompressor->input, STREAM_BUFFER_SIZE);

	decompressor->input_used = 0;
	decompressor->input_size = got > 0 ? (size_t)got : 0;
	decompressor->input_ended = got == 0;
	return got >= 0;
}

static bool decompress(struct decompressor *decompressor, void *buffer, size_t size, size_t *got)
{
	while (!*got && refill(decompressor)) {
		struct step step = { decompressor->input + decompressor->input_used, buffer,
				     decompressor->input_size - decompressor->input_used, size };

		if (decompressor->input_ended && decompressor->at_frame_end)
			return true;
		if (!decompressor->codec->step(decompressor, &step))
			return fail("damaged %s data", decompressor->codec->name);
		decompressor->input_used = decompressor->input_size - step.input_left;
		*got = size - step.output_left;
		if (!*got && decompressor->input_ended && !decompressor->at_frame_end)
			return fail("cut short in its %s data", decompressor->codec->name);
	}
	return *got && count_expansion(decompressor->expansion, &decompressor->expansion->decompressed, *got);
}

static ssize_t pull_decompressed(struct stream *stream, void *buffer, size_t size)
{
	size_t got = 0;

	return decompress((struct decompressor *)stream, buffer, size, &got) ? (ssize_t)got : -1;
}

void decompressor_init(struct decompressor *decompressor, struct stream *packed, unsigned threads,
		       struct expansion *expansion)
{
	memset(decompressor, 0, sizeof(*decompressor));
	decompressor->stream.pull = pull_decompressed;
	decompressor->packed = packed;
	decompressor->expansion = expansion;
	decompressor->codec = codec_of(packed);
	decompressor->input = must_resize(NULL, STREAM_BUFFER_SIZE, 1);
	if (!decompressor->codec->start(decompressor, threads))
		out_of_memory();
}

void decompressor_deinit(struct decompressor *decompressor)
{
	decompressor->codec->end(decompressor);
	free(decompressor->input);
}
