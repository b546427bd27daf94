/* The compressions that a kernel's build offers: gzip, bzip2, lzma, xz, lzop, lz4 and zstd. */
#pragma once

#include "common/cursor.h"
#include "common/text.h"

bool is_packed_payload(struct cursor payload);
bool unpack_payload(struct cursor payload, text *bytes);
/* Up to the limit for a kernel. */
bool read_kernel_file(const char *path, text *bytes);
