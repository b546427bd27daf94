#include "build-db/arch/arch.h"

/* Newer than the C library's elf.h. */
#define RISCV_SET_ULEB128 60
#define RISCV_SUB_ULEB128 61

/* auipc t3, high; load t3, low(t3); jalr t1, t3; nop */
static unsigned decode_plt(struct code code, uint64_t got, uint64_t *slot)
{
	uint32_t high = instruction_at(code, 0);
	uint32_t low = instruction_at(code, 1);

	(void)got;
	if ((high & 0xfff) != 0xe17 || (low & 0xfefff) != 0xe2e03)
		return 0;
	*slot = code.address + sign_extend(high & 0xfffff000, 32) + sign_extend(low >> 20, 12);
	return 16;
}

/* The linker may shorten code, so every distance in DWARF is a pair of relocations. */
static const struct relocation_rule relocations[] = {
	{ R_RISCV_32, RELOCATE_SET, 32 },
	{ R_RISCV_64, RELOCATE_SET, 64 },
	{ R_RISCV_ADD8, RELOCATE_ADD, 8 },
	{ R_RISCV_ADD16, RELOCATE_ADD, 16 },
	{ R_RISCV_ADD32, RELOCATE_ADD, 32 },
	{ R_RISCV_ADD64, RELOCATE_ADD, 64 },
	{ R_RISCV_SUB6, RELOCATE_SUBTRACT, 6 },
	{ R_RISCV_SUB8, RELOCATE_SUBTRACT, 8 },
	{ R_RISCV_SUB16, RELOCATE_SUBTRACT, 16 },
	{ R_RISCV_SUB32, RELOCATE_SUBTRACT, 32 },
	{ R_RISCV_SUB64, RELOCATE_SUBTRACT, 64 },
	{ R_RISCV_SET6, RELOCATE_SET, 6 },
	{ R_RISCV_SET8, RELOCATE_SET, 8 },
	{ R_RISCV_SET16, RELOCATE_SET, 16 },
	{ R_RISCV_SET32, RELOCATE_SET, 32 },
	{ RISCV_SET_ULEB128, RELOCATE_SET, ULEB128_BITS },
	{ RISCV_SUB_ULEB128, RELOCATE_SUBTRACT, ULEB128_BITS },
	{ R_RISCV_32_PCREL, RELOCATE_RELATIVE, 32 },
	{ R_RISCV_NONE, RELOCATE_NOTHING, 0 },
	{ R_RISCV_RELAX, RELOCATE_NOTHING, 0 },
	{ R_RISCV_TLS_DTPREL32, RELOCATE_NOTHING, 0 },
	{ R_RISCV_TLS_DTPREL64, RELOCATE_NOTHING, 0 },
	{ 0 },
};

static const char *const growing_sections[] = { ".plt", NULL };

#define RISCV_RULES                                                                                                    \
	.relocations = relocations, .mapping_letters = "xdat", .mapping_names_isa = true, .decode_plt = decode_plt,    \
	.plt_alignment = 16, .page_shift = 12, .growing_sections = growing_sections

const struct arch_rules arch_riscv64 = { .architecture = &architectures[ARCH_RISCV64],
					 .calls = &riscv64_calls,
					 RISCV_RULES,
					 .kernel_symbol = "riscv_isa_extension_base" };
const struct arch_rules arch_riscv32 = { .architecture = &architectures[ARCH_RISCV32],
					 .calls = &riscv32_calls,
					 RISCV_RULES };
