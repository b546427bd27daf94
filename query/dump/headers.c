#include "query/dump/headers.h"

bool parse_elf_header(const uint8_t bytes[sizeof(Elf64_Ehdr)], struct elf_header *header)
{
	struct cursor cursor = cursor_over(bytes, sizeof(Elf64_Ehdr), bytes[EI_DATA] == ELFDATA2MSB);
	unsigned word = bytes[EI_CLASS] == ELFCLASS64 ? 8 : 4;

	*header = (struct elf_header){ .word_size = word, .is_big_endian = cursor.is_big_endian };
	cursor_bytes(&cursor, EI_NIDENT);
	header->type = (unsigned)cursor_unsigned(&cursor, 2);
	header->machine = (unsigned)cursor_unsigned(&cursor, 2);
	cursor_bytes(&cursor, 4 + word); /* the version and the entry point */
	header->segments_offset = cursor_unsigned(&cursor, word);
	header->sections_offset = cursor_unsigned(&cursor, word);
	cursor_bytes(&cursor, 4 + 2); /* the flags and the header's size */
	header->segment_entry_size = (unsigned)cursor_unsigned(&cursor, 2);
	header->segment_count = (unsigned)cursor_unsigned(&cursor, 2);
	return memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

struct program_header parse_program_header(const struct elf_header *header, struct cursor *cursor)
{
	unsigned word = header->word_size;
	struct program_header segment = { .type = (uint32_t)cursor_unsigned(cursor, 4) };

	if (word == 8)
		segment.flags = (uint32_t)cursor_unsigned(cursor, 4);
	segment.offset = cursor_unsigned(cursor, word);
	segment.address = cursor_unsigned(cursor, word);
	segment.physical_address = cursor_unsigned(cursor, word);
	segment.file_size = cursor_unsigned(cursor, word);
	segment.memory_size = cursor_unsigned(cursor, word);
	if (word == 4)
		segment.flags = (uint32_t)cursor_unsigned(cursor, 4);
	segment.alignment = cursor_unsigned(cursor, word);
	return segment;
}
