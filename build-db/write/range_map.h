#pragma once

#include "build-db/model/object.h"
#include "build-db/write/container.h"

/* `rows` are in order, and the last holds no values. False if the map outgrows its 31-bit offsets. */
bool encode_range_map(const map_rows *rows, struct table *chunk);
/* Where in an encoded map the leaf of a key is. */
uint64_t range_map_leaf_offset(const struct table *chunk, uint64_t key);
