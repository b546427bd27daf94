/* How indexing differs between the architectures of common/arch.h. Each is a file here, and a row in arch.c. */
#pragma once

#include <elf.h>

#include "build-db/arch/calls.h"
#include "build-db/model/object.h"
#include "common/arch.h"
#include "common/bytes.h"
#include "common/elf_file.h"

/* What a relocation in a debug section does with the symbol's value plus the addend. */
enum relocation_action {
	RELOCATE_END, /* of a table */
	RELOCATE_NOTHING,
	RELOCATE_SET,
	RELOCATE_RELATIVE, /* sets the distance from the place, as if its section lay at 0 */
	RELOCATE_ADD,
	RELOCATE_SUBTRACT,
};

#define ULEB128_BITS 0

struct relocation_rule {
	uint32_t type;
	enum relocation_action action;
	unsigned bits; /* of the field, or ULEB128_BITS */
};

/* Machine code at an address. */
struct code {
	const uint8_t *bytes;
	uint64_t size, address;
};

/* The room that the kernel puts before a module's code, as far as the module's file can tell. */
struct module_prefix {
	uint64_t least, most;
};

/* It grows with the number of symbols that have a relocation of such a type. Each list ends with 0. */
struct module_prefix_rule {
	const uint32_t *got_types, *plt_types;
	struct module_prefix (*measure)(const struct object *module, uint64_t got_count, uint64_t plt_count);
};

struct arch_rules {
	const struct architecture *architecture;
	const struct relocation_rule *relocations;

	const char *mapping_letters; /* x in `$x`; `d` marks data and the others code */
	bool mapping_names_isa;      /* `$xrv64i2p0` */
	bool has_thumb_bit;
	bool has_descriptors; /* where the file has `.opd` */

	/* The size of the PLT stub that `code` starts with, or 0, and the GOT slot through which it jumps. */
	unsigned (*decode_plt)(struct code code, uint64_t got, uint64_t *slot);
	unsigned plt_alignment;
	/* Adds a FACT_STUB for each piece of the section that a function branches to and that branches back. */
	void (*find_stubs)(struct object *object, struct code section, const struct symbol *function);

	const struct call_rules *calls;

	/* How the kernel loads a module. */
	unsigned page_shift;
	bool keeps_init_text;
	const char *const *growing_sections;            /* ends with NULL */
	const struct module_prefix_rule *module_prefix; /* may be NULL */
	const char *kernel_symbol;                      /* one that only this architecture's kernels define */
};

extern const struct arch_rules arch_x86_64, arch_i386, arch_aarch64, arch_arm, arch_ppc64, arch_ppc64le, arch_s390x,
	arch_riscv64, arch_riscv32;

/* Any other architecture gets one without rules, whose `architecture` is NULL. */
const struct arch_rules *arch_of_elf(const struct elf_file *file);
const struct arch_rules *arch_named(const char *name);
/* NULL if the name says nothing. */
const struct arch_rules *arch_of_kernel_symbol(const char *name);

/* NULL for a type that the architecture's table lacks. */
const struct relocation_rule *arch_relocation(const struct arch_rules *arch, uint32_t type);
bool arch_is_mapping_symbol(const struct arch_rules *arch, const char *name);

/* The `index`th little-endian 32-bit instruction, or 0 past the end. */
static inline uint32_t instruction_at(struct code code, uint64_t index)
{
	return index < code.size / 4 ? load_le32(code.bytes + 4 * index) : 0;
}
