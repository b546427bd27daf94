/* Which registers a step keeps. The lists are those of each architecture's ABI. */
#include <stdio.h>

#include "query/crash/frame_state.h"
#include "query/lib/unwind.h"
#include "tests/unit/unit.h"

static bool read_ones(void *context, uint64_t address, void *buffer, size_t size)
{
	(void)context, (void)address;
	memset(buffer, 1, size);
	return true;
}

static void check_kept(enum architecture_id id, bool is_orc, const char *expected)
{
	const struct architecture *architecture = &architectures[id];
	struct symq_registers registers = { .known = (1ULL << REGISTER_COUNT) - 1 };
	struct unwind_rule rule;
	char kept[256] = "";

	rule_at_entry(architecture, &rule);
	rule.follows_frame_pointer_only = is_orc;
	assert_int_equal(unwind_by_rule(&(struct machine){ architecture, read_ones }, &rule, &registers), STEP_DONE);
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (register_is_known(&registers, number) && architecture->register_names[number])
			sprintf(kept + strlen(kept), " %s", architecture->register_names[number]);
	assert_string_equal(kept + 1, expected);
}

static void a_caller_knows_only_the_registers_that_its_callee_saves(void **state)
{
	(void)state;
	check_kept(ARCH_X86_64, false, "rbx rbp rsp r12 r13 r14 r15");
	check_kept(ARCH_X86_64, true, "rbp rsp");
	check_kept(ARCH_I386, false, "ebx esp ebp esi edi");
	check_kept(ARCH_AARCH64, false, "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 sp");
	check_kept(ARCH_ARM, false, "r4 r5 r6 r7 r8 r9 r10 r11 sp");
	check_kept(ARCH_S390X, false, "r6 r7 r8 r9 r10 r11 r12 r13 r15");
	check_kept(ARCH_RISCV64, false, "sp gp tp s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11");
	check_kept(ARCH_PPC64LE, false,
		   "r1 r13 r14 r15 r16 r17 r18 r19 r20 r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31");
}

static void a_frame_gives_back_the_registers_that_it_had(void **state)
{
	(void)state;
	for (uint64_t seed = 0, round = 0; round < 100; round++) {
		struct symq_registers registers = { .pc = round, .flags = round % 2 };

		for (uint64_t left = random_below(&seed, 60); left; left--)
			register_set(&registers, (unsigned)random_below(&seed, REGISTER_COUNT), left);

		auto_free struct frame_state *frame = frame_state_create(&registers);
		struct symq_registers again = frame_registers(frame);

		assert_memory_equal(&again, &registers, offsetof(struct symq_registers, flags) + sizeof(again.flags));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_caller_knows_only_the_registers_that_its_callee_saves),
		cmocka_unit_test(a_frame_gives_back_the_registers_that_it_had),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
