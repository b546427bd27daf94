/* Variables with fixed places, from any source. */
#pragma once

#include "build-db/model/object.h"
#include "schema/variables.h"

struct placed_global {
	uint64_t key;
	const char *name;
	uint32_t type;
	uint8_t flags;
};
typedef VECTOR(struct placed_global) placed_globals;

/* Sorts them, and stores them in CHUNK_GLOBALS and CHUNK_GLOBAL_NAMES. */
void store_placed_globals(placed_globals *globals, struct object *object);
