/* ORC entries, each after an address of two bytes. The `elf` target has their sections and relocations. */
#include "build-db/unwind/orc.h"
#include "common/cursor.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(unwind_rules_deinit) struct unwind_rules rules = { 0 };
	struct cursor input = cursor_over(data, size, false);
	orc_table table = { 0 };
	uint64_t end = 0;

	while (cursor_left(&input) >= 2 + ORC_ENTRY_SIZE) {
		struct orc_entry entry = { .key = cursor_unsigned(&input, 2) };

		entry.sp_offset = (int16_t)cursor_signed(&input, 2);
		entry.bp_offset = (int16_t)cursor_signed(&input, 2);
		entry.flags = (uint16_t)cursor_unsigned(&input, 2);
		vector_push(&table, entry);
	}
	add_orc_rules(&table, &rules);
	vector_each (range, &rules.ranges) {
		struct unwind_rule rule;
		uint64_t targets = 0;

		must_hold(end <= range->start && range->start < range->end);
		end = range->end;
		unwind_rules_get(&rules, range->value, &rule);
		for (unsigned i = 0; i < rule.count; i++) {
			must_hold(!(targets >> rule.clauses[i].target & 1));
			targets |= 1ULL << rule.clauses[i].target;
		}
		must_hold(targets >> UNWIND_PC & 1);
	}
	vector_free(&table);
	return 0;
}
