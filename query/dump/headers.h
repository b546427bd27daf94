/* ELF headers of either class and byte order. A dump starts with them, and a core's memory has its objects'. */
#pragma once

#include <elf.h>

#include "common/cursor.h"

struct elf_header {
	unsigned word_size, type, machine;
	bool is_big_endian;
	uint64_t segments_offset, sections_offset;
	unsigned segment_entry_size, segment_count;
};

struct program_header {
	uint64_t address, physical_address, memory_size, offset, file_size, alignment;
	uint32_t type, flags;
};

/* False unless the bytes are an ELF header. */
bool parse_elf_header(const uint8_t bytes[sizeof(Elf64_Ehdr)], struct elf_header *header);
struct program_header parse_program_header(const struct elf_header *header, struct cursor *cursor);

static inline unsigned program_header_size(const struct elf_header *header)
{
	return header->word_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}
