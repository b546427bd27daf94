/* `.ARM.exidx`: a byte counts its entries, which come next. All of the input is also the code and `.ARM.extab`. */
#include "build-db/unwind/exidx.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(unwind_rules_deinit) struct unwind_rules rules = { 0 };
	struct loaded_bytes all = { 0, cursor_over(data, size, false) };
	struct cursor input = all.bytes;
	struct arm_function function = { size / 2, size / 2, size & 1 };
	struct exidx_object object = { { &all, 1 }, { &function, 1 } };
	uint64_t table_size = 8ULL * cursor_byte(&input);
	uint64_t end = 0;

	read_exidx(&object, cursor_part(&input, min_u64(table_size, cursor_left(&input))), 1, &rules);
	describe_other_functions(&object, &rules);
	flatten_intervals(&rules.ranges);
	vector_each (range, &rules.ranges) {
		struct unwind_rule rule;

		must_hold(end <= range->start && range->start < range->end && range->end <= size);
		end = range->end;
		unwind_rules_get(&rules, range->value, &rule);
		must_hold(rule.clauses[0].target == UNWIND_CFA && rule.clauses[1].target == UNWIND_PC);
	}
	return 0;
}
