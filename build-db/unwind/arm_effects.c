#include "build-db/unwind/arm_effects.h"

#define ALWAYS 14

static uint32_t rotate_right(uint32_t value, unsigned count)
{
	return (uint32_t)(((uint64_t)value << 32 | value) >> count);
}

static void pop(struct effect *effect, uint32_t registers)
{
	effect->release = 4 * (unsigned)__builtin_popcount(registers);
	effect->pops_pc = registers >> ARM_PC & 1;
}

static void decode_arm_release(uint32_t bits, struct effect *effect)
{
	if (bits >> 16 == 0x8bd)
		pop(effect, bits & 0xffff);
	else if ((bits & 0xfff0fff) == 0x49d0004)
		pop(effect, 1U << (bits >> 12 & 15));
	else if ((bits & 0xfbf0e00) == 0xcbd0a00) /* vpop */
		effect->release = 4 * (bits & 0xff);
	else if (bits >> 12 == 0x28dd) /* add sp, sp, #n */
		effect->release = rotate_right(bits & 0xff, bits >> 7 & 30);
}

struct effect decode_arm(struct cursor code)
{
	uint32_t word = (uint32_t)cursor_unsigned(&code, 4);
	uint32_t bits = word & 0x0fffffff;
	unsigned target = word >> 12 & 15;
	struct effect effect = { code.has_overrun ? 0 : 4, .is_conditional = word >> 28 < ALWAYS };

	if (word >> 28 > ALWAYS)
		effect.is_call = word >> 25 == 0x7d; /* blx; the others are hints and vector instructions */
	else if (bits >> 16 == 0x92d)
		effect.pushed = word & 0xffff;
	else if ((bits & 0xfff0fff) == 0x52d0004)
		effect.pushed = 1U << target;
	else if ((bits & 0xfff00f0) == 0x16d00f0) /* strd with write-back */
		effect = (struct effect){ 4, 3U << target & 0xffff, (word >> 4 & 0xf0) | (word & 15) };
	else if ((bits & 0xfbf0e00) == 0xd2d0a00) /* vpush */
		effect.growth = 4 * (word & 0xff);
	else if (bits >> 12 == 0x24dd) /* sub sp, sp, #n */
		effect.growth = rotate_right(word & 0xff, word >> 7 & 30);
	else if (target != ARM_SP && (bits >> 16 == 0x28d || (bits & 0xfff0fff) == 0x1a0000d)) /* add or mov from sp */
		return (struct effect){ 4, .copies_sp = 1U << target,
					.distance = bits >> 16 == 0x28d
							    ? (int32_t)rotate_right(word & 0xff, word >> 7 & 30)
							    : 0 };
	else if (bits >> 24 == 0xa)
		effect.is_branch = true;
	else if (bits >> 24 == 0xb || bits >> 4 == 0x12fff3)
		effect.is_call = true;
	else if (bits >> 25 == 4) /* ldm or stm, with pc or with sp written back */
		effect.leaves = (word & 0x108000) == 0x108000 || (word & 0x2f0000) == 0x2d0000;
	else if (bits >> 26 < 2) /* arithmetic, ldr or str, with pc or sp as the result or with sp written back */
		effect.leaves = (bits >> 16 != 0x320 && (target == ARM_PC || target == ARM_SP)) ||
				((bits & 0xc0f0000) == 0x40d0000 && (word & 0x1200000) != 0x1000000);
	effect.computes_sp = word >> 28 == ALWAYS && target == ARM_SP && (bits >> 25 == 0 || bits >> 21 == 0x1e) &&
			     bits >> 4 != 0x12fff1;
	decode_arm_release(bits, &effect);
	effect.distance = 8 + 4 * (int32_t)sign_extend(word & 0xffffff, 24);
	return effect;
}

static struct effect decode_narrow_thumb(uint32_t half)
{
	struct effect effect = { 2 };

	if (half >> 9 == 0xb400 >> 9)
		effect.pushed = (half & 0xff) | (half & 0x100 ? 1U << ARM_LR : 0);
	else if (half >> 7 == 0xb080 >> 7) /* sub sp, #n */
		effect.growth = 4 * (half & 0x7f);
	else if (half >> 11 == 0xa800 >> 11) /* add rN, sp, #n */
		effect = (struct effect){ 2, .copies_sp = 1U << (half >> 8 & 7),
					  .distance = 4 * (int32_t)(half & 0xff) };
	else if ((half & 0xff78) == 0x4668) /* mov rN, sp */
		effect.copies_sp = 1U << ((half >> 4 & 8) | (half & 7));
	else if (half >> 11 == 0xe000 >> 11)
		effect = (struct effect){ 2, .is_branch = true,
					  .distance = 4 + 2 * (int32_t)sign_extend(half & 0x7ff, 11) };
	else if (half >> 12 == 0xd && (half >> 8 & 15) < ALWAYS)
		effect = (struct effect){ 2, .is_branch = true, true,
					  .distance = 4 + 2 * (int32_t)sign_extend(half & 0xff, 8) };
	else if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
		effect = (struct effect){ 2, .is_branch = true, true,
					  .distance = (int32_t)(4 + (half >> 3 & 0x40) + (half >> 2 & 0x3e)) };
	else if (half >> 8 == 0xbf && half & 15)
		effect.conditional = 4 - (unsigned)__builtin_ctz(half);
	else if (half >> 7 == 0x4780 >> 7)
		effect.is_call = true;
	else /* pop, add sp, bx, udf, and add or mov to sp or pc */
		effect.leaves = half >> 9 == 0xbc00 >> 9 || half >> 7 == 0xb000 >> 7 || half >> 7 == 0x4700 >> 7 ||
				half >> 8 == 0xde || (half & 0xfd85) == 0x4485;
	effect.computes_sp = (half & 0xfd87) == 0x4485;
	if (half >> 9 == 0xbc00 >> 9)
		pop(&effect, (half & 0xff) | (half & 0x100) << 7);
	else if (half >> 7 == 0xb000 >> 7)
		effect.release = 4 * (half & 0x7f);
	return effect;
}

