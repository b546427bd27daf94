/*
 * What a call looks like on each architecture. In kernel code a no-op counts too: ftrace and alternatives put calls in
 * their place.
 */
#include "build-db/arch/calls.h"

#define X86_CALL 0xe8
#define X86_FAR_CALL 0x9a
#define X86_INDIRECT 0xff
#define X86_CALL_SIZE 5

unsigned x86_operand_size(unsigned modrm, unsigned sib)
{
	static const unsigned displacements[] = { 0, 1, 4 };
	unsigned mode = modrm >> 6;
	bool has_sib = (modrm & 7) == 4;

	if (mode == 3)
		return 1;
	return 1 + has_sib + (mode == 0 && ((has_sib ? sib : modrm) & 7) == 5 ? 4 : displacements[mode]);
}

static void find_x86_indirect_call(struct call_scan *scan, uint64_t at)
{
	unsigned modrm = (unsigned)code_at(scan, at + 1, 1, false);
	unsigned sib = (unsigned)code_at(scan, at + 2, 1, false);
	bool is_near = (modrm & 0x38) == 0x10;
	bool is_far = (modrm & 0x38) == 0x18 && modrm < 0xc0;

	if (is_near || is_far)
		mark_return(scan, at + 1 + x86_operand_size(modrm, sib));
	/* A call through `pv_ops` becomes a direct call, and a no-op after it. */
	if (scan->is_kernel_code && (modrm == 0x15 || (modrm == 0x14 && sib == 0x25)))
		mark_return(scan, at + X86_CALL_SIZE);
}

/* Steps `*at` on to the next such byte, from UINT64_MAX. */
static bool next_byte(const struct call_scan *scan, int byte, uint64_t *at)
{
	struct cursor rest = cursor_at(scan->code, *at + 1);
	const uint8_t *found = cursor_left(&rest) ? memchr(rest.next, byte, cursor_left(&rest)) : NULL;

	*at = found ? (uint64_t)(found - scan->code.next) : 0;
	return found;
}

static void find_x86_nops(struct call_scan *scan, uint64_t nop)
{
	for (uint64_t at = UINT64_MAX; scan->is_kernel_code && next_byte(scan, (int)(nop >> 24 & 0xff), &at);)
		if (code_at(scan, at - 1, X86_CALL_SIZE, true) == nop)
			mark_return(scan, at - 1 + X86_CALL_SIZE);
}

static void find_x86_calls(struct call_scan *scan)
{
	for (uint64_t at = UINT64_MAX; next_byte(scan, X86_CALL, &at);)
		if (may_be_called(scan, at + X86_CALL_SIZE + sign_extend(code_at(scan, at + 1, 4, false), 32)))
			mark_return(scan, at + X86_CALL_SIZE);
	for (uint64_t at = UINT64_MAX; next_byte(scan, X86_INDIRECT, &at);)
		find_x86_indirect_call(scan, at);
	find_x86_nops(scan, 0x0f1f440000);
}

static void find_i386_calls(struct call_scan *scan)
{
	find_x86_calls(scan);
	for (uint64_t at = UINT64_MAX; next_byte(scan, X86_FAR_CALL, &at);)
		mark_return(scan, at + 7);
	find_x86_nops(scan, 0x3e8d742600);
}

static void find_aarch64_calls(struct call_scan *scan)
{
	for (uint64_t at = -scan->address % 4; at < cursor_left(&scan->code); at += 4) {
		uint64_t word = code_at(scan, at, 4, false);

		if ((word & 0xfc000000) == 0x94000000 || /* bl */
		    (word & 0xfeff0000) == 0xd63f0000 || /* blr, with or without pointer authentication */
		    (word == 0xd503201f && scan->is_kernel_code))
			mark_return(scan, at + 4);
	}
}

static uint64_t arm_immediate(uint64_t word)
{
	return (uint32_t)(((word & 0xff) << 32 | (word & 0xff)) >> (word >> 7 & 30));
}

