#include "build-db/arch/arch.h"

#define JUMP_SIZE 6
#define JUMP_VIA_ADDRESS 0x25
#define JUMP_VIA_EBX 0xa3

/* The offset of a stub's indirect jump, past `endbr` and `bnd`, or -1. */
static int find_jump(struct code code)
{
	unsigned offset = code.size >= 4 && memcmp(code.bytes, "\xf3\x0f\x1e", 3) == 0 ? 4 : 0;

	if (offset < code.size && code.bytes[offset] == 0xf2)
		offset++;
	return offset + JUMP_SIZE <= code.size && code.bytes[offset] == 0xff ? (int)offset : -1;
}

/* The section's entry size is no guide: i386 says 4, and lld nothing. A two-byte nop ends a short stub. */
static unsigned stub_size(struct code code, int jump)
{
	const uint8_t *after = code.bytes + jump + JUMP_SIZE;

	return jump < 2 && code.size >= 8 && (after[0] == 0x66 || after[0] == 0x90) ? 8 : 16;
}

static unsigned decode_plt_64(struct code code, uint64_t got, uint64_t *slot)
{
	int jump = find_jump(code);

	(void)got;
	if (jump < 0 || code.bytes[jump + 1] != JUMP_VIA_ADDRESS)
		return 0;
	*slot = code.address + (unsigned)jump + JUMP_SIZE + sign_extend(load_le32(code.bytes + jump + 2), 32);
	return stub_size(code, jump);
}

static unsigned decode_plt_32(struct code code, uint64_t got, uint64_t *slot)
{
	int jump = find_jump(code);

	if (jump < 0 || (code.bytes[jump + 1] != JUMP_VIA_ADDRESS && code.bytes[jump + 1] != JUMP_VIA_EBX))
		return 0;
	*slot = (uint32_t)((code.bytes[jump + 1] == JUMP_VIA_EBX ? got : 0) + load_le32(code.bytes + jump + 2));
	return stub_size(code, jump);
}

const struct arch_rules arch_x86_64 = {
	.architecture = &architectures[ARCH_X86_64],
	.calls = &x86_64_calls,
	.relocations = (const struct relocation_rule[]){ { R_X86_64_32, RELOCATE_SET, 32 },
							 { R_X86_64_64, RELOCATE_SET, 64 },
							 { R_X86_64_32S, RELOCATE_SET, 32 },
							 { R_X86_64_PC32, RELOCATE_RELATIVE, 32 },
							 { R_X86_64_PC64, RELOCATE_RELATIVE, 64 },
							 { R_X86_64_NONE, RELOCATE_NOTHING, 0 },
							 { R_X86_64_DTPOFF32, RELOCATE_NOTHING, 0 },
							 { R_X86_64_DTPOFF64, RELOCATE_NOTHING, 0 },
							 { 0 } },
	.decode_plt = decode_plt_64,
	.plt_alignment = 8,
	.page_shift = 12,
	.kernel_symbol = "entry_SYSCALL_64",
};

const struct arch_rules arch_i386 = {
	.architecture = &architectures[ARCH_I386],
	.calls = &i386_calls,
	.relocations = (const struct relocation_rule[]){ { R_386_32, RELOCATE_SET, 32 },
							 { R_386_PC32, RELOCATE_RELATIVE, 32 },
							 { R_386_NONE, RELOCATE_NOTHING, 0 },
							 { R_386_TLS_LDO_32, RELOCATE_NOTHING, 0 },
							 { R_386_GOTOFF, RELOCATE_NOTHING, 0 },
							 { 0 } },
	.decode_plt = decode_plt_32,
	.plt_alignment = 8,
	.page_shift = 12,
	.kernel_symbol = "entry_INT80_32",
};
