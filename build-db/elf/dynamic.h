/* What the dynamic segment leads to. It needs no section headers. */
#pragma once

#include "common/elf_file.h"

bool dynamic_value(const struct elf_file *file, int64_t tag, uint64_t *value);
/* `size` bytes at the address that `tag` holds, or with SIZE_MAX the rest of that segment. NULL if absent. */
Elf_Data *dynamic_data(const struct elf_file *file, int64_t tag, size_t size, Elf_Type type);
Elf_Data *dynamic_strings(const struct elf_file *file);
size_t dynamic_symbol_count(const struct elf_file *file);

/* NULL unless a whole string of at most MAX_NAME_LENGTH is there. */
static inline const char *string_in(const Elf_Data *strings, uint64_t offset)
{
	if (!strings || !strings->d_buf || offset >= strings->d_size)
		return NULL;
	const char *string = (const char *)strings->d_buf + offset;

	return memchr(string, 0, min_u64(strings->d_size - offset, MAX_NAME_LENGTH + 1)) ? string : NULL;
}
