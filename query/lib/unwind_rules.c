#include "query/lib/unwind_rules.h"

#include "query/lib/range_map.h"

static bool read_expression(const struct symq_index *index, uint64_t offset, struct unwind_clause *clause)
{
	const struct chunk *chunk = &index->chunks[CHUNK_UNWIND_EXPRESSIONS];

	if (offset >= chunk->size)
		return index_damaged(index, "an unwind expression is out of range");
	const uint8_t *size = index_bytes(index, chunk->offset + offset, 1);

	if (!size)
		return false;
	if (*size > MAX_UNWIND_EXPRESSION || *size >= chunk->size - offset)
		return index_damaged(index, "an unwind expression is too long");
	clause->expression_size = *size;
	clause->expression = index_bytes(index, chunk->offset + offset + 1, *size);
	return clause->expression;
}

bool index_rule_of_range(const struct symq_index *index, const uint32_t values[MAP_VALUE_COUNT],
			 struct unwind_rule *rule)
{
	struct row row;

	rule->is_signal_frame = values[MAP_RULE_FLAGS] & UNWIND_SIGNAL_FRAME;
	rule->follows_frame_pointer_only = values[MAP_RULE_FLAGS] >> UNWIND_ORIGIN_SHIFT == FROM_ORC;
	rule->count = 0;
	for (uint64_t number = values[MAP_RULE]; number; number = cell(row, CLAUSE_NEXT)) {
		if (!index_row(index, CHUNK_UNWIND_CLAUSES, number, &row))
			return false;
		uint64_t target = cell(row, CLAUSE_TARGET);
		uint64_t kind = cell(row, CLAUSE_KIND);
		uint64_t base = cell(row, CLAUSE_BASE);
		uint64_t offset = cell(row, CLAUSE_OFFSET) - CLAUSE_OFFSET_BIAS;

		if (rule->count == MAX_UNWIND_CLAUSES || target > UNWIND_PC || kind >= CLAUSE_KIND_COUNT ||
		    base > UNWIND_CFA)
			return index_damaged(index, "an unwind rule makes no sense");
		rule_add_sum(rule, (unsigned)target, (enum clause_kind)kind, (unsigned)base, (int32_t)offset);
		if (is_expression((unsigned)kind) && !read_expression(index, offset, &rule->clauses[rule->count - 1]))
			return false;
	}
	return true;
}

static enum symq_status find_range(const struct symq_index *index, uint64_t key, uint32_t values[MAP_VALUE_COUNT])
{
	if (!index->chunks[CHUNK_UNWIND_MAP].size)
		return SYMQ_ABSENT;
	if (!map_lookup(index, CHUNK_UNWIND_MAP, key, values))
		return SYMQ_ERROR;
	return values[MAP_RULE] ? SYMQ_FOUND : SYMQ_ABSENT;
}

enum symq_status index_unwind_rule(const struct symq_index *index, uint64_t key, struct unwind_rule *rule)
{
	uint32_t values[MAP_VALUE_COUNT];
	enum symq_status status = find_range(index, key, values);

	return status == SYMQ_FOUND && !index_rule_of_range(index, values, rule) ? SYMQ_ERROR : status;
}

enum symq_status index_is_signal_frame(const struct symq_index *index, uint64_t key)
{
	uint32_t values[MAP_VALUE_COUNT];
	enum symq_status status = find_range(index, key, values);

	return status == SYMQ_FOUND && !(values[MAP_RULE_FLAGS] & UNWIND_SIGNAL_FRAME) ? SYMQ_ABSENT : status;
}