static struct effect decode_wide_branch(uint32_t first, uint32_t second)
{
	uint32_t sign = first >> 10 & 1;
	uint32_t j1 = second >> 13 & 1;
	uint32_t j2 = second >> 11 & 1;
	struct effect effect = { 4, .is_call = second & 0x4000, .is_conditional = !(second & 0x5000) };
	uint32_t near = sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3f) << 11 | (second & 0x7ff);
	uint32_t far =
		sign << 23 | (j1 ^ sign ^ 1) << 22 | (j2 ^ sign ^ 1) << 21 | (first & 0x3ff) << 11 | (second & 0x7ff);

	/* Barriers and hints have the conditions that a branch cannot have. */
	effect.is_branch = !effect.is_call && (!effect.is_conditional || (first >> 6 & 15) < ALWAYS);
	effect.distance =
		4 + 2 * (effect.is_conditional ? (int32_t)sign_extend(near, 20) : (int32_t)sign_extend(far, 24));
	return effect;
}

static struct effect decode_wide_thumb(uint32_t first, uint32_t second)
{
	uint32_t immediate = (first & 0x400) << 1 | (second >> 4 & 0x700) | (second & 0xff);
	uint32_t expanded = immediate < 0x400 ? immediate : rotate_right(0x80 | (immediate & 0x7f), immediate >> 7);
	unsigned result = second >> 8 & 15;
	struct effect effect = { 4 };

	if (first >> 11 == 0x1e && second & 0x8000)
		effect = decode_wide_branch(first, second);
	else if (first == 0xe92d)
		effect.pushed = second;
	else if (first == 0xf84d && (second & 0xfff) == 0xd04)
		effect.pushed = 1U << (second >> 12);
	else if (first == 0xe96d && second >> 12 < result) /* strd with write-back */
		effect = (struct effect){ 4, 1U << (second >> 12) | 1U << result, 4 * (second & 0xff) };
	else if ((first & 0xffbf) == 0xed2d) /* vpush */
		effect.growth = 4 * (second & 0xff);
	else if (result == ARM_SP && (first & 0xfbff) == 0xf2ad) /* subw sp, sp, #n */
		effect.growth = immediate;
	else if (result == ARM_SP && (first & 0xfbef) == 0xf1ad) /* sub.w sp, sp, #n */
		effect.growth = expanded;
	else if (result != ARM_SP && (first & 0xfbff) == 0xf20d) /* addw rN, sp, #n */
		effect = (struct effect){ 4, .copies_sp = 1U << result, .distance = (int32_t)immediate };
	else if (result != ARM_SP && (first & 0xfbef) == 0xf10d) /* add.w rN, sp, #n */
		effect = (struct effect){ 4, .copies_sp = 1U << result, .distance = (int32_t)expanded };
	else /* pop in its four forms, tbb, ldr to pc, and other arithmetic on sp */
		effect.leaves = first == 0xe8bd || first == 0xe8fd || (first & 0xffbf) == 0xecbd ||
				(first == 0xf85d && second & 0x100) ||
				((first & 0xfff0) == 0xe8d0 && second >> 5 == 0x780) ||
				((first & 0xff70) == 0xf850 && second >> 12 == ARM_PC) ||
				((first >> 11 == 0x1e || first >> 9 == 0x75) && result == ARM_SP);
	effect.computes_sp = first >> 9 == 0x75 && result == ARM_SP;
	if (first == 0xe8bd || (first == 0xf85d && (second & 0xfff) == 0xb04))
		pop(&effect, first == 0xe8bd ? second : 1U << (second >> 12));
	else if ((first & 0xffbf) == 0xecbd)
		effect.release = 4 * (second & 0xff);
	else if (result == ARM_SP && second < 0x8000 && ((first & 0xfbff) == 0xf20d || (first & 0xfbef) == 0xf10d))
		effect.release = first & 0x200 ? immediate : expanded;
	return effect;
}

struct effect decode_thumb(struct cursor code)
{
	uint32_t first = (uint32_t)cursor_unsigned(&code, 2);
	struct effect effect = first < 0xe800 ? decode_narrow_thumb(first)
					      : decode_wide_thumb(first, (uint32_t)cursor_unsigned(&code, 2));

	return code.has_overrun ? (struct effect){ 0 } : effect;
}
