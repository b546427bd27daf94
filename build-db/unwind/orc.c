#include "build-db/unwind/orc.h"

#include <dwarf.h>

#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"
#include "common/cursor.h"

#define WORD 8
#define CACHE_BITS 10

enum orc_format {
	ORC_4_14, /* flags: two bits of type, then "end of stack" */
	ORC_6_3,  /* two bits of type, "signal", "end of stack" */
	ORC_6_4,  /* three bits of type, "signal" */
};

/* As Linux 6.4 numbers them. The older formats start at ORC_CALL. */
enum orc_type {
	ORC_UNDEFINED,
	ORC_END_OF_STACK,
	ORC_CALL,
	ORC_REGS,
	ORC_REGS_PARTIAL
};

/* As they were numbered before Linux 7.1. */
enum orc_register {
	ORC_NO_REGISTER,
	ORC_PREVIOUS_SP,
	ORC_DX,
	ORC_DI,
	ORC_BP,
	ORC_SP,
	ORC_R10,
	ORC_R13,
	ORC_BP_INDIRECT,
	ORC_SP_INDIRECT,
	ORC_AX
};

enum {
	RAX = 0,
	RDX = 1,
	RDI = 5,
	RBP = 6,
	RSP = 7,
	R10 = 10,
	R13 = 13
};

static unsigned sp_register(const struct orc_entry *entry)
{
	return entry->flags & 15;
}

static unsigned bp_register(const struct orc_entry *entry)
{
	return entry->flags >> 4 & 15;
}

/*
 * Neither the release nor the hash in `.orc_header` settles the format: distributions backport formats without the
 * header, and a new register changes the hash. The entries do, since a call has type 0 in the older ones, and
 * only 6.3's sets the third bit in a frame.
 */
static enum orc_format format_of(const orc_table *table)
{
	bool has_old_call = false;
	bool has_6_3_bit = false;

	vector_each (entry, table) {
		has_old_call |= sp_register(entry) && !(entry->flags >> 8);
		has_6_3_bit |= entry->flags >> 8 & (sp_register(entry) ? 4 : 8);
	}
	if (!has_old_call)
		return ORC_6_4;
	return has_6_3_bit ? ORC_6_3 : ORC_4_14;
}

static unsigned type_of(const struct orc_entry *entry, enum orc_format format)
{
	unsigned bits = entry->flags >> 8;

	if (format == ORC_6_4)
		return bits & 7;
	if (sp_register(entry))
		return ORC_CALL + (bits & 3);
	return bits & (format == ORC_6_3 ? 8 : 4) ? ORC_END_OF_STACK : ORC_UNDEFINED;
}

static bool is_signal(const struct orc_entry *entry, enum orc_format format)
{
	if (format == ORC_4_14)
		return type_of(entry, format) != ORC_CALL;
	return entry->flags >> 8 & (format == ORC_6_3 ? 4 : 8);
}

/* `expression` is room for the rule's one expression. */
static bool add_cfa(const struct orc_entry *entry, struct unwind_rule *rule, uint8_t expression[7])
{
	static const uint8_t bases[] = {
		[ORC_DX] = RDX,  [ORC_DI] = RDI,  [ORC_BP] = RBP, [ORC_SP] = RSP,
		[ORC_R10] = R10, [ORC_R13] = R13, [ORC_AX] = RAX,
	};
	unsigned base = sp_register(entry);
	uint16_t offset = (uint16_t)entry->sp_offset;

	if ((base >= ORC_DX && base <= ORC_R13) || base == ORC_AX) {
		rule_add_sum(rule, UNWIND_CFA, CLAUSE_IS_SUM, bases[base], entry->sp_offset);
	} else if (base == ORC_BP_INDIRECT) {
		rule_add_sum(rule, UNWIND_CFA, CLAUSE_AT_SUM, RBP, entry->sp_offset);
	} else if (base == ORC_SP_INDIRECT) {
		/* The top of an interrupt's stack points into the stack that it interrupted. */
		const uint8_t program[] = {
			DW_OP_breg7, 0, DW_OP_deref, DW_OP_const2s, (uint8_t)offset, (uint8_t)(offset >> 8), DW_OP_plus
		};

		rule->clauses[rule->count++] = (struct unwind_clause){
			.target = UNWIND_CFA,
			.kind = CLAUSE_IS_EXPRESSION,
			.expression = memcpy(expression, program, sizeof(program)),
			.expression_size = sizeof(program),
		};
	}
	return rule->count;
}

