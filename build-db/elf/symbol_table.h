/* A symbol table with its strings. */
#pragma once

#include "build-db/elf/dynamic.h"
#include "common/memory.h"

struct symbol_table {
	const struct elf_file *file;
	Elf_Data *symbols, *strings;
	Elf_Data *extended_indexes, *versions, *version_definitions; /* may be NULL */
	size_t count;
	bool is_damaged; /* the section is there, but libelf cannot read it */
};

/* Empty if there is none. A file without section headers has its SHT_DYNSYM through the dynamic segment. */
struct symbol_table symbol_table_of_type(const struct elf_file *file, unsigned type);

struct elf_symbol {
	GElf_Sym entry;
	uint32_t section; /* the file's index; 0 for one that is undefined, absolute or common */
};

bool symbol_at(const struct symbol_table *table, size_t index, struct elf_symbol *symbol);
