/* XXH3, compiled in: a call through a shared library costs more than hashing a short name. */
#pragma once

#include "common/util.h"

#define HASH_ID_LENGTH 32

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);
/* XXH3-128, in hex. */
void hash_to_id(const void *bytes, size_t size, char id[HASH_ID_LENGTH + 1]);

static inline uint64_t hash_string(const char *string)
{
	return hash_bytes(string, strlen(string), 0);
}
