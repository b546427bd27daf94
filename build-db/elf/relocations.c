#include "build-db/elf/relocations.h"

/* A CREL section starts with its count, above these bits. */
enum {
	HEADER_SHIFT_MASK = 3,
	HEADER_HAS_ADDENDS = 4,
	HEADER_BITS = 3
};

/* An entry starts with the change of its offset, above the bits that say which other changes follow. */
enum {
	CHANGES_SYMBOL = 1,
	CHANGES_TYPE = 2,
	CHANGES_ADDEND = 4
};

struct relocations relocations_in(const struct elf_file *file, const struct elf_section *section)
{
	const uint8_t *bytes = elf_section_bytes(file, section);
	struct relocations relocations = { .address_bits = 8 * elf_address_size(file) };

	if (!holds_relocations(section))
		return relocations;
	if (!bytes || section->header.sh_flags & SHF_COMPRESSED)
		return (struct relocations){ .is_damaged = true };
	if (section->header.sh_type != SECTION_TYPE_CREL) {
		Elf_Data *table = elf_getdata(section->handle, NULL);

		relocations.table = table;
		relocations.is_damaged = !table;
		relocations.count = table ? table->d_size / gelf_fsize(file->elf, table->d_type, 1, EV_CURRENT) : 0;
		return relocations;
	}
	relocations.changes = cursor_over(bytes, section->header.sh_size, false);

	uint64_t header = cursor_uleb128(&relocations.changes);

	relocations.count = header >> HEADER_BITS;
	relocations.latest.has_addend = header & HEADER_HAS_ADDENDS;
	relocations.offset_shift = header & HEADER_SHIFT_MASK;
	return relocations;
}

static bool read_from_table(Elf_Data *table, int index, struct relocation *relocation)
{
	GElf_Rela full = { 0 };
	GElf_Rel plain;

	if (table->d_type == ELF_T_RELA) {
		if (!gelf_getrela(table, index, &full))
			return false;
	} else if (gelf_getrel(table, index, &plain)) {
		full = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	} else {
		return false;
	}
	*relocation = (struct relocation){ .offset = full.r_offset,
					   .addend = (uint64_t)full.r_addend,
					   .type = GELF_R_TYPE(full.r_info),
					   .symbol = (uint32_t)GELF_R_SYM(full.r_info),
					   .has_addend = table->d_type == ELF_T_RELA };
	return true;
}

/* The first number may need 67 bits, so its first byte is taken apart from the rest. */
static bool read_changes(struct relocations *relocations, struct relocation *relocation)
{
	struct cursor *changes = &relocations->changes;
	struct relocation *latest = &relocations->latest;
	unsigned flag_bits = latest->has_addend ? 3 : 2;
	unsigned first = cursor_byte(changes);
	uint64_t step = (first & 0x7f) >> flag_bits;

	if (first & 0x80)
		step |= cursor_uleb128(changes) << (7 - flag_bits);
	latest->offset += step << relocations->offset_shift;
	if (first & CHANGES_SYMBOL)
		latest->symbol += (uint32_t)cursor_sleb128(changes);
	if (first & CHANGES_TYPE)
		latest->type += (uint32_t)cursor_sleb128(changes);
	if (latest->has_addend && first & CHANGES_ADDEND)
		latest->addend += (uint64_t)cursor_sleb128(changes);
	latest->offset &= UINT64_MAX >> (64 - relocations->address_bits);
	latest->addend = sign_extend(latest->addend, relocations->address_bits);
	*relocation = *latest;
	return !changes->has_overrun;
}

bool next_relocation(struct relocations *relocations, struct relocation *relocation)
{
	if (relocations->is_damaged || relocations->position == relocations->count)
		return false;
	relocations->is_damaged = relocations->table
					  ? !read_from_table(relocations->table, (int)relocations->position, relocation)
					  : !read_changes(relocations, relocation);
	relocations->position++;
	return !relocations->is_damaged;
}
