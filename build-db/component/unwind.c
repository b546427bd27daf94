/* Unwind rules. Each source's tables fill the gaps of the others', and where two meet the better origin wins. */
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/read/source.h"
#include "build-db/write/encoder.h"
#include "query/lib/unwind_rules.h"

static enum unwind_origin origin_of(uint32_t value)
{
	return (enum unwind_origin)(value >> RULE_FLAGS_SHIFT >> UNWIND_ORIGIN_SHIFT);
}

/* A row's first value is that of its range. */
static void ranges_to_rows(const interval_list *ranges, map_rows *rows)
{
	vector_each (range, ranges) {
		map_append(rows, (struct map_row){ range->start, { range->value } });
		map_append(rows, (struct map_row){ range->end });
	}
}

static unsigned origins_in(const struct unwind_rules *rules)
{
	unsigned origins = 0;

	vector_each (range, &rules->ranges)
		origins |= 1U << origin_of(range->value);
	return origins;
}

static void drop_origins(struct unwind_rules *rules, unsigned origins)
{
	size_t kept = 0;

	vector_each (range, &rules->ranges)
		if (!(origins >> origin_of(range->value) & 1))
			rules->ranges.items[kept++] = *range;
	rules->ranges.count = kept;
}

static int compare_clauses(const struct unwind_clause *a, const struct unwind_clause *b)
{
	ORDER_BY(a->target, b->target);
	ORDER_BY(a->kind, b->kind);
	ORDER_BY(a->base, b->base);
	ORDER_BY(a->expression_size, b->expression_size);
	if (is_expression(a->kind))
		return memcmp(a->expression, b->expression, a->expression_size);
	ORDER_BY(a->offset, b->offset);
	return 0;
}

/* Two files with one build ID should not differ. If they do, the order in which they came must still not show. */
static int compare_rules(const struct unwind_rules *rules, uint32_t a, uint32_t b)
{
	struct unwind_rule first;
	struct unwind_rule second;
	int order = 0;

	if (a == b)
		return 0;
	ORDER_BY(a >> RULE_FLAGS_SHIFT, b >> RULE_FLAGS_SHIFT);
	unwind_rules_get(rules, a, &first);
	unwind_rules_get(rules, b, &second);
	ORDER_BY(first.count, second.count);
	for (unsigned i = 0; i < first.count && !order; i++)
		order = compare_clauses(&first.clauses[i], &second.clauses[i]);
	return order;
}

static void cover_with_better(struct unwind_rules *rules, const map_rows lists[2])
{
	size_t next[2] = { 0 };
	uint32_t values[2] = { 0 };

	for (uint64_t start = 0; next[0] < lists[0].count || next[1] < lists[1].count;) {
		unsigned side = next[0] == lists[0].count ||
				(next[1] < lists[1].count && lists[1].items[next[1]].key < lists[0].items[next[0]].key);
		const struct map_row *row = &lists[side].items[next[side]++];

		if (start < row->key && (values[0] || values[1]))
			unwind_rules_cover(rules, start, row->key,
					   values[compare_rules(rules, values[0], values[1]) < 0]);
		start = row->key;
		values[side] = row->values[0];
	}
}

static void join_rules(struct object *base, struct object *other, const struct join *join)
{
	struct unwind_rules *rules = &base->unwind;
	map_rows lists[2] = { 0 };
	struct unwind_rule rule;

	if (join->other_is_newer > 0)
		drop_origins(rules, origins_in(&other->unwind));
	if (join->other_is_newer < 0)
		drop_origins(&other->unwind, origins_in(rules));
	if (!other->unwind.ranges.count)
		return;
	vector_each (range, &other->unwind.ranges) {
		unwind_rules_get(&other->unwind, range->value, &rule);
		range->value = unwind_rules_intern(rules, &rule, origin_of(range->value));
	}
	ranges_to_rows(&rules->ranges, &lists[0]);
	ranges_to_rows(&other->unwind.ranges, &lists[1]);
	translate_map(join, &lists[1]);
	rules->ranges.count = 0;
	cover_with_better(rules, lists);
	array_each (list, lists)
		vector_free(list);
}

/* Clauses are stored in the order of their first use, whatever order the sources came in. */
struct rule_writer {
	const struct unwind_rules *rules;
	struct encoder *encoder;
	uint32_t *clause_rows;     /* by the model's number; 0 until it is written */
	uint32_t *expression_ends; /* likewise */
	uint32_t row_count;
};