/* The processor pushes ss, sp, flags, cs and ip. */
static void add_interrupt_frame(struct unwind_rule *rule, int32_t offset)
{
	rule_add_sum(rule, UNWIND_PC, CLAUSE_AT_SUM, UNWIND_CFA, offset);
	rule_add_sum(rule, RSP, CLAUSE_AT_SUM, UNWIND_CFA, offset + 3 * WORD);
}

static void add_pt_regs(struct unwind_rule *rule, bool with_bp)
{
	/* DWARF's numbers for r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si and di. */
	static const uint8_t saved[] = { 15, 14, 13, 12, 6, 3, 11, 10, 9, 8, 0, 2, 1, 4, 5 };
	int32_t offset = 0;

	array_each (number, saved) {
		if (*number != RBP || with_bp)
			rule_add_sum(rule, *number, CLAUSE_AT_SUM, UNWIND_CFA, offset);
		offset += WORD;
	}
	add_interrupt_frame(rule, offset + WORD); /* past orig_ax */
}

/* 0 for an entry that gives no rule. */
static uint32_t intern_entry(const struct orc_entry *entry, enum orc_format format, struct unwind_rules *rules)
{
	unsigned type = type_of(entry, format);
	unsigned bp_base = bp_register(entry);
	uint8_t expression[7];
	struct unwind_rule rule = { 0 };

	if (type == ORC_END_OF_STACK) {
		rule_add_sum(&rule, UNWIND_PC, CLAUSE_IS_UNDEFINED, 0, 0);
		return unwind_rules_intern(rules, &rule, FROM_ORC);
	}
	if (type == ORC_UNDEFINED || type > ORC_REGS_PARTIAL || !add_cfa(entry, &rule, expression))
		return 0;
	rule.is_signal_frame = is_signal(entry, format);
	if (bp_base == ORC_PREVIOUS_SP || bp_base == ORC_BP)
		rule_add_sum(&rule, RBP, CLAUSE_AT_SUM, bp_base == ORC_BP ? RBP : UNWIND_CFA, entry->bp_offset);
	else if (bp_base != ORC_NO_REGISTER)
		return 0;
	if (type == ORC_CALL)
		rule_add_sum(&rule, UNWIND_PC, CLAUSE_AT_SUM, UNWIND_CFA, -WORD);
	else if (type == ORC_REGS)
		add_pt_regs(&rule, bp_base == ORC_NO_REGISTER);
	else
		add_interrupt_frame(&rule, 0);
	return unwind_rules_intern(rules, &rule, FROM_ORC);
}

void add_orc_rules(orc_table *table, struct unwind_rules *rules)
{
	/* A kernel's 400,000 entries are of about a thousand kinds. */
	struct cached_rule {
		uint64_t entry;
		uint32_t value;
	} cache[1 << CACHE_BITS] = { 0 };
	enum orc_format format = format_of(table);
	uint32_t value = 0;

	vector_sort_by_key(table);
	for (size_t i = 0; i + 1 < table->count; i++) {
		const struct orc_entry *entry = &table->items[i];
		uint64_t bits = (uint64_t)entry->flags << 32 | (uint64_t)(uint16_t)entry->bp_offset << 16 |
				(uint16_t)entry->sp_offset;
		struct cached_rule *cached = &cache[bits * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS)];

		if (cached->entry != bits)
			*cached = (struct cached_rule){ bits, intern_entry(entry, format, rules) };
		/* The empty entry that ends one file's code has the address of the next file's first. */
		value = cached->value ?: value;
		if (entry[1].key == entry->key)
			continue;
		if (value)
			unwind_rules_cover(rules, entry->key, entry[1].key, value);
		value = 0;
	}
}

/*
 * Linux 7.1 numbered the registers anew, and distributions may backport that. Every function starts with its frame at
 * sp + 8, so the commonest register with that offset is sp. False if it has neither of its known numbers.
 */
