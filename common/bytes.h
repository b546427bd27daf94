/* Integers of a stated byte order, at any alignment. */
#pragma once

#include <endian.h>

#include "common/util.h"

static inline uint64_t load_le64(const uint8_t *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return le64toh(value);
}

static inline uint32_t load_le32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static inline uint64_t load_integer(const uint8_t *bytes, unsigned size, bool big_endian)
{
	uint64_t value = 0;

	/* Compilers do not turn the loop into one load. */
	if (size == 4)
		return big_endian ? __builtin_bswap32(load_le32(bytes)) : load_le32(bytes);
	if (size == 8)
		return big_endian ? __builtin_bswap64(load_le64(bytes)) : load_le64(bytes);
	for (unsigned i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return value;
}

static inline void store_integer(uint8_t *bytes, unsigned size, bool big_endian, uint64_t value)
{
	uint32_t word = big_endian ? htobe32((uint32_t)value) : htole32((uint32_t)value);

	if (size == 4)
		memcpy(bytes, &word, sizeof(word));
	else
		for (unsigned i = 0; i < size; i++, value >>= 8)
			bytes[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
	uint64_t sign = 1ULL << (bits - 1) % 64;

	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* `hex` has room for 2 * size + 1 characters. */
static inline void bytes_to_hex(const uint8_t *bytes, size_t size, char *hex)
{
	for (size_t i = 0; i < size; i++) {
		*hex++ = "0123456789abcdef"[bytes[i] >> 4];
		*hex++ = "0123456789abcdef"[bytes[i] & 15];
	}
	*hex = 0;
}
