#include "build-db/model/unwind.h"

static int32_t intern_expression(struct unwind_rules *rules, const struct unwind_clause *clause)
{
	struct expression_record record = { .size = clause->expression_size };

	memcpy(record.bytes, clause->expression, record.size);
	return (int32_t)record_set_add(&rules->expressions, &record, sizeof(record));
}

uint32_t unwind_rules_intern(struct unwind_rules *rules, const struct unwind_rule *rule, enum unwind_origin origin)
{
	uint32_t next = 0;

	for (unsigned i = 0; i < rule->count; i++) {
		const struct unwind_clause *clause = &rule->clauses[rule->count - 1 - i];
		const struct clause_record *known = record_set_items(&rules->clauses);
		struct clause_record record = { .target = clause->target, .kind = clause->kind, .next = next };

		if (is_expression(clause->kind)) {
			record.offset = intern_expression(rules, clause);
		} else if (clause->kind != CLAUSE_IS_UNDEFINED) {
			record.base = clause->base;
			record.offset = clause->offset;
		}
		if (!rules->latest[i] || memcmp(&known[rules->latest[i] - 1], &record, sizeof(record)) != 0)
			rules->latest[i] = record_set_add(&rules->clauses, &record, sizeof(record));
		next = rules->latest[i];
	}
	return ((uint32_t)origin << UNWIND_ORIGIN_SHIFT | rule->is_signal_frame) << RULE_FLAGS_SHIFT | next;
}

void unwind_rules_cover(struct unwind_rules *rules, uint64_t start, uint64_t end, uint32_t value)
{
	struct interval *last = rules->ranges.count ? vector_last(&rules->ranges) : NULL;

	if (start >= end)
		return;
	if (last && last->end == start && last->value == value)
		last->end = end;
	else
		vector_push(&rules->ranges, (struct interval){ start, end, value });
}

void unwind_rules_get(const struct unwind_rules *rules, uint32_t value, struct unwind_rule *rule)
{
	const struct clause_record *records = record_set_items(&rules->clauses);
	const struct expression_record *expressions = record_set_items(&rules->expressions);

	rule->is_signal_frame = value >> RULE_FLAGS_SHIFT & UNWIND_SIGNAL_FRAME;
	rule->count = 0;
	for (uint32_t number = RULE_FIRST_CLAUSE(value); number; number = records[number - 1].next) {
		const struct clause_record *record = &records[number - 1];
		struct unwind_clause *clause = &rule->clauses[rule->count];

		rule_add_sum(rule, record->target, record->kind, record->base, record->offset);
		if (is_expression(record->kind)) {
			clause->expression = expressions[record->offset - 1].bytes;
			clause->expression_size = expressions[record->offset - 1].size;
		}
	}
}

void unwind_rules_deinit(struct unwind_rules *rules)
{
	record_set_deinit(&rules->clauses);
	record_set_deinit(&rules->expressions);
	vector_free(&rules->ranges);
	*rules = (struct unwind_rules){ 0 };
}
