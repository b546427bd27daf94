#include "build-db/elf/relocate.h"

#include <inttypes.h>

#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"

/* A large module's relocations are most of its file, and each is read once. */
#define RELOCATIONS_PER_RELEASE (1U << 19)

static uint64_t *symbol_keys(const struct source *source, const struct symbol_table *table)
{
	uint64_t *keys = must_allocate(table->count, sizeof(*keys));
	struct elf_symbol symbol;

	for (size_t i = 0; symbol_at(table, i, &symbol); i++) {
		const struct section *section = loaded_section(source, symbol.section);

		keys[i] = symbol.entry.st_value + (section ? section->key : 0);
		if (source->arch->has_thumb_bit && GELF_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
			keys[i] &= ~1ULL;
	}
	return keys;
}

static uint64_t combine(enum relocation_action action, uint64_t old, uint64_t value)
{
	if (action == RELOCATE_SET || action == RELOCATE_RELATIVE)
		return value;
	return action == RELOCATE_ADD ? old + value : old - value;
}

/* The field keeps the length that the assembler gave it. */
static void apply_uleb128(uint8_t *place, size_t room, enum relocation_action action, uint64_t value)
{
	uint64_t old = 0;
	size_t length = 0;

	do
		old |= (uint64_t)(place[length] & 0x7f) << 7 * length;
	while (place[length++] & 0x80 && length < min_u64(room, 10));
	value = combine(action, old, value);
	for (size_t i = 0; i < length; i++, value >>= 7)
		place[i] = (uint8_t)((place[i] & 0x80) | (value & 0x7f));
}

static bool apply(const struct relocation_rule *rule, const struct relocation *relocation, uint64_t key,
		  bool big_endian, text *bytes)
{
	unsigned size = (rule->bits + 7) / 8;

	if (relocation->offset >= bytes->count || size > bytes->count - relocation->offset)
		return fail("a relocation lies outside it");
	uint8_t *place = (uint8_t *)bytes->items + relocation->offset;

	if (rule->bits == ULEB128_BITS) {
		apply_uleb128(place, bytes->count - relocation->offset, rule->action, key + relocation->addend);
		return true;
	}
	if (rule->action == RELOCATE_RELATIVE)
		key -= relocation->offset;
	uint64_t old = load_integer(place, size, big_endian);
	uint64_t mask = UINT64_MAX >> (64 - rule->bits);
	uint64_t value = combine(rule->action, old, key + (relocation->has_addend ? relocation->addend : old));

	store_integer(place, size, big_endian, (old & ~mask) | (value & mask));
	return true;
}

static bool apply_all(const struct source *source, const struct elf_section *section, const uint64_t *keys,
		      size_t key_count, text *bytes)
{
	struct relocations relocations = relocations_in(source->file, section);
	struct relocation relocation;

	while (next_relocation(&relocations, &relocation)) {
		const struct relocation_rule *rule = arch_relocation(source->arch, relocation.type);

		if (relocations.position % RELOCATIONS_PER_RELEASE == 0)
			elf_file_release_pages(source->file);
		if (!rule)
			return fail("relocation type %" PRIu32 " is unknown for %s", relocation.type,
				    source->object->strings[OBJECT_ARCH]);
		if (rule->action == RELOCATE_NOTHING)
			continue;
		if (relocation.symbol >= key_count)
			return fail("a relocation names a symbol that does not exist");
		if (!apply(rule, &relocation, keys[relocation.symbol], elf_is_big_endian(source->file), bytes))
			return false;
	}
	return !relocations.is_damaged || fail("its relocations cannot be read");
}

bool relocate_section(const struct source *source, const struct elf_section *target, text *bytes)
{
	struct symbol_table table = symbol_table_of_type(source->file, SHT_SYMTAB);
	auto_free uint64_t *keys = symbol_keys(source, &table);

	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);)
		if (holds_relocations(&section) && section.header.sh_info == target->index &&
		    !apply_all(source, &section, keys, table.count, bytes))
			return false;
	return true;
}
