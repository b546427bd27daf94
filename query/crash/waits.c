#include "query/crash/waits.h"

struct waiter {
	uint64_t id;
	const struct stack *stack;
	size_t search; /* the one that reached it first, from 1 */
};
typedef VECTOR(struct waiter) waiter_list;

static struct waiter *next_waiter(const waiter_list *waiters, const struct waiter *waiter)
{
	return vector_find(waiters, waiter->stack->waits_for.owner);
}

void find_deadlocks(const struct crash *crash, deadlock_list *deadlocks)
{
	auto_vector waiter_list waiters = { 0 };
	size_t search = 0;

	vector_each (stack, &crash->stacks)
		if (stack->has_id && stack->waits_for.has_owner)
			vector_push(&waiters, (struct waiter){ stack->id, stack });
	if (!waiters.count)
		return;
	vector_sort_by_key(&waiters);
	vector_each (stack, &crash->stacks) {
		struct waiter *waiter = stack->has_id ? vector_find(&waiters, stack->id) : NULL;
		deadlock cycle = { 0 };

		for (search++; waiter && !waiter->search; waiter = next_waiter(&waiters, waiter))
			waiter->search = search;
		if (!waiter || waiter->search != search)
			continue;
		for (const struct waiter *each = waiter; !cycle.count || each != waiter;
		     each = next_waiter(&waiters, each))
			vector_push(&cycle, each->stack);
		vector_push(deadlocks, cycle);
	}
}

void deadlock_list_free(deadlock_list *deadlocks)
{
	vector_each (cycle, deadlocks)
		vector_free(cycle);
	vector_free(deadlocks);
}

const struct stack *find_owner(const struct crash *crash, const struct lock_wait *wait)
{
	vector_each (stack, &crash->stacks)
		if (wait->has_owner && stack->has_id && stack->id == wait->owner)
			return stack;
	return NULL;
}
