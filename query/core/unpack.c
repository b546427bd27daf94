#include "query/core/unpack.h"

#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>

#include "common/bounds.h"
#include "common/error.h"
#include "common/files.h"
#include "common/memory.h"
#include "query/dump/scratch.h"

#define INPUT_SIZE (64U << 10)
#define OUTPUT_SIZE (256U << 10)
#define MAGIC_SIZE 4

struct unpacker {
	const struct codec *codec;
	int descriptor;
	uint64_t position;
	uint8_t *input;
	size_t input_size, input_used;
	uint8_t *output;
	size_t output_size, output_used;
	bool is_at_frame_end;
	union {
		ZSTD_DCtx *zstd;
		LZ4F_dctx *lz4;
		lzma_stream xz;
	};
};

struct codec {
	const char *magic;
	bool (*begin)(struct unpacker *unpacker);
	/* Moves both buffers on. Returns NULL, or what is wrong. */
	const char *(*step)(struct unpacker *unpacker);
	void (*end)(struct unpacker *unpacker);
};

static bool zstd_begin(struct unpacker *unpacker)
{
	return (unpacker->zstd = ZSTD_createDCtx());
}

static const char *zstd_step(struct unpacker *unpacker)
{
	ZSTD_inBuffer input = { unpacker->input, unpacker->input_size, unpacker->input_used };
	ZSTD_outBuffer output = { unpacker->output, unpacker->output_size, unpacker->output_used };
	size_t result = ZSTD_decompressStream(unpacker->zstd, &output, &input);

	unpacker->input_used = input.pos;
	unpacker->output_used = output.pos;
	unpacker->is_at_frame_end = !result;
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static void zstd_end(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
}

static bool lz4_begin(struct unpacker *unpacker)
{
	return !LZ4F_isError(LZ4F_createDecompressionContext(&unpacker->lz4, LZ4F_VERSION));
}

static const char *lz4_step(struct unpacker *unpacker)
{
	size_t taken = unpacker->input_size - unpacker->input_used;
	size_t given = unpacker->output_size - unpacker->output_used;
	size_t result = LZ4F_decompress(unpacker->lz4, unpacker->output + unpacker->output_used, &given,
					unpacker->input + unpacker->input_used, &taken, NULL);

	unpacker->input_used += taken;
	unpacker->output_used += given;
	unpacker->is_at_frame_end = !result;
	return LZ4F_isError(result) ? LZ4F_getErrorName(result) : NULL;
}

static void lz4_end(struct unpacker *unpacker)
{
	LZ4F_freeDecompressionContext(unpacker->lz4);
}

static bool xz_begin(struct unpacker *unpacker)
{
	return lzma_stream_decoder(&unpacker->xz, MAX_CORE_WINDOW, 0) == LZMA_OK;
}

static const char *xz_step(struct unpacker *unpacker)
{
	lzma_stream *xz = &unpacker->xz;

	xz->next_in = unpacker->input + unpacker->input_used;
	xz->avail_in = unpacker->input_size - unpacker->input_used;
	xz->next_out = unpacker->output + unpacker->output_used;
	xz->avail_out = unpacker->output_size - unpacker->output_used;

	lzma_ret result = lzma_code(xz, LZMA_RUN);

	unpacker->input_used = unpacker->input_size - xz->avail_in;
	unpacker->output_used = unpacker->output_size - xz->avail_out;
	unpacker->is_at_frame_end = result == LZMA_STREAM_END;
	if (result == LZMA_MEMLIMIT_ERROR)
		return "its dictionary is larger than the limit";
	return result == LZMA_OK || (result == LZMA_STREAM_END && xz_begin(unpacker)) ? NULL : "its data is damaged";
}

static void xz_end(struct unpacker *unpacker)
{
	lzma_end(&unpacker->xz);
}

static const struct codec *codec_of(int descriptor)
{
	static const struct codec codecs[] = {
		{ "\x28\xb5\x2f\xfd", zstd_begin, zstd_step, zstd_end },
		{ "\x04\x22\x4d\x18", lz4_begin, lz4_step, lz4_end },
		{ "\3757zX", xz_begin, xz_step, xz_end },
	};
	char magic[MAGIC_SIZE];

	if (pread(descriptor, magic, sizeof(magic), 0) == sizeof(magic))
		array_each (codec, codecs)
			if (memcmp(magic, codec->magic, sizeof(magic)) == 0)
				return codec;
	return NULL;
}

bool is_packed(int descriptor)
{
	return codec_of(descriptor);
}

static void unpacker_init(struct unpacker *unpacker, int descriptor, size_t output_size)
{
	memset(unpacker, 0, sizeof(*unpacker));
	unpacker->codec = codec_of(descriptor);
	unpacker->descriptor = descriptor;
	unpacker->input = must_allocate(INPUT_SIZE, 1);
	unpacker->output = must_allocate(output_size, 1);
	unpacker->output_size = output_size;
	if (unpacker->codec && !unpacker->codec->begin(unpacker))
		out_of_memory();
}

static void unpacker_deinit(struct unpacker *unpacker)
{
	if (unpacker->codec)
		unpacker->codec->end(unpacker);
	free(unpacker->input);
	free(unpacker->output);
}

/* Fills the output anew, which only the last time is not full. What came before a failure is in it too. */
static bool unpack_next(struct unpacker *unpacker)
{
	for (unpacker->output_used = 0; unpacker->output_used < unpacker->output_size;) {
		if (unpacker->input_used == unpacker->input_size) {
			ssize_t count =
				pread(unpacker->descriptor, unpacker->input, INPUT_SIZE, (off_t)unpacker->position);

			if (count < 0)
				return fail_errno("cannot read it");
			if (!count && unpacker->is_at_frame_end)
				return true;
			unpacker->position += (uint64_t)count;
			unpacker->input_size = (size_t)count;
			unpacker->input_used = 0;
		}
		size_t before = unpacker->output_used;
		const char *problem = unpacker->codec->step(unpacker);

		if (!unpacker->input_size && unpacker->output_used == before)
			return fail("it is cut short");
		if (problem)
			return fail("%s", problem);
	}
	return true;
}

bool read_unpacked_head(int descriptor, uint8_t *head, size_t size)
{
	CLEANUP(unpacker_deinit) struct unpacker unpacker;

	unpacker_init(&unpacker, descriptor, size);
	if (!unpacker.codec)
		return pread(descriptor, head, size, 0) == (ssize_t)size;
	unpack_next(&unpacker);
	memcpy(head, unpacker.output, size);
	return unpacker.output_used == size;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
	return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Skips the pages that are all zeros, and adds the others to `*stored`. */
static bool write_sparsely(int file, uint64_t position, const uint8_t *bytes, size_t size, uint64_t *stored)
{
	for (size_t start = 0, end = 0; start < size; start = end = end + SMALLEST_PAGE) {
		while (end < size && !is_zero(bytes + end, min_u64(SMALLEST_PAGE, size - end)))
			end = min_u64(end + SMALLEST_PAGE, size);
		*stored += end - start;
		for (ssize_t count; start < end; start += (size_t)count)
			if ((count = pwrite(file, bytes + start, end - start, (off_t)(position + start))) < 0)
				return false;
	}
	return true;
}

static bool unpack_into(int descriptor, int file, char **problem)
{
	CLEANUP(unpacker_deinit) struct unpacker unpacker;
	uint64_t size = 0;
	uint64_t stored = 0;

	unpacker_init(&unpacker, descriptor, OUTPUT_SIZE);
	if (!unpacker.codec)
		return fail("it changed while it was read");
	do {
		if (!unpack_next(&unpacker))
			*problem = must_copy(error_message());
		if (!write_sparsely(file, size, unpacker.output, unpacker.output_used, &stored))
			return fail_errno("cannot write in %s", temporary_folder());
		size += unpacker.output_used;
		if (size > MAX_UNPACKED_CORE_SIZE ||
		    (stored > MAX_UNPACKED_SIZE && !is_within_expansion(unpacker.position, stored)))
			return fail("it unpacks to more than the limit; unpack it yourself first");
	} while (!*problem && unpacker.output_used == OUTPUT_SIZE);
	return ftruncate(file, (off_t)size) == 0 || fail_errno("cannot write in %s", temporary_folder());
}

int unpack_to_file(int descriptor, char **problem)
{
	int file = create_scratch_file();

	if (file >= 0 && unpack_into(descriptor, file, problem))
		return file;
	if (error_number())
		error_prefix("unpacking it (TMPDIR names another place)");
	cleanup_descriptor(&file);
	return -1;
}
