/* LZO1X is decoded here because liblzo2 is under the GPL. The format: Linux's Documentation/staging/lzo.rst. */
#pragma once

#include "common/cursor.h"

/* False unless the stream, over which the cursor is little-endian, is sound and gives just `size` bytes. */
bool unpack_lzo(struct cursor packed, uint8_t *bytes, size_t size);
