#include "query/crash/waits.h"
#include "tests/unit/unit.h"

#define TASKS 12

/* Tasks count from 1. An owner of 0 is none, and one past TASKS has no stack. */
static bool comes_back(const uint64_t *owners, uint64_t task)
{
	uint64_t next = task;

	for (int step = 0; step < TASKS && next && next <= TASKS; step++)
		if ((next = owners[next]) == task)
			return true;
	return false;
}

static void every_task_that_waits_for_itself_is_in_one_cycle(void **state)
{
	size_t cycle_count = 0;

	(void)state;
	for (uint64_t round = 0, seed = 0; round < 500; round++) {
		CLEANUP(deadlock_list_free) deadlock_list deadlocks = { 0 };
		auto_crash struct crash crash = { 0 };
		uint64_t owners[TASKS + 1];
		unsigned listed[TASKS + 1] = { 0 };

		for (uint64_t id = TASKS; id; id--) {
			owners[id] = random_below(&seed, TASKS + 2);
			vector_push(&crash.stacks, (struct stack){ .id = id,
								   .has_id = true,
								   .waits_for = { .kind = "mutex",
										  .owner = owners[id],
										  .has_owner = owners[id] } });
		}
		find_deadlocks(&crash, &deadlocks);
		vector_each (cycle, &deadlocks)
			for (size_t i = 0; i < cycle->count; i++) {
				listed[cycle->items[i]->id]++;
				assert_int_equal(owners[cycle->items[i]->id], cycle->items[(i + 1) % cycle->count]->id);
			}
		for (uint64_t id = 1; id <= TASKS; id++)
			assert_int_equal(listed[id], comes_back(owners, id));
		cycle_count += deadlocks.count;
	}
	assert_true(cycle_count > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_task_that_waits_for_itself_is_in_one_cycle) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
