/* Names PLT stubs after the symbol whose GOT slot each jumps through. */
#include <inttypes.h>

#include "build-db/read/source.h"
#include "build-db/read/symbol_table.h"

struct slot {
	uint64_t address, addend;
	const char *name; /* NULL for an IFUNC of the file's own */
};
typedef VECTOR(struct slot) slot_list;

static bool is_plt(const struct elf_section *section)
{
	return section->header.sh_flags & SHF_EXECINSTR &&
	       (starts_with(section->name, ".plt") || equal(section->name, ".iplt"));
}

static void find_slots(const struct elf_file *file, slot_list *slots)
{
	struct symbol_table table = symbol_table_of_type(file, SHT_DYNSYM);
	struct relocation relocation;
	struct elf_symbol symbol;

	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (!holds_relocations(&section) || !(section.header.sh_flags & SHF_ALLOC))
			continue;
		Elf_Data *relocations = elf_getdata(section.handle, NULL);

		for (size_t i = 0; relocation_at(relocations, i, &relocation); i++) {
			struct slot slot = { relocation.offset, relocation.addend, NULL };

			if (relocation.symbol && symbol_at(&table, relocation.symbol, &symbol))
				slot.name = string_in(table.strings, symbol.entry.st_name);
			if (slot.name || ends_with(section.name, "plt"))
				vector_push(slots, slot);
		}
	}
	vector_sort_by_key(slots);
}

static void name_stubs(struct source *source, const struct elf_section *plt, const slot_list *slots, uint64_t got)
{
	const uint8_t *bytes = elf_section_bytes(source->file, plt);
	const struct section *section = loaded_section(source, plt->index);

	for (uint64_t offset = 0; bytes && section && offset < section->size;) {
		struct code code = { bytes + offset, section->size - offset, section->address + offset };
		uint64_t address = 0;
		unsigned size = source->arch->decode_plt(code, got, &address);
		size_t count = size ? vector_count_up_to(slots, address) : 0;

		if (!count || slots->items[count - 1].address != address) {
			offset += source->arch->plt_alignment;
			continue;
		}
		const struct slot *slot = &slots->items[count - 1];
		auto_free char *name = slot->name ? must_format("%s@plt", slot->name)
						  : must_format("*ABS*+0x%" PRIx64 "@plt", slot->addend);

		vector_push(&source->object->symbols, (struct symbol){ .key = section->key + offset,
								       .size = size,
								       .name = object_string(source->object, name),
								       .section = source->section_numbers[plt->index],
								       .flags = SYMBOL_FUNCTION,
								       .origin = ORIGIN_PLT });
		offset += size;
	}
}

void read_plt(struct source *source)
{
	slot_list slots = { 0 };
	uint64_t got = 0;

	if (!source->arch->decode_plt || is_relocatable(source) || !(source->object->flags & OBJECT_HAS_FILE_OFFSETS))
		return;
	dynamic_value(source->file, DT_PLTGOT, &got);
	find_slots(source->file, &slots);
	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);)
		if (is_plt(&section))
			name_stubs(source, &section, &slots, got);
	vector_free(&slots);
}
