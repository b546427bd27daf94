#pragma once

#include "build-db/write/chunks.h"

/* Tells a reader about where the data of each key lies. The maps and tables that it points into must be encoded. */
void encode_guide(const struct object *object, struct table chunks[CHUNK_TYPE_COUNT]);
