#include "query/resolve/source_lines.h"

struct collector {
	struct target *target;
	struct answers *answers;
	uint32_t *answered_in; /* by a copy's scope: one more than the symbol in which it was answered last */
};

static bool take_run(void *context, const struct code_run *run)
{
	const struct collector *collector = context;

	vector_push(&collector->answers->list,
		    (struct answer){ .target = collector->target, .location = run->start, .length = run->length });
	return true;
}

bool answer_source_line(struct targets *targets, const target_list *candidates, struct line_search *search,
			struct answers *answers)
{
	vector_each (target, candidates) {
		size_t before = answers->list.count;

		if (!((*target)->entry.flags & OBJECT_HAS_LINES))
			continue;
		if (!target_index(targets, *target) || !index_each_run_of_line((*target)->index, search, take_run,
									       &(struct collector){ *target, answers }))
			return false;
		if (answers->list.count == before)
			target_release(targets, *target);
	}
	return true;
}

/* Clones of a function share its scopes, so a copy is a scope in a symbol. */
static bool take_first_run(void *context, const struct code_run *run)
{
	const struct collector *collector = context;
	uint32_t symbol = location_symbol(&run->start) + 1;

	if (collector->answered_in[run->copy] != symbol)
		vector_push(&collector->answers->list,
			    (struct answer){ .target = collector->target, .location = run->start });
	collector->answered_in[run->copy] = symbol;
	return true;
}

bool answer_inlined_copies(struct target *target, const struct inlined_search *search, struct answers *answers)
{
	auto_free uint32_t *answered_in = must_allocate((size_t)index_scope_count(target->index) + 1, sizeof(uint32_t));

	return index_each_inlined_run(target->index, search, take_first_run,
				      &(struct collector){ target, answers, answered_in });
}
