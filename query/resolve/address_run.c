#include "query/resolve/address_run.h"

static struct target *only_target_of(const target_list *candidates, const uint64_t *addresses, size_t count)
{
	struct target *found = NULL;
	uint64_t lowest = UINT64_MAX;
	uint64_t highest = 0;

	for (size_t i = 0; i < count; i++) {
		lowest = min_u64(lowest, addresses[i]);
		highest = max_u64(highest, addresses[i]);
	}
	vector_each (target, candidates)
		if ((*target)->entry.low <= highest && lowest <= (*target)->entry.high) {
			if (found)
				return NULL;
			found = *target;
		}
	return found;
}

void resolve_run(struct resolver *resolver, struct address_run *run)
{
	uint64_t addresses[MAX_RUN_LENGTH];

	run->target = NULL;
	/* For one address, the catalog is searched rather than listed. */
	if (run->count < 2 || resolver->options.explain || chosen_reading(resolver) != READING_LINK)
		return;
	for (size_t i = 0; i < run->count; i++)
		addresses[i] = run->addresses[i] - run->is_return;

	const target_list *candidates = scope_linked(&resolver->scope);
	struct target *target = candidates ? only_target_of(candidates, addresses, run->count) : NULL;

	if (!target || !target_index(&resolver->targets, target))
		return;
	symq_lookup_batch(target->index, addresses, run->count, run->locations);
	prefetch_strings(target->index, run->locations, run->count);
	run->target = target;
}

bool answer_from_run(struct address_run *run, size_t position, struct answers *answers)
{
	/* The answer before may have closed the index that the locations point into. */
	if (run->target && !run->target->index)
		run->target = NULL;
	if (!run->target || run->locations[position].status != SYMQ_FOUND)
		return false;
	vector_reserve(&answers->list, 1);
	answers->list.items[answers->list.count++] = (struct answer){ .target = run->target,
								      .location = run->locations[position],
								      .reading = READING_LINK,
								      .is_return = run->is_return };
	return true;
}
