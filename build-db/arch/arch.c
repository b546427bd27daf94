#include "build-db/arch/arch.h"

enum byte_order {
	EITHER,
	LITTLE,
	BIG
};

static const struct {
	const struct arch *arch;
	unsigned machine;
	bool is_64_bit;
	enum byte_order order;
} known[] = {
	{ &arch_x86_64, EM_X86_64, true, LITTLE },   { &arch_i386, EM_386, false, LITTLE },
	{ &arch_aarch64, EM_AARCH64, true, EITHER }, { &arch_arm, EM_ARM, false, EITHER },
	{ &arch_ppc64le, EM_PPC64, true, LITTLE },   { &arch_ppc64, EM_PPC64, true, BIG },
	{ &arch_s390x, EM_S390, true, BIG },         { &arch_riscv64, EM_RISCV, true, LITTLE },
	{ &arch_riscv32, EM_RISCV, false, LITTLE },
};

static const struct arch other = { .page_shift = 12 };

const struct arch *arch_of_elf(unsigned machine, bool is_64_bit, bool big_endian)
{
	array_each (row, known)
		if (row->machine == machine && row->is_64_bit == is_64_bit && row->order != (big_endian ? LITTLE : BIG))
			return row->arch;
	return &other;
}

const struct arch *arch_named(const char *name)
{
	array_each (row, known)
		if (equal(row->arch->name, or_empty(name)))
			return row->arch;
	return &other;
}

const struct arch *arch_of_kernel_symbol(const char *name)
{
	array_each (row, known)
		if (row->arch->kernel_symbol && equal(row->arch->kernel_symbol, name))
			return row->arch;
	return NULL;
}

const struct relocation_rule *arch_relocation(const struct arch *arch, uint32_t type)
{
	for (const struct relocation_rule *rule = arch->relocations; rule && rule->action != RELOCATE_END; rule++)
		if (rule->type == type)
			return rule;
	return NULL;
}

bool arch_is_mapping_symbol(const struct arch *arch, const char *name)
{
	if (name[0] != '$' || !name[1] || !strchr(or_empty(arch->mapping_letters), name[1]))
		return false;
	return !name[2] || name[2] == '.' || (arch->mapping_names_isa && starts_with(name, "$xrv"));
}
