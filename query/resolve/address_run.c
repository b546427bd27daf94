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

/* A return address stands for the call before it. */
static void list_lookups(const struct address_run *run, uint64_t addresses[MAX_RUN_LENGTH])
{
	for (size_t i = 0; i < run->count; i++)
		addresses[i] = run->addresses[i] - run->is_return;
}

void resolve_run(struct resolver *resolver, struct address_run *run)
{
	uint64_t addresses[MAX_RUN_LENGTH];

	run->target = NULL;
	/* For one address, the catalog is searched rather than listed. */
	if (run->count < 2 || resolver->options.explain || chosen_reading(resolver) != READING_LINK)
		return;
	list_lookups(run, addresses);

	const target_list *candidates = scope_linked(&resolver->scope);
	struct target *target = candidates ? only_target_of(candidates, addresses, run->count) : NULL;

	if (target && target_index(&resolver->targets, target))
		run->target = target;
}

bool look_up_run(const struct address_run *run, struct symq_location locations[MAX_RUN_LENGTH])
{
	uint64_t addresses[MAX_RUN_LENGTH];

	if (!run->target || !run->target->index || run->target->evicted_from)
		return false;
	list_lookups(run, addresses);
	symq_lookup_batch(run->target->index, addresses, run->count, locations);
	prefetch_strings(run->target->index, locations, run->count);
	return true;
}

bool answer_from_run(const struct address_run *run, const struct symq_location *location, struct answer *answer)
{
	struct section_info section;

	answer->target = run->target;
	answer->location = *location;
	answer->reading = READING_LINK;
	answer->is_return = run->is_return;
	return location->status == SYMQ_FOUND &&
	       (location_has_frames(location) ||
		(read_section_of(answer, &section) && section.flags & SECTION_EXECUTABLE));
}
