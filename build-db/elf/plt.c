/* Names PLT stubs after the symbol whose GOT slot each jumps through. */
#include <inttypes.h>

#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"
#include "build-db/read/source.h"

struct slot {
	uint64_t address, addend;
	uint32_t symbol; /* 0 for an IFUNC of the file's own */
};

struct got {
	uint64_t address;
	VECTOR(struct slot) slots;
	struct symbol_table symbols;
};

static bool is_plt(const struct elf_section *section)
{
	return section->header.sh_flags & SHF_EXECINSTR &&
	       (starts_with(section->name, ".plt") || equal(section->name, ".iplt"));
}

static void find_slots(const struct elf_file *file, struct got *got)
{
	struct relocation relocation;

	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (!holds_relocations(&section) || !(section.header.sh_flags & SHF_ALLOC))
			continue;
		struct relocations relocations = relocations_in(file, &section);
		bool is_for_plt = ends_with(section.name, "plt");

		while (next_relocation(&relocations, &relocation))
			if (relocation.symbol || is_for_plt)
				vector_push(&got->slots,
					    (struct slot){ relocation.offset, relocation.addend, relocation.symbol });
	}
	vector_sort_by_key(&got->slots);
}

/* Of the stub that jumps through the slot at `address`. To be freed; NULL if that is no slot. */
static char *stub_name(struct source *source, const struct got *got, uint64_t address)
{
	size_t count = vector_count_up_to(&got->slots, address);
	const struct slot *slot = count ? &got->slots.items[count - 1] : NULL;
	struct elf_symbol symbol;

	if (!slot || slot->address != address)
		return NULL;
	if (!slot->symbol)
		return must_format("*ABS*+0x%" PRIx64 "@plt", slot->addend);

	const char *name = symbol_at(&got->symbols, slot->symbol, &symbol)
				   ? read_name(source, got->symbols.strings, symbol.entry.st_name)
				   : NULL;

	return name && *name ? must_format("%s@plt", name) : NULL;
}

static void name_stubs(struct source *source, const struct elf_section *plt, const struct got *got)
{
	const uint8_t *bytes = elf_section_bytes(source->file, plt);
	const struct section *section = loaded_section(source, plt->index);

	for (uint64_t offset = 0; bytes && section && offset < section->size;) {
		struct code code = { bytes + offset, section->size - offset, section->address + offset };
		uint64_t address = 0;
		unsigned size = source->arch->decode_plt(code, got->address, &address);
		auto_free char *name = size ? stub_name(source, got, address) : NULL;

		if (!name) {
			offset += source->arch->plt_alignment;
			continue;
		}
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
	if (!source->arch->decode_plt || is_relocatable(source) || !(source->object->flags & OBJECT_HAS_FILE_OFFSETS))
		return;

	struct got got = { .symbols = symbol_table_of_type(source->file, SHT_DYNSYM) };

	dynamic_value(source->file, DT_PLTGOT, &got.address);
	find_slots(source->file, &got);
	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);)
		if (is_plt(&section))
			name_stubs(source, &section, &got);
	vector_free(&got.slots);
}
