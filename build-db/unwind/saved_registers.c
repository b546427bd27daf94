#include "build-db/unwind/saved_registers.h"

/* The registers, a bit each, and then for each how many words below the CFA it is; 0 if it is anywhere else. */
static void describe_rule(const struct unwind_rule *rule, const struct architecture *architecture, text *bytes)
{
	int32_t word = (int32_t)architecture->address_size;
	uint32_t slots[REGISTER_COUNT];
	uint64_t saved = 0;

	for (const struct unwind_clause *clause = rule->clauses; clause < rule->clauses + rule->count; clause++) {
		bool is_in_frame = clause->kind == CLAUSE_AT_SUM && clause->base == UNWIND_CFA && clause->offset < 0 &&
				   clause->offset % word == 0;

		if (clause->target < REGISTER_COUNT && architecture->callee_saved >> clause->target & 1) {
			saved |= 1ULL << clause->target;
			slots[clause->target] = is_in_frame ? (uint32_t)(clause->offset / -word) : 0;
		}
	}
	bytes->count = 0;
	put_uleb128(bytes, saved);
	for (; saved; saved &= saved - 1)
		put_uleb128(bytes, slots[__builtin_ctzll(saved)]);
}

void store_saved_registers(struct object *object, const struct architecture *architecture)
{
	struct blocks *blocks = cold_blocks(object, CHUNK_SAVED_REGISTERS);
	const interval_list *ranges = &object->unwind.ranges;
	auto_text text pending = { 0 };
	auto_text text next = { 0 };
	struct unwind_rule rule;
	uint64_t end = 0;

	flatten_intervals(&object->unwind.ranges);
	for (size_t first = 0, last; first < ranges->count; first = last + 1) {
		uint64_t start = ranges->items[first].start;

		unwind_rules_get(&object->unwind, ranges->items[first].value, &rule);
		describe_rule(&rule, architecture, &pending);
		/* Most rules differ from the one before only in their CFA. */
		for (last = first; last + 1 < ranges->count && ranges->items[last + 1].start == ranges->items[last].end;
		     last++) {
			unwind_rules_get(&object->unwind, ranges->items[last + 1].value, &rule);
			describe_rule(&rule, architecture, &next);
			if (next.count != pending.count || memcmp(next.items, pending.items, next.count) != 0)
				break;
		}
		put_uleb128(&blocks->open, start_record(blocks, start) ? 0 : start - end);
		end = ranges->items[last].end;
		put_uleb128(&blocks->open, end - start);
		put_bytes(&blocks->open, pending.items, pending.count);
	}
	finish_blocks(blocks);
}
