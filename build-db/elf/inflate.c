#include "build-db/elf/inflate.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "common/bytes.h"
#include "common/error.h"

#define COMPRESSION_ZSTD 2
#define XZ_MEMORY_LIMIT (256U << 20)

static bool check_size(uint64_t packed, uint64_t unpacked)
{
	if (unpacked <= MAX_UNPACKED_SIZE && is_within_expansion(packed, unpacked))
		return true;
	return fail("%" PRIu64 " bytes would unpack to %" PRIu64 " or more, which is past the limit", packed, unpacked);
}

bool inflate_xz(const uint8_t *packed, size_t size, text *bytes)
{
	CLEANUP(lzma_end) lzma_stream stream = { .next_in = packed, .avail_in = size };
	lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);

	while (status == LZMA_OK) {
		if (!check_size(size, bytes->count))
			return false;
		vector_reserve(bytes, (size_t)1 << 16);
		stream.next_out = (uint8_t *)bytes->items + bytes->count;
		stream.avail_out = min_u64(bytes->capacity - bytes->count, 1U << 24);
		status = lzma_code(&stream, LZMA_FINISH);
		bytes->count = stream.total_out;
	}
	return status == LZMA_STREAM_END || fail("damaged xz data");
}

static bool inflate_zlib(const uint8_t *packed, size_t size, text *bytes)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();

	if (!decompressor)
		out_of_memory();
	bool done = libdeflate_zlib_decompress(decompressor, packed, size, bytes->items, bytes->count, NULL) ==
		    LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(decompressor);
	return done || fail("damaged zlib data");
}

bool inflate_section(const struct elf_file *file, const struct elf_section *section, text *bytes)
{
	const uint8_t *packed = elf_section_bytes(file, section);
	bool is_gnu = !(section->header.sh_flags & SHF_COMPRESSED);
	size_t word = elf_address_size(file);
	size_t header_size = is_gnu ? 12 : 3 * word;

	if (!packed || section->header.sh_size < header_size || (is_gnu && memcmp(packed, "ZLIB", 4) != 0))
		return fail("its compression header is damaged");

	uint64_t method = is_gnu ? ELFCOMPRESS_ZLIB : load_integer(packed, 4, elf_is_big_endian(file));
	uint64_t size = is_gnu ? load_integer(packed + 4, 8, true)
			       : load_integer(packed + word, (unsigned)word, elf_is_big_endian(file));
	size_t packed_size = section->header.sh_size - header_size;

	if (method != ELFCOMPRESS_ZLIB && method != COMPRESSION_ZSTD)
		return fail("compression method %" PRIu64 " is unknown", method);
	if (!check_size(packed_size, size))
		return false;
	vector_reserve(bytes, size + 1);
	prefer_huge_pages(bytes->items, size);
	bytes->count = size;
	if (method == ELFCOMPRESS_ZLIB)
		return inflate_zlib(packed + header_size, packed_size, bytes);
	return ZSTD_decompress(bytes->items, size, packed + header_size, packed_size) == size ||
	       fail("damaged zstd data");
}
