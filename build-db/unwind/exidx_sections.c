/* Finds a file's `.ARM.exidx` tables, and what they point to. */
#include "build-db/elf/relocate.h"
#include "build-db/elf/symbol_table.h"
#include "build-db/unwind/exidx.h"

static void add_part(struct exidx_object *object, const struct elf_file *file, uint64_t key, uint64_t offset,
		     uint64_t size)
{
	const uint8_t *bytes = elf_bytes(file, offset, size);

	if (bytes && size)
		vector_push(&object->parts,
			    (struct loaded_bytes){ key, cursor_over(bytes, size, elf_is_big_endian(file)) });
}

static void list_parts(const struct source *source, struct exidx_object *object)
{
	const struct elf_file *file = source->file;

	for (struct elf_section section = { 0 }; elf_next_section(file, &section);)
		if (loaded_section(source, section.index) && section.header.sh_type != SHT_NOBITS)
			add_part(object, file, loaded_section(source, section.index)->key, section.header.sh_offset,
				 section.header.sh_size);
	vector_each (segment, &source->object->segments)
		if (!file->section_count)
			add_part(object, file, segment->address, segment->file_offset, segment->file_size);
	vector_sort_by_key(&object->parts);
}

/* The model's symbols have lost the bit that marks Thumb code. */
static void list_functions(const struct source *source, unsigned table_type, struct exidx_object *object)
{
	struct symbol_table table = symbol_table_of_type(source->file, table_type);
	struct elf_symbol symbol;

	for (size_t i = 0; symbol_at(&table, i, &symbol); i++) {
		const struct section *section = loaded_section(source, symbol.section);
		uint64_t value = symbol.entry.st_value;

		if (section && GELF_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
			vector_push(
				&object->functions,
				(struct arm_function){ (value & ~1ULL) + (is_relocatable(source) ? section->key : 0),
						       symbol.entry.st_size, value & 1 });
	}
}

static bool read_section(const struct source *source, const struct exidx_object *object,
			 const struct elf_section *section)
{
	const uint8_t *bytes = elf_section_bytes(source->file, section);
	auto_text text copy = { 0 };

	if (!bytes)
		return true;
	put_bytes(&copy, bytes, section->header.sh_size);
	return (!is_relocatable(source) || relocate_section(source, section, &copy)) &&
	       read_exidx(object, cursor_over(copy.items, copy.count, elf_is_big_endian(source->file)),
			  is_relocatable(source) ? 0 : section->header.sh_addr, &source->object->unwind);
}

static bool read_segment(const struct source *source, const struct exidx_object *object)
{
	const struct elf_file *file = source->file;
	GElf_Phdr header;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &header); i++) {
		const uint8_t *bytes = elf_bytes(file, header.p_offset, header.p_filesz);

		if (header.p_type == PT_ARM_EXIDX && bytes)
			return read_exidx(object, cursor_over(bytes, header.p_filesz, elf_is_big_endian(file)),
					  header.p_vaddr, &source->object->unwind);
	}
	return true;
}

void read_exidx_sections(struct source *source)
{
	struct exidx_object object = { 0 };

	if (source->file->header.e_machine != EM_ARM)
		return;
	list_parts(source, &object);
	list_functions(source, SHT_SYMTAB, &object);
	list_functions(source, SHT_DYNSYM, &object);
	vector_sort_by_key(&object.functions);

	bool is_read = source->file->section_count || read_segment(source, &object);

	/* A module has a table for each section of code. */
	for (struct elf_section section = { 0 }; is_read && elf_next_section(source->file, &section);)
		is_read = section.header.sh_type != SHT_ARM_EXIDX || read_section(source, &object, &section);
	if (!is_read) {
		error_prefix("some unwind rules are missing: .ARM.exidx");
		fall_short(source, error_message());
	}
	describe_other_functions(&object, &source->object->unwind);
	vector_free(&object.parts);
	vector_free(&object.functions);
}