static bool use_old_register_numbers(orc_table *table)
{
	static const uint8_t old_numbers[16] = {
		ORC_NO_REGISTER, ORC_AX,          ORC_DX,          ORC_SP, ORC_BP, ORC_DI, ORC_R10, ORC_R13,
		ORC_PREVIOUS_SP, ORC_SP_INDIRECT, ORC_BP_INDIRECT, 11,     12,     13,     14,      15,
	};
	size_t counts[16] = { 0 };
	unsigned sp = ORC_NO_REGISTER;

	vector_each (entry, table)
		if (entry->sp_offset == WORD && ++counts[sp_register(entry)] > counts[sp])
			sp = sp_register(entry);
	if (old_numbers[sp] != ORC_SP)
		return sp == ORC_SP;
	vector_each (entry, table)
		entry->flags = (uint16_t)((entry->flags & 0xff00) | old_numbers[bp_register(entry)] << 4 |
					  old_numbers[sp_register(entry)]);
	return true;
}

/* In a module, each entry's address is still a relocation. */
static bool relocate_entries(const struct source *source, const struct elf_section *addresses, orc_table *table)
{
	struct symbol_table symbols = symbol_table_of_type(source->file, SHT_SYMTAB);
	size_t count = 0;
	struct relocation relocation;
	struct elf_symbol symbol;

	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);) {
		if (!holds_relocations(&section) || section.header.sh_info != addresses->index)
			continue;

		struct relocations relocations = relocations_in(source->file, &section);

		for (; next_relocation(&relocations, &relocation); count++) {
			if (relocation.type != R_X86_64_PC32 || relocation.offset / 4 >= table->count ||
			    !symbol_at(&symbols, relocation.symbol, &symbol) || !loaded_section(source, symbol.section))
				return false;
			table->items[relocation.offset / 4].key =
				loaded_section(source, symbol.section)->key + symbol.entry.st_value + relocation.addend;
		}
	}
	return count == table->count;
}

/* `place` is where the addresses lie, each of which is a distance from itself. */
static void decode_entries(struct cursor addresses, uint64_t place, struct cursor fields, orc_table *table)
{
	vector_reserve(table, cursor_left(&addresses) / 4);
	for (; cursor_left(&addresses) >= 4; place += 4) {
		struct orc_entry *entry = &table->items[table->count++];

		entry->key = place + (uint64_t)cursor_signed(&addresses, 4);
		entry->sp_offset = (int16_t)cursor_signed(&fields, 2);
		entry->bp_offset = (int16_t)cursor_signed(&fields, 2);
		entry->flags = (uint16_t)cursor_unsigned(&fields, 2);
	}
}

bool read_loaded_orc(struct cursor addresses, uint64_t place, struct cursor entries, struct unwind_rules *rules)
{
	orc_table table = { 0 };

	if (cursor_left(&addresses) / 4 == cursor_left(&entries) / ORC_ENTRY_SIZE)
		decode_entries(addresses, place, entries, &table);

	bool is_known = use_old_register_numbers(&table);

	if (is_known)
		add_orc_rules(&table, rules);
	flatten_intervals(&rules->ranges);
	vector_free(&table);
	return is_known;
}

static bool read_entries(const struct source *source, orc_table *table)
{
	const struct elf_file *file = source->file;
	struct elf_section addresses;
	struct elf_section entries;

	if (!elf_section_named(file, ".orc_unwind_ip", &addresses) || !elf_section_bytes(file, &addresses) ||
	    !elf_section_named(file, ".orc_unwind", &entries) || !elf_section_bytes(file, &entries) ||
	    addresses.header.sh_size / 4 != entries.header.sh_size / ORC_ENTRY_SIZE)
		return false;

	struct cursor address = cursor_over(elf_section_bytes(file, &addresses), addresses.header.sh_size, false);
	struct cursor fields = cursor_over(elf_section_bytes(file, &entries), entries.header.sh_size, false);

	decode_entries(address, addresses.header.sh_addr, fields, table);
	return table->count && (!is_relocatable(source) || relocate_entries(source, &addresses, table));
}

void read_orc(const struct source *source, struct unwind_rules *rules)
{
	orc_table table = { 0 };

	if (source->file->header.e_machine == EM_X86_64 && read_entries(source, &table) &&
	    use_old_register_numbers(&table))
		add_orc_rules(&table, rules);
	vector_free(&table);
}
