#include "build-db/elf/symbol_table.h"

static struct symbol_table counted(struct symbol_table table)
{
	table.count = table.symbols ? table.symbols->d_size / gelf_fsize(table.file->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
	return table;
}

static struct symbol_table symbol_table_in(const struct elf_file *file, const struct elf_section *symbols)
{
	struct symbol_table table = { .file = file, .symbols = elf_getdata(symbols->handle, NULL) };
	bool is_dynamic = symbols->header.sh_type == SHT_DYNSYM;
	struct elf_section section;

	if (!table.symbols || table.symbols->d_type != ELF_T_SYM)
		return (struct symbol_table){ .file = file, .is_damaged = true };
	if (elf_section_at(file, symbols->header.sh_link, &section))
		table.strings = elf_rawdata(section.handle, NULL);
	for (section = (struct elf_section){ 0 }; elf_next_section(file, &section);) {
		if (section.header.sh_type == SHT_SYMTAB_SHNDX && section.header.sh_link == symbols->index)
			table.extended_indexes = elf_getdata(section.handle, NULL);
		else if (section.header.sh_type == SHT_GNU_versym && is_dynamic)
			table.versions = elf_getdata(section.handle, NULL);
		else if (section.header.sh_type == SHT_GNU_verdef && is_dynamic)
			table.version_definitions = elf_getdata(section.handle, NULL);
	}
	return counted(table);
}

static struct symbol_table symbol_table_of_segment(const struct elf_file *file)
{
	size_t count = dynamic_symbol_count(file);

	return counted((struct symbol_table){
		.file = file,
		.symbols =
			dynamic_data(file, DT_SYMTAB, gelf_fsize(file->elf, ELF_T_SYM, count, EV_CURRENT), ELF_T_SYM),
		.strings = dynamic_strings(file),
		.versions = dynamic_data(file, DT_VERSYM, count * sizeof(GElf_Versym), ELF_T_HALF),
		.version_definitions = dynamic_data(file, DT_VERDEF, SIZE_MAX, ELF_T_VDEF) });
}

struct symbol_table symbol_table_of_type(const struct elf_file *file, unsigned type)
{
	if (!file->section_count && type == SHT_DYNSYM)
		return symbol_table_of_segment(file);
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);)
		if (section.header.sh_type == type)
			return symbol_table_in(file, &section);
	return (struct symbol_table){ .file = file };
}

bool symbol_at(const struct symbol_table *table, size_t index, struct elf_symbol *symbol)
{
	Elf32_Word extended = 0;

	if (index >= table->count ||
	    !gelf_getsymshndx(table->symbols, table->extended_indexes, (int)index, &symbol->entry, &extended))
		return false;
	if (symbol->entry.st_shndx == SHN_XINDEX)
		symbol->section = extended;
	else
		symbol->section = symbol->entry.st_shndx < SHN_LORESERVE ? symbol->entry.st_shndx : 0;
	return true;
}
