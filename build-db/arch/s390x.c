#include "build-db/arch/arch.h"

#define PLT_STUB_SIZE 32

/* larl %r1, slot */
static unsigned decode_plt(struct code code, uint64_t got, uint64_t *slot)
{
	(void)got;
	if (code.size < PLT_STUB_SIZE || code.bytes[0] != 0xc0 || code.bytes[1] != 0x10)
		return 0;
	*slot = code.address + 2 * sign_extend(load_integer(code.bytes + 2, 4, true), 32);
	return PLT_STUB_SIZE;
}

static const uint32_t got_types[] = { R_390_GOT12,
				      R_390_GOT16,
				      R_390_GOT20,
				      R_390_GOT32,
				      R_390_GOT64,
				      R_390_GOTENT,
				      R_390_GOTPLT12,
				      R_390_GOTPLT16,
				      R_390_GOTPLT20,
				      R_390_GOTPLT32,
				      R_390_GOTPLT64,
				      R_390_GOTPLTENT,
				      0 };
static const uint32_t plt_types[] = { R_390_PLT16DBL, R_390_PLT32DBL, R_390_PLT32,    R_390_PLT64,
				      R_390_PLTOFF16, R_390_PLTOFF32, R_390_PLTOFF64, 0 };

/* The compiler lists such a module's indirect branches, so that the kernel can undo the expolines. */
static bool has_expolines(const struct object *module)
{
	vector_each (section, &module->sections)
		if (starts_with(section->name, ".s390_indirect_") || starts_with(section->name, ".s390_return_") ||
		    starts_with(section->name, ".text.__s390_indirect_jump"))
			return true;
	return false;
}

/*
 * As in module_frob_arch_sections(). A PLT entry has 20 bytes in Linux 4.15 and 22 in 5.10; between them, with
 * backports, either is possible. Expolines add an entry, unless the machine or the command line turns them off.
 */
static struct module_prefix measure_module_prefix(const struct object *module, uint64_t got_count, uint64_t plt_count)
{
	uint64_t version = kernel_version(module);
	uint64_t least_entry = version >= 5010 ? 22 : 20;
	uint64_t most_entry = version && version <= 4015 ? 20 : 22;

	return (struct module_prefix){ 8 * got_count + least_entry * plt_count,
				       8 * got_count +
					       most_entry * (plt_count + (plt_count && has_expolines(module))) };
}

const struct arch_rules arch_s390x = {
	.architecture = &architectures[ARCH_S390X],
	.calls = &s390x_calls,
	.relocations = (const struct relocation_rule[]){ { R_390_32, RELOCATE_SET, 32 },
							 { R_390_64, RELOCATE_SET, 64 },
							 { R_390_PC32, RELOCATE_RELATIVE, 32 },
							 { R_390_PC64, RELOCATE_RELATIVE, 64 },
							 { R_390_NONE, RELOCATE_NOTHING, 0 },
							 { R_390_TLS_LDO32, RELOCATE_NOTHING, 0 },
							 { R_390_TLS_LDO64, RELOCATE_NOTHING, 0 },
							 { 0 } },
	.decode_plt = decode_plt,
	.plt_alignment = PLT_STUB_SIZE,
	.page_shift = 12,
	.module_prefix = &(const struct module_prefix_rule){ got_types, plt_types, measure_module_prefix },
	.kernel_symbol = "pgm_check_handler",
};
