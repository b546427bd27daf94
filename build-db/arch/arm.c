#include "build-db/arch/arch.h"

#define THUMB_TO_ARM 0x4778 /* bx pc, before a stub that Thumb code calls */

static uint32_t rotated_immediate(uint32_t instruction)
{
	uint64_t value = instruction & 0xff;

	return (uint32_t)((value << 32 | value) >> (instruction >> 7 & 30));
}

/* add ip, pc, #a; add ip, ip, #b (once or twice); ldr pc, [ip, #c]! */
static unsigned decode_plt(struct code code, uint64_t got, uint64_t *slot)
{
	unsigned at = (instruction_at(code, 0) & 0xffff) == THUMB_TO_ARM;
	uint32_t address = (uint32_t)code.address + 4 * at + 8;

	(void)got;
	if ((instruction_at(code, at) & 0xfffff000) != 0xe28fc000)
		return 0;
	do
		address += rotated_immediate(instruction_at(code, at++));
	while (at < 4 && (instruction_at(code, at) & 0xfffff000) == 0xe28cc000);
	if ((instruction_at(code, at) & 0xfffff000) != 0xe5bcf000)
		return 0;
	*slot = address + (instruction_at(code, at) & 0xfff);
	return 4 * (at + 1);
}

const struct arch_rules arch_arm = {
	.architecture = &architectures[ARCH_ARM],
	.calls = &arm_calls,
	.relocations = (const struct relocation_rule[]){ { R_ARM_ABS32, RELOCATE_SET, 32 },
							 { R_ARM_REL32, RELOCATE_RELATIVE, 32 },
							 { R_ARM_PREL31, RELOCATE_RELATIVE, 31 },
							 { R_ARM_NONE, RELOCATE_NOTHING, 0 },
							 { R_ARM_TLS_LDO32, RELOCATE_NOTHING, 0 },
							 { 0 } },
	.mapping_letters = "atdx",
	.has_thumb_bit = true,
	.decode_plt = decode_plt,
	.plt_alignment = 4,
	.page_shift = 12,
	.growing_sections = (const char *const[]){ ".plt", ".init.plt", NULL },
	.kernel_symbol = "__irq_svc",
};
