/* Searching a leaf's packed keys 32 at a time, without a branch that depends on them. */
#pragma once

#include "query/lib/container.h"

#if USES_AVX2
/* Eight keys take as many bytes as one takes bits, and must fit a 16-byte load. */
#define MAX_VECTOR_KEY_WIDTH 16

/* Each lane takes the four bytes in which its key starts, and compares the key where it lies in them. */
struct key_lanes {
	__m256i bytes, mask, limit;
};

static ALWAYS_INLINE __m256i eight_keys_above(const uint8_t *keys, const struct key_lanes *lanes)
{
	__m256i packed = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)keys));

	return _mm256_cmpgt_epi32(_mm256_and_si256(_mm256_shuffle_epi8(packed, lanes->bytes), lanes->mask),
				  lanes->limit);
}

/* A bit for each of 32 keys. It loads up to 64 bytes, whatever the leaf's size. */
static ALWAYS_INLINE uint64_t keys_above(const uint8_t *keys, uint64_t width, const struct key_lanes *lanes)
{
	__m256i low = _mm256_packs_epi32(eight_keys_above(keys, lanes), eight_keys_above(keys + width, lanes));
	__m256i high = _mm256_packs_epi32(eight_keys_above(keys + 2 * width, lanes),
					  eight_keys_above(keys + 3 * width, lanes));

	/* Packing works within each half of a vector, and so leaves the keys in this order. */
	return (uint32_t)_mm256_movemask_epi8(
		_mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

#define EIGHT_LANES(of, width)                                                                                         \
	{                                                                                                              \
		of(0, width), of(1, width), of(2, width), of(3, width), of(4, width), of(5, width), of(6, width),      \
			of(7, width)                                                                                   \
	}
#define KEY_BYTES(lane, width) ((lane) * (width) / 8 * 0x01010101 + 0x03020100)
#define KEY_SHIFT(lane, width) ((lane) * (width) % 8)
#define KEY_MASK(lane, width) (((1 << (width)) - 1) << KEY_SHIFT(lane, width))
#define KEY_LAYOUT(width)                                                                                              \
	{                                                                                                              \
		EIGHT_LANES(KEY_BYTES, width), EIGHT_LANES(KEY_SHIFT, width), EIGHT_LANES(KEY_MASK, width)             \
	}

static const struct key_layout {
	__v8si bytes, shift, mask;
} key_layouts[MAX_VECTOR_KEY_WIDTH + 1] = {
	KEY_LAYOUT(0),  KEY_LAYOUT(1),  KEY_LAYOUT(2),  KEY_LAYOUT(3),  KEY_LAYOUT(4),  KEY_LAYOUT(5),
	KEY_LAYOUT(6),  KEY_LAYOUT(7),  KEY_LAYOUT(8),  KEY_LAYOUT(9),  KEY_LAYOUT(10), KEY_LAYOUT(11),
	KEY_LAYOUT(12), KEY_LAYOUT(13), KEY_LAYOUT(14), KEY_LAYOUT(15), KEY_LAYOUT(16),
};

/* Of fewer than 64 ascending keys. */
static ALWAYS_INLINE uint64_t count_keys_up_to(const uint8_t *keys, uint64_t count, uint64_t width, uint64_t limit)
{
	const struct key_layout *layout = &key_layouts[width];
	__m256i limits = _mm256_set1_epi32((int)min_u64(limit, 1U << MAX_VECTOR_KEY_WIDTH));
	struct key_lanes lanes = { (__m256i)layout->bytes, (__m256i)layout->mask,
				   _mm256_sllv_epi32(limits, (__m256i)layout->shift) };
	uint64_t above = keys_above(keys, width, &lanes);

	if (unlikely(count > 32))
		above |= keys_above(keys + 4 * width, width, &lanes) << 32;
	return (uint64_t)__builtin_ctzll(above | 1ULL << count);
}
#endif