/* Assembly also calls by setting `lr` from `pc`, which reads 8 ahead, and then branching. */
static void find_arm_call(struct call_scan *scan, uint64_t at, uint64_t word)
{
	bool is_relative = (word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000; /* bl, blx */

	if ((is_relative && may_be_called(scan, at + 8 + 4 * sign_extend(word, 24))) ||
	    (word & 0x0ffffff0) == 0x012fff30) /* blx rN */
		mark_return(scan, at + 4);
	else if ((word & 0x0fffffff) == 0x01a0e00f) /* mov lr, pc */
		mark_return(scan, at + 8);
	else if ((word & 0x0ffff000) == 0x028fe000) /* add lr, pc, #n */
		mark_return(scan, at + 8 + (arm_immediate(word) & ~1ULL));
	else if ((word & 0x0ffff000) == 0x024fe000) /* sub lr, pc, #n */
		mark_return(scan, (at + 8 - arm_immediate(word)) & ~1ULL);
}

static void find_thumb_call(struct call_scan *scan, uint64_t at, uint64_t first, uint64_t second)
{
	if ((first & 0xff87) == 0x4780) { /* blx rN */
		mark_return(scan, at + 2);
	} else if (((first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000) || /* bl, blx */
		   first == 0x46fe) {                                             /* mov lr, pc */
		mark_return(scan, at + 4);
	} else if (((first & 0xfbff) == 0xf20f || (first & 0xfbff) == 0xf2af) &&
		   (second & 0x8f00) == 0x0e00) { /* adr lr */
		uint64_t distance = (first >> 10 & 1) << 11 | (second >> 12 & 7) << 8 | (second & 0xff);
		uint64_t base = at + 4 - (scan->address + at) % 4;

		mark_return(scan, (first & 0xa0 ? base - distance : base + distance) & ~1ULL);
	}
}

static void find_arm_calls_in_order(struct call_scan *scan, bool is_big_endian)
{
	for (uint64_t at = scan->address % 2; at < cursor_left(&scan->code); at += 2) {
		if ((scan->address + at) % 4 == 0)
			find_arm_call(scan, at, code_at(scan, at, 4, is_big_endian));
		find_thumb_call(scan, at, code_at(scan, at, 2, is_big_endian), code_at(scan, at + 2, 2, is_big_endian));
	}
}

/* A big-endian file may hold instructions of either order. */
static void find_arm_calls(struct call_scan *scan)
{
	find_arm_calls_in_order(scan, false);
	if (scan->code.is_big_endian)
		find_arm_calls_in_order(scan, true);
}

static void find_ppc64_calls(struct call_scan *scan)
{
	for (uint64_t at = -scan->address % 4; at < cursor_left(&scan->code); at += 4) {
		uint64_t word = code_at(scan, at, 4, scan->code.is_big_endian);
		uint64_t opcode = word >> 26;
		bool links =
			(opcode == 16 || opcode == 18 || opcode == 19) && word & 1; /* bcl, bl, bctrl and the like */

		/* The no-op after a call only makes room to restore the TOC pointer. */
		if (links || (word == 0x60000000 && scan->is_kernel_code && !is_marked_return(scan, at)))
			mark_return(scan, at + 4);
	}
}

static void find_s390x_calls(struct call_scan *scan)
{
	for (uint64_t at = scan->address % 2; at < cursor_left(&scan->code); at += 2) {
		uint64_t half = code_at(scan, at, 2, true);
		uint64_t opcode = half >> 8;

		if ((opcode == 0x0d || opcode == 0x05 || opcode == 0x0c) && half & 15) /* basr, balr, bassm */
			mark_return(scan, at + 2);
		else if (opcode == 0x4d || opcode == 0x45 || (half & 0xff0f) == 0xa705) /* bas, bal, bras */
			mark_return(scan, at + 4);
		else if ((half & 0xff0f) == 0xc005 || (half == 0xc004 && scan->is_kernel_code)) /* brasl; brcl 0 */
			mark_return(scan, at + 6);
	}
}

static ALWAYS_INLINE void find_riscv_calls(struct call_scan *scan, bool has_compressed_jal)
{
	for (uint64_t at = scan->address % 2; at < cursor_left(&scan->code); at += 2) {
		uint64_t half = code_at(scan, at, 2, false);
		bool links = half >> 7 & 31;

		if ((links && ((half & 0x7f) == 0x6f || (half & 0x707f) == 0x67)) || /* jal, jalr */
		    (scan->is_kernel_code && code_at(scan, at, 4, false) == 0x13))
			mark_return(scan, at + 4);
		else if ((links && (half & 0xf07f) == 0x9002) ||              /* c.jalr */
			 (has_compressed_jal && (half & 0xe003) == 0x2001) || /* c.jal */
			 (scan->is_kernel_code && half == 1))
			mark_return(scan, at + 2);
	}
}

static void find_riscv64_calls(struct call_scan *scan)
{
	find_riscv_calls(scan, false);
}

static void find_riscv32_calls(struct call_scan *scan)
{
	find_riscv_calls(scan, true);
}

/* An entry has had 12, 13 and 14 bytes. */
static const struct alternative_layout x86_alternatives[] = { { 12, 11 }, { 13, 11 }, { 14, 13 }, { 0 } };

const struct call_rules x86_64_calls = {
	find_x86_calls, x86_alternatives, { ".retpoline_sites" }, decode_x86_64_branch, X86_CALL_SIZE
};
const struct call_rules i386_calls = {
	find_i386_calls, x86_alternatives, { ".retpoline_sites" }, decode_i386_branch, X86_CALL_SIZE
};
const struct call_rules aarch64_calls = {
	find_aarch64_calls, (const struct alternative_layout[]){ { 12, 11 }, { 0 } }, { NULL }, decode_aarch64_branch, 4
};
const struct call_rules arm_calls = { find_arm_calls };
const struct call_rules ppc64_calls = { find_ppc64_calls };
const struct call_rules s390x_calls = { find_s390x_calls, NULL, { ".nospec_call_table", ".s390_indirect" } };
const struct call_rules riscv64_calls = { find_riscv64_calls };
const struct call_rules riscv32_calls = { find_riscv32_calls };
