#include "build-db/arch/arch.h"

#define BTI_C 0xd503245f
#define AUTIA1716 0xd503219f
#define NOP 0xd503201f
#define MAX_STUB_INSTRUCTIONS 64

static unsigned decode_plt(struct code code, uint64_t got, uint64_t *slot)
{
	unsigned first = instruction_at(code, 0) == BTI_C;
	uint32_t adrp = instruction_at(code, first);
	uint32_t load = instruction_at(code, first + 1);
	unsigned count = first + 4 + (instruction_at(code, first + 3) == AUTIA1716);

	(void)got;
	/* adrp x16, page; ldr x17, [x16, offset] */
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	uint64_t pages = sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);

	*slot = ((code.address + 4ULL * first) & ~0xfffULL) + (pages << 12) + 8ULL * (load >> 10 & 0xfff);
	while (count < 6 && instruction_at(code, count) == NOP)
		count++;
	return 4 * count;
}

static bool is_jump(uint32_t instruction)
{
	return (instruction & 0xfc000000) == 0x14000000;
}

/* ret and br, with or without pointer authentication */
static bool is_indirect_jump(uint32_t instruction)
{
	return (instruction & 0xfe200000) == 0xd6000000;
}

/* In instructions; 0 for what is no branch. */
static uint64_t branch_distance(uint32_t instruction)
{
	if (is_jump(instruction))
		return sign_extend(instruction, 26);
	if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000) /* b.cond, cbz */
		return sign_extend(instruction >> 5, 19);
	if ((instruction & 0x7e000000) == 0x36000000) /* tbz */
		return sign_extend(instruction >> 5, 14);
	return 0;
}

/* How many instructions from `start` up to a jump into the `count` at `first`; 0 if the code goes elsewhere. */
static uint64_t stub_length(struct code section, uint64_t start, uint64_t first, uint64_t count)
{
	for (uint64_t at = start; at - start < MAX_STUB_INSTRUCTIONS && at - first >= count; at++) {
		uint32_t instruction = instruction_at(section, at);

		if (!instruction || is_indirect_jump(instruction))
			break;
		if (is_jump(instruction))
			return at + branch_distance(instruction) - first < count ? at + 1 - start : 0;
	}
	return 0;
}

static void find_stubs(struct object *object, struct code section, const struct symbol *function)
{
	uint64_t first = (function->key - section.address) / 4;
	uint64_t count = function->size / 4;

	for (uint64_t at = first; at - first < count && at < section.size / 4; at++) {
		uint64_t target = at + branch_distance(instruction_at(section, at));
		uint64_t length = stub_length(section, target, first, count);

		if (length)
			vector_push(&object->facts, (struct fact){ .kind = FACT_STUB,
								   .key = section.address + 4 * target,
								   .size = 4 * length,
								   .target = section.address + 4 * at });
	}
}

const struct arch_rules arch_aarch64 = {
	.architecture = &architectures[ARCH_AARCH64],
	.calls = &aarch64_calls,
	.relocations = (const struct relocation_rule[]){ { R_AARCH64_ABS32, RELOCATE_SET, 32 },
							 { R_AARCH64_ABS64, RELOCATE_SET, 64 },
							 { R_AARCH64_PREL32, RELOCATE_RELATIVE, 32 },
							 { R_AARCH64_PREL64, RELOCATE_RELATIVE, 64 },
							 { R_AARCH64_NONE, RELOCATE_NOTHING, 0 },
							 { R_AARCH64_TLS_DTPREL, RELOCATE_NOTHING, 0 },
							 { 0 } },
	.mapping_letters = "xdat",
	.decode_plt = decode_plt,
	.plt_alignment = 4,
	.find_stubs = find_stubs,
	.page_shift = 12,
	.growing_sections = (const char *const[]){ ".plt", ".init.plt", ".text.ftrace_trampoline", NULL },
	.kernel_symbol = "cpu_switch_to",
};
