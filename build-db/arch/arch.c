#include "build-db/arch/arch.h"

static const struct arch_rules *const known[ARCH_COUNT] = {
	[ARCH_X86_64] = &arch_x86_64, [ARCH_I386] = &arch_i386,       [ARCH_AARCH64] = &arch_aarch64,
	[ARCH_ARM] = &arch_arm,       [ARCH_PPC64LE] = &arch_ppc64le, [ARCH_PPC64] = &arch_ppc64,
	[ARCH_S390X] = &arch_s390x,   [ARCH_RISCV64] = &arch_riscv64, [ARCH_RISCV32] = &arch_riscv32,
};

static const struct arch_rules *rules_of(const struct architecture *architecture)
{
	static const struct arch_rules other = { .page_shift = 12 };

	return architecture ? known[architecture->id] : &other;
}

const struct arch_rules *arch_of_elf(const struct elf_file *file)
{
	return rules_of(
		architecture_of_elf(file->header.e_machine, elf_address_size(file) == 8, elf_is_big_endian(file)));
}

const struct arch_rules *arch_named(const char *name)
{
	return rules_of(architecture_named(name));
}

const struct arch_rules *arch_of_kernel_symbol(const char *name)
{
	array_each (row, known)
		if ((*row)->kernel_symbol && equal((*row)->kernel_symbol, name))
			return *row;
	return NULL;
}

const struct relocation_rule *arch_relocation(const struct arch_rules *arch, uint32_t type)
{
	for (const struct relocation_rule *rule = arch->relocations; rule && rule->action != RELOCATE_END; rule++)
		if (rule->type == type)
			return rule;
	return NULL;
}

bool arch_is_mapping_symbol(const struct arch_rules *arch, const char *name)
{
	if (name[0] != '$' || !name[1] || !strchr(or_empty(arch->mapping_letters), name[1]))
		return false;
	return !name[2] || name[2] == '.' || (arch->mapping_names_isa && starts_with(name, "$xrv"));
}
