/* Call frame information, and a step by each rule that it gives. The first byte picks the architecture and the section.
 */
#include "build-db/unwind/cfi.h"
#include "query/lib/unwind.h"
#include "tests/fuzz/harness.h"

#define MAX_STEPS 256

static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	(void)context;
	memset(buffer, (int)address, size);
	return address % 7 || fail("it is missing");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;

	const struct architecture *architecture = &architectures[data[0] / 2 % ARCH_COUNT];
	struct interval everywhere = { 0, UINT64_MAX, 1 };
	struct cfi_section section = { .bytes = cursor_over(data + 1, size - 1, architecture->is_big_endian),
				       .origin = data[0] & 1 ? FROM_DEBUG_FRAME : FROM_EH_FRAME,
				       .architecture = architecture,
				       .code = &(interval_list){ &everywhere, 1 } };
	CLEANUP(unwind_rules_deinit) struct unwind_rules rules = { 0 };
	struct machine machine = { architecture, read_memory };

	read_cfi(&section, &rules);
	flatten_intervals(&rules.ranges);
	for (size_t i = 0; i < min_u64(rules.ranges.count, MAX_STEPS); i++) {
		const struct interval *range = &rules.ranges.items[i];
		struct symq_registers registers = { .pc = range->start, .known = (1ULL << REGISTER_COUNT) - 2 };
		struct unwind_rule rule = { 0 };

		unwind_rules_get(&rules, range->value, &rule);
		unwind_by_rule(&machine, &rule, &registers);
		/* A rule that is taken out and put back is the same rule. */
		must_hold(unwind_rules_intern(&rules, &rule, section.origin) == range->value);
	}
	return 0;
}
