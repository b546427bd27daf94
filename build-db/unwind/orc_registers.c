#include "build-db/unwind/orc_registers.h"

#define CACHE_BITS 12

static bool is_from_orc(const struct interval *range)
{
	return range->value >> RULE_FLAGS_SHIFT >> UNWIND_ORIGIN_SHIFT == FROM_ORC;
}

/* Assembly in a function may push, or change stacks, without the compiler's rules knowing. */
static bool have_one_frame(const struct unwind_rule *orc, const struct unwind_rule *cfi)
{
	const struct unwind_clause *ours = orc->clauses;
	const struct unwind_clause *theirs = cfi->clauses;

	return !orc->is_signal_frame && orc->count <= 3 && cfi->count && ours->target == UNWIND_CFA &&
	       theirs->target == UNWIND_CFA && ours->kind == CLAUSE_IS_SUM && theirs->kind == CLAUSE_IS_SUM &&
	       ours->base == theirs->base && ours->offset == theirs->offset;
}

static uint32_t merge_rules(struct unwind_rules *rules, uint32_t orc_value, uint32_t cfi_value)
{
	const struct architecture *architecture = &architectures[ARCH_X86_64];
	struct unwind_rule orc;
	struct unwind_rule cfi;

	unwind_rules_get(rules, orc_value, &orc);
	unwind_rules_get(rules, cfi_value, &cfi);
	if (!have_one_frame(&orc, &cfi))
		return orc_value;
	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		struct unwind_clause clause = { .target = (uint8_t)number,
						.kind = CLAUSE_IS_SUM,
						.base = (uint8_t)number };

		if (!(architecture->callee_saved >> number & 1) || number == architecture->frame_pointer)
			continue;
		for (unsigned i = 0; i < cfi.count; i++)
			clause = cfi.clauses[i].target == number ? cfi.clauses[i] : clause;
		if (!is_expression(clause.kind))
			orc.clauses[orc.count++] = clause;
	}
	return unwind_rules_intern(rules, &orc, FROM_ORC);
}

void add_registers_to_orc(struct unwind_rules *rules)
{
	struct merged_pair {
		uint64_t pair;
		uint32_t value;
	} cache[1 << CACHE_BITS];
	interval_list orc = { 0 };
	interval_list cfi = { 0 };
	bool has_orc = false;

	vector_each (range, &rules->ranges)
		has_orc |= is_from_orc(range);
	if (!has_orc)
		return;
	memset(cache, 0, sizeof(cache));
	vector_each (range, &rules->ranges)
		vector_push(is_from_orc(range) ? &orc : &cfi, *range);
	flatten_intervals(&orc);
	flatten_intervals(&cfi);
	rules->ranges.count = 0;
	vector_each (range, &cfi)
		vector_push(&rules->ranges, *range);

	size_t next = 0;

	vector_each (range, &orc)
		for (uint64_t start = range->start, end; start < range->end; start = end) {
			while (next < cfi.count && cfi.items[next].end <= start)
				next++;

			const struct interval *other = next < cfi.count ? &cfi.items[next] : NULL;
			bool overlaps = other && other->start <= start;
			uint64_t pair = overlaps ? (uint64_t)range->value << 32 | other->value : 0;
			struct merged_pair *cached = &cache[pair * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS)];

			if (overlaps && cached->pair != pair)
				*cached = (struct merged_pair){ pair, merge_rules(rules, range->value, other->value) };
			end = min_u64(range->end, overlaps ? other->end : other ? other->start : UINT64_MAX);
			unwind_rules_cover(rules, start, end, overlaps ? cached->value : range->value);
		}
	vector_free(&orc);
	vector_free(&cfi);
}
