/* Compressed sections. */
#pragma once

#include "common/elf_file.h"
#include "common/text.h"

bool inflate_xz(const uint8_t *packed, size_t size, text *bytes);

static inline bool is_compressed(const struct elf_section *section)
{
	return section->header.sh_flags & SHF_COMPRESSED || starts_with(section->name, ".zdebug");
}

/* zlib, zstd, or GNU's `.zdebug`. Touches nothing of libelf's, so threads may run it at once. */
bool inflate_section(const struct elf_file *file, const struct elf_section *section, text *bytes);
