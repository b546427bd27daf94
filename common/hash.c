#include "common/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/bytes.h"

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes, size, seed);
}

void hash_to_id(const void *bytes, size_t size, char id[HASH_ID_LENGTH + 1])
{
	XXH128_canonical_t digest;

	XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes, size));
	bytes_to_hex(digest.digest, sizeof(digest.digest), id);
}
