/* The stacks of the tasks that were on no processor. */
#include <search.h>

#include "query/vmcore/locks.h"
#include "query/vmcore/reader.h"
#include "query/vmcore/tasks.h"

struct sleepers {
	struct crash_reader *reader;
	address_list tasks;
	bool has_all_tasks;
	void *shown;   /* the tasks that have a stack, or are in `wanted` */
	void *waiters; /* for find_awaited_lock() */
	address_list wanted;
};

static struct stack stack_of_sleeper(struct crash_reader *reader, uint64_t task)
{
	const struct kernel *kernel = reader->kernel;
	struct stack stack = stack_of_task(kernel, task);
	struct symq_registers registers = { .flags = SYMQ_PC_IS_RETURN };
	uint64_t value;

	if (stack.state != 'R' && stack.state != 'Z')
		stack.blocked_nanoseconds = time_since_run(kernel, task, reader->crash->usage.uptime_nanoseconds);
	if (read_field(kernel, task, "task_struct.stack", &value) && !value) {
		stack.note = must_copy("it has exited, and its stack is freed");
		stack.is_complete = true;
	} else if (read_field(kernel, task, "task_struct.on_cpu", &value) && value) {
		stack.note = must_copy("it was on a CPU whose registers are not known to be its own");
	} else if (!reader->walk.frames->read_sleeper(kernel, task, &registers)) {
		stack.note = must_format("its saved registers cannot be read: %s", error_message());
	} else {
		/* A task that has not run yet starts at this address, and was not called. */
		if (is_in_function(kernel, registers.pc, ANY_OF("ret_from_fork", "ret_from_fork_asm")))
			registers.flags = 0;
		walk_task(reader, task, registers, &stack);
	}
	if (!stack.note && !read_field(kernel, task, "task_struct.pid", &value))
		stack.note = must_format("its ID cannot be read: %s", error_message());
	return stack;
}

static bool list_all_tasks(struct sleepers *sleepers, bool searches)
{
	sleepers->tasks.count = 0;
	sleepers->has_all_tasks = true;
	return list_tasks(sleepers->reader->kernel, searches, &sleepers->tasks);
}

/* A lock's owner may have exited. */
static bool is_task(struct sleepers *sleepers, uint64_t address)
{
	if (!sleepers->has_all_tasks)
		list_all_tasks(sleepers, false);
	return vector_find(&sleepers->tasks, address);
}

static void want(struct sleepers *sleepers, uint64_t task)
{
	if (add_once(&sleepers->shown, task))
		vector_push(&sleepers->wanted, task);
}

/* The owner of a lock is shown too, in whatever state it is. */
static void add_sleeper(struct sleepers *sleepers, uint64_t task)
{
	struct crash_reader *reader = sleepers->reader;
	struct stack stack = stack_of_sleeper(reader, task);
	struct lock_wait *wait = &stack.waits_for;
	uint64_t owner = find_awaited_lock(reader->kernel, task, &sleepers->waiters, &stack);

	if (owner && is_task(sleepers, owner)) {
		want(sleepers, owner);
		wait->has_owner = read_field(reader->kernel, owner, "task_struct.pid", &wait->owner);
	}
	vector_push(&reader->crash->stacks, stack);
}

static bool bears_on_hang(const struct crash_reader *reader, uint64_t task)
{
	const struct crash *crash = reader->crash;
	uint64_t id;

	if (is_hang(crash->report_kind) && crash->blamed.has_id &&
	    read_field(reader->kernel, task, "task_struct.pid", &id) && id == crash->blamed.id)
		return true;
	return read_task_state(reader->kernel, task) == 'D' &&
	       (is_hang(crash->report_kind) ||
		time_since_run(reader->kernel, task, crash->usage.uptime_nanoseconds) >= LONG_BLOCKED);
}

/* The blocked ones first, and of those the longest blocked. */
static int compare_sleepers(const void *left, const void *right)
{
	const struct stack *a = left;
	const struct stack *b = right;

	ORDER_BY(b->state == 'D', a->state == 'D');
	if (a->state == 'D')
		ORDER_BY(b->blocked_nanoseconds, a->blocked_nanoseconds);
	ORDER_BY(a->id, b->id);
	return 0;
}

void add_sleepers(struct crash_reader *reader, bool all_tasks)
{
	struct crash *crash = reader->crash;
	struct sleepers sleepers = { reader };
	size_t first = crash->stacks.count;
	bool needs_all = all_tasks || is_hang(crash->report_kind);

	if (!needs_all && !crash->is_snapshot && crash->report_kind != REPORT_PANIC &&
	    crash->report_kind != REPORT_HARDWARE)
		return;
	if (!needs_all && !list_tasks_until_blocked(reader->kernel, crash->usage.uptime_nanoseconds, &sleepers.tasks))
		list_all_tasks(&sleepers, false);
	if (needs_all && !list_all_tasks(&sleepers, true))
		vector_push(&crash->notes,
			    must_format("the list of tasks is broken, so some may be missing: %s", error_message()));
	vector_each (processor, &reader->processors)
		add_once(&sleepers.shown, processor->task);
	vector_each (task, &sleepers.tasks)
		if (all_tasks || bears_on_hang(reader, *task))
			want(&sleepers, *task);
	for (size_t i = 0; i < sleepers.wanted.count; i++)
		add_sleeper(&sleepers, sleepers.wanted.items[i]);
	if (crash->stacks.count > first)
		qsort(crash->stacks.items + first, crash->stacks.count - first, sizeof(struct stack), compare_sleepers);
	vector_free(&sleepers.tasks);
	vector_free(&sleepers.wanted);
	tdestroy(sleepers.shown, free);
	tdestroy(sleepers.waiters, free);
}
