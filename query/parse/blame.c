#include "query/parse/blame.h"

static void add(struct suspects *suspects, struct blame named)
{
	if (suspects->named_count < MAX_SUSPECTS && (named.has_id || named.has_cpu))
		suspects->named[suspects->named_count++] = named;
}

/* RCU writes `{ 1-...D 3-.... P12/1:b..l }` and `{ 1 3}`, and ppc64 `1,3-5`. A `P` starts a task's ID. */
static void add_list(struct suspects *suspects, const char *next)
{
	for (uint64_t first, last;; next += strcspn(next, " ,}")) {
		next += strspn(next, " ,{");

		bool is_task = scan_literal(&next, "P");

		if (!scan_decimal(&next, &first))
			return;
		if (!scan_literal(&next, "-") || !scan_decimal(&next, &last))
			last = first;
		for (uint64_t i = 0; i <= min_u64(last - first, MAX_SUSPECTS); i++)
			add(suspects, (struct blame){ first, first + i, is_task, !is_task });
	}
}

void suspects_add(struct suspects *suspects, const struct match *match)
{
	add(suspects, (struct blame){ value_of(match, FIELD_ID), value_of(match, FIELD_CPU), has_field(match, FIELD_ID),
				      has_field(match, FIELD_CPU) });
	add_list(suspects, span_of(match, FIELD_SUSPECTS).start);
}

void suspects_name_thread(struct suspects *suspects, const struct match *match)
{
	suspects->thread_number = value_of(match, FIELD_NUMBER);
	suspects->thread_id = value_of(match, FIELD_ID);
}

bool is_other_thread(const struct suspects *suspects, const struct match *heading)
{
	if (!has_field(heading, FIELD_NUMBER))
		return false;
	if (suspects->thread_id && has_field(heading, FIELD_ID))
		return value_of(heading, FIELD_ID) != suspects->thread_id;
	return value_of(heading, FIELD_NUMBER) != (suspects->thread_number ?: 1);
}

bool is_suspected_cpu(const struct suspects *suspects, uint64_t cpu)
{
	for (size_t i = 0; i < suspects->named_count; i++)
		if (suspects->named[i].has_cpu && suspects->named[i].cpu == cpu)
			return true;
	return false;
}

static enum guilt compare_with_named(const struct suspects *suspects, const struct stack *stack, enum guilt guilt)
{
	for (const struct blame *named = suspects->named; named < suspects->named + suspects->named_count; named++) {
		if (named->has_cpu ? !stack->has_cpu : !stack->has_id)
			continue;
		if (named->has_cpu ? named->cpu == stack->cpu : named->id == stack->id)
			return SUSPECTED;
		guilt = INNOCENT;
	}
	return guilt;
}

void suspects_weigh(struct suspects *suspects, enum culprit culprit, const struct stack *stack, enum guilt guilt,
		    size_t number)
{
	if (culprit == NAMED_SUSPECT && guilt != DECLARED)
		guilt = compare_with_named(suspects, stack, (enum guilt)min_u64(guilt, POSSIBLE));
	else if (culprit == FIRST_STACK && guilt == SUSPECTED)
		guilt = POSSIBLE;
	if (guilt > suspects->guilt || (!suspects->stack && culprit != NAMED_SUSPECT)) {
		suspects->guilt = guilt;
		suspects->stack = number;
	}
}

struct blame suspects_blame(const struct suspects *suspects, const struct crash *crash, const struct stack *announced)
{
	const struct stack *stack = suspects->stack ? &crash->stacks.items[suspects->stack - 1] : announced;

	if (suspects->named_count && suspects->guilt < SUSPECTED)
		return *suspects->named;
	return (struct blame){ stack->id, stack->cpu, stack->has_id, stack->has_cpu };
}
