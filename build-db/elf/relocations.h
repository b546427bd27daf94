/* The entries of a section of relocations, in any of the three encodings. */
#pragma once

#include "common/cursor.h"
#include "common/elf_file.h"

/* LLVM's compact encoding. */
#define SECTION_TYPE_CREL 0x40000014

struct relocation {
	uint64_t offset, addend;
	uint32_t type, symbol;
	bool has_addend; /* else the addend is in the place itself */
};

struct relocations {
	bool is_damaged; /* not all of them can be read */
	uint64_t count, position;
	Elf_Data *table; /* NULL for CREL, where each entry is a change to the one before */
	struct cursor changes;
	struct relocation latest;
	unsigned offset_shift, address_bits;
};

static inline bool holds_relocations(const struct elf_section *section)
{
	return section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL ||
	       section->header.sh_type == SECTION_TYPE_CREL;
}

/* Empty for any other kind of section. */
struct relocations relocations_in(const struct elf_file *file, const struct elf_section *section);
/* False past the end. */
bool next_relocation(struct relocations *relocations, struct relocation *relocation);
