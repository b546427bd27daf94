#include "query/vmcore/codecs.h"

#include <libdeflate.h>
#include <snappy-c.h>
#include <zstd.h>

#include "common/error.h"
#include "common/lzo.h"
#include "common/memory.h"
#include "query/dump/on_demand.h"

#define SNAPPY_LIBRARY "libsnappy.so.1"

/* It is loaded on first use, since its C++ library would slow every report. NULL if it is not installed. */
static __typeof__(snappy_uncompress) *load_snappy(void)
{
	static _Thread_local struct {
		DECLARE_POINTER(snappy_uncompress)
	} functions;
	static _Thread_local void *library;

	if (!library && (library = dlopen(SNAPPY_LIBRARY, RTLD_LAZY))) {
		FIND_FUNCTION(snappy_uncompress)
	}
	return functions.snappy_uncompress;
}

static bool inflate_page(struct cursor packed, uint8_t *page, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();

	if (!decompressor)
		out_of_memory();

	enum libdeflate_result result =
		libdeflate_zlib_decompress(decompressor, packed.next, cursor_left(&packed), page, size, NULL);

	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

bool unpack_page(unsigned codec, struct cursor packed, uint8_t *page, size_t size)
{
	size_t packed_size = cursor_left(&packed);
	size_t length = size;
	bool is_sound = false;

	switch (codec) {
	case CODEC_NONE:
		is_sound = packed_size == size && memcpy(page, packed.next, size);
		break;
	case CODEC_ZLIB:
		is_sound = inflate_page(packed, page, size);
		break;
	case CODEC_LZO:
		is_sound = unpack_lzo(packed, page, size);
		break;
	case CODEC_SNAPPY:
		if (!load_snappy())
			return fail("needs " SNAPPY_LIBRARY ", which is not installed");
		is_sound = load_snappy()((const char *)packed.next, packed_size, (char *)page, &length) == SNAPPY_OK &&
			   length == size;
		break;
	case CODEC_ZSTD:
		is_sound = ZSTD_decompress(page, size, packed.next, packed_size) == size;
		break;
	default:
		return fail("is damaged, or has an unknown compression");
	}
	return is_sound || fail("is damaged");
}