static int32_t write_expression(struct rule_writer *writer, int32_t number)
{
	const struct expression_record *records = record_set_items(&writer->rules->expressions);
	const struct expression_record *record = &records[number - 1];
	text *bytes = encode_chunk(writer->encoder, CHUNK_UNWIND_EXPRESSIONS);

	if (!writer->expression_ends[number]) {
		put_bytes(bytes, record, 1U + record->size);
		writer->expression_ends[number] = (uint32_t)bytes->count;
	}
	return (int32_t)(writer->expression_ends[number] - 1 - record->size);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_UNWIND_CLAUSES
static uint32_t write_clause(struct rule_writer *writer, uint32_t number)
{
	const struct clause_record *records = record_set_items(&writer->rules->clauses);

	if (!number || writer->clause_rows[number])
		return writer->clause_rows[number];
	const struct clause_record *record = &records[number - 1];
	uint32_t next = write_clause(writer, record->next);
	int32_t offset = is_expression(record->kind) ? write_expression(writer, record->offset) : record->offset;

	encode_row(writer->encoder, CHUNK_UNWIND_CLAUSES,
		   (uint64_t[]){ [CLAUSE_TARGET] = record->target,
				 [CLAUSE_KIND] = record->kind,
				 [CLAUSE_BASE] = record->base,
				 [CLAUSE_OFFSET] = (uint64_t)(offset + CLAUSE_OFFSET_BIAS),
				 [CLAUSE_NEXT] = next });
	return writer->clause_rows[number] = ++writer->row_count;
}

static void encode_rules(const struct object *object, struct encoder *encoder)
{
	const struct unwind_rules *rules = &object->unwind;
	auto_free uint32_t *clause_rows = must_allocate(record_set_count(&rules->clauses) + 1, sizeof(uint32_t));
	auto_free uint32_t *expression_ends =
		must_allocate(record_set_count(&rules->expressions) + 1, sizeof(uint32_t));
	struct rule_writer writer = { rules, encoder, clause_rows, expression_ends };
	map_rows rows = { 0 };

	if (!rules->ranges.count)
		return;
	ranges_to_rows(&rules->ranges, &rows);
	vector_each (row, &rows) {
		uint32_t value = row->values[0];

		row->values[MAP_RULE] = write_clause(&writer, RULE_FIRST_CLAUSE(value));
		row->values[MAP_RULE_FLAGS] = value >> RULE_FLAGS_SHIFT;
	}
	encode_map(encoder, CHUNK_UNWIND_MAP, &rows);
	vector_free(&rows);
}

struct rule_reader {
	const struct symq_index *index;
	struct unwind_rules *rules;
	uint64_t start;
	uint32_t value; /* of the range from `start` on, or 0 */
};

static bool take_range(void *context, uint64_t key, const uint32_t values[MAP_VALUE_COUNT])
{
	struct rule_reader *reader = context;
	uint32_t origin = values[MAP_RULE_FLAGS] >> UNWIND_ORIGIN_SHIFT;
	struct unwind_rule rule;

	if (reader->value)
		unwind_rules_cover(reader->rules, reader->start, key, reader->value);
	if (origin >= UNWIND_ORIGIN_COUNT)
		return index_damaged(reader->index, "an unwind rule makes no sense");
	if (!index_rule_of_range(reader->index, values, &rule))
		return false;
	reader->start = key;
	reader->value = rule.count ? unwind_rules_intern(reader->rules, &rule, origin) : 0;
	return true;
}

static bool read_back_rules(const struct symq_index *index, struct object *object)
{
	return index_each_range(index, CHUNK_UNWIND_MAP, take_range, &(struct rule_reader){ index, &object->unwind });
}

static void deinit_rules(struct object *object)
{
	unwind_rules_deinit(&object->unwind);
}

const struct component unwind_component = {
	.chunks = { { CHUNK_UNWIND_MAP, LEAF_COLUMN_COUNT },
		    { CHUNK_UNWIND_CLAUSES, CLAUSE_COLUMN_COUNT },
		    { CHUNK_UNWIND_EXPRESSIONS } },
	.read = read_unwind_rules,
	.join = join_rules,
	.encode = encode_rules,
	.read_back = read_back_rules,
	.deinit = deinit_rules,
};
