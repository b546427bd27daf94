#include "query/vmcore/tasks.h"

#include <search.h>

#include "common/bounds.h"
#include "query/vmcore/processors.h"

#define MAX_TASK_NAME_LENGTH 63
#define MAX_XARRAY_DEPTH 8

/* Of a task's state. */
enum {
	TASK_INTERRUPTIBLE = 1,
	TASK_UNINTERRUPTIBLE = 2,
	TASK_STOPPED = 4,
	TASK_TRACED = 8,
	TASK_PARKED = 0x40,
	TASK_NOLOAD = 0x400,
	TASK_RTLOCK_WAIT = 0x1000,
	TASK_FROZEN = 0x8000,
};

/* Each thread once, though corrupt lists may lead into one another. */
static void drop_repeats(address_list *tasks)
{
	size_t kept = 0;

	vector_sort_by_key(tasks);
	vector_each (task, tasks)
		if (!kept || *task != tasks->items[kept - 1])
			tasks->items[kept++] = *task;
	tasks->count = kept;
}

static bool list_threads(const struct kernel *kernel, uint64_t process, address_list *tasks)
{
	uint64_t node = process + offset_of_field(kernel, "task_struct.thread_node");
	uint64_t next;
	uint64_t previous;
	uint64_t signal;

	/* Most processes have one thread, whose links both lead to the head. That spares the head's page. */
	if (memory_word(kernel->memory, node, &next) &&
	    memory_word(kernel->memory, node + word_size(kernel->memory), &previous) && next == previous) {
		vector_push(tasks, process);
		return true;
	}
	return read_field(kernel, process, "task_struct.signal", &signal) &&
	       require_field(kernel, "signal_struct.thread_head") &&
	       read_list(kernel, signal + offset_of_field(kernel, "signal_struct.thread_head"),
			 "task_struct.thread_node", MAX_TASKS, tasks);
}

struct task_search {
	const struct kernel *kernel;
	address_list *tasks;
	void *known; /* the tasks, and the nodes of the table of PIDs */
	size_t room; /* for entries of that table */
};

/* An entry with low bits is a node of more. Any other is a `struct pid`, whose first list holds its thread. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_XARRAY_DEPTH
static void add_pid_entry(struct task_search *search, uint64_t entry, unsigned depth)
{
	const struct kernel *kernel = search->kernel;
	const char *slots = first_field(kernel, ANY_OF("xa_node.slots", "radix_tree_node.slots"));
	uint64_t size = min_u64(size_of_field(kernel, slots), SMALLEST_PAGE);
	uint64_t value;

	if (!entry || !search->room || depth > MAX_XARRAY_DEPTH)
		return;
	search->room--;
	if (entry % 4 == 0) {
		if (memory_word(kernel->memory, entry + offset_of_field(kernel, "pid.tasks"), &value) && value)
			vector_push(search->tasks, value - offset_of_field(kernel, "task_struct.pid_links"));
		return;
	}
	if (!add_once(&search->known, entry))
		return;
	entry += offset_of_field(kernel, slots) - entry % 4;
	for (uint64_t offset = 0; offset < size && memory_word(kernel->memory, entry + offset, &value);
	     offset += word_size(kernel->memory))
		add_pid_entry(search, value, depth + 1);
}

/* From Linux 4.19. It leads to each task without passing through another. */
static void add_from_pid_table(struct task_search *search)
{
	const struct kernel *kernel = search->kernel;
	const char *root =
		first_field(kernel, ANY_OF("pid_namespace.idr.idr_rt.xa_head", "pid_namespace.idr.idr_rt.rnode"));
	uint64_t entry;

	if (kernel_has(kernel, "task_struct.pid_links") && kernel_has(kernel, "pid.tasks") &&
	    kernel_symbol(kernel, "init_pid_ns", &entry) && read_field(kernel, entry, root, &entry))
		add_pid_entry(search, entry, 0);
}

/* The process that a task's link leads to; else 0. A list's head is no process, and a thread's links are stale. */
static uint64_t follow_to_process(const struct kernel *kernel, uint64_t node, enum direction direction,
				  const char *link)
{
	uint64_t value;

	if (!follow_link(kernel->memory, direction, &node))
		return 0;

	uint64_t other = node - offset_of_field(kernel, link);

	return read_field(kernel, other, "task_struct.group_leader", &value) && value == other &&
			       read_field(kernel, other, "task_struct.pid", &value) && value
		       ? other
		       : 0;
}

static void add_linked(struct task_search *search, uint64_t task, const char *from, const char *to)
{
	const struct kernel *kernel = search->kernel;

	for (enum direction direction = FORWARDS; direction <= BACKWARDS && kernel_has(kernel, from); direction++) {
		uint64_t process = follow_to_process(kernel, task + offset_of_field(kernel, from), direction, to);

		if (process && add_once(&search->known, process) && !list_threads(kernel, process, search->tasks))
			vector_push(search->tasks, process);
	}
}

/* Between two lost pages, the lists lead on from each task that was reached, and from those beside it in its slab. */
static void add_neighbours(struct task_search *search)
{
	const struct kernel *kernel = search->kernel;
	address_list *tasks = search->tasks;
	uint64_t stride = 0;
	uint64_t cache;

	if (kernel_variable(kernel, "task_struct_cachep", word_size(kernel->memory), &cache))
		read_field(kernel, cache, "kmem_cache.size", &stride);
	drop_repeats(tasks);
	vector_each (task, tasks)
		add_once(&search->known, *task);
	for (size_t i = 0; i < min_u64(tasks->count, MAX_TASKS); i++) {
		uint64_t task = tasks->items[i];

		for (uint64_t slot = 0; slot < 3; slot++)
			add_linked(search, task - stride + slot * stride, "task_struct.tasks", "task_struct.tasks");
		add_linked(search, task, "task_struct.sibling", "task_struct.sibling");
		add_linked(search, task, "task_struct.children", "task_struct.sibling");
	}
}

bool list_tasks(const struct kernel *kernel, bool searches, address_list *tasks)
{
	auto_vector address_list processes = { 0 };
	auto_free char *cause = NULL;
	uint64_t first;

	if (!kernel_symbol(kernel, "init_task", &first))
		return false;
	if (!read_list(kernel, first + offset_of_field(kernel, "task_struct.tasks"), "task_struct.tasks", MAX_TASKS,
		       &processes))
		cause = must_copy(error_message());
	vector_each (process, &processes) {
		if (list_threads(kernel, *process, tasks))
			continue;
		cause = cause ?: must_copy(error_message());
		vector_push(tasks, *process);
	}
	if (cause && searches) {
		struct task_search search = { kernel, tasks, .room = 2ULL * MAX_TASKS };

		add_from_pid_table(&search);
		add_neighbours(&search);
		tdestroy(search.known, free);
	}
	drop_repeats(tasks);
	tasks->count = min_u64(tasks->count, MAX_TASKS);
	return !cause || fail("%s", cause);
}

static bool read_state_bits(const struct kernel *kernel, uint64_t task, uint64_t *state)
{
	return read_field(kernel, task, first_field(kernel, ANY_OF("task_struct.__state", "task_struct.state")), state);
}

/* As the load average counts them. That leaves out the waiters for a real-time kernel's spinlocks. */
static bool count_blocked(const struct kernel *kernel, uint32_t *count)
{
	uint64_t cpu_count;
	uint64_t value;

	if (kernel_symbol(kernel, "rt_spin_lock", &value) || !kernel_variable(kernel, "nr_cpu_ids", 4, &cpu_count) ||
	    cpu_count > MAX_CPUS)
		return false;
	/* A task may block on one processor and wake on another, so only the sum means anything. */
	for (*count = 0; cpu_count--; *count += (uint32_t)value)
		if (!find_run_queue(kernel, cpu_count, &value) ||
		    !read_field(kernel, value, "rq.nr_uninterruptible", &value))
			return false;
	return true;
}

bool list_tasks_until_blocked(const struct kernel *kernel, uint64_t now, address_list *tasks)
{
	uint64_t link = offset_of_field(kernel, "task_struct.tasks");
	uint64_t process;
	uint64_t state;
	uint32_t left;

	if (!count_blocked(kernel, &left) || !kernel_symbol(kernel, "init_task", &process))
		return false;
	for (size_t seen = 0; left;) {
		process = follow_to_process(kernel, process + link, BACKWARDS, "task_struct.tasks");
		if (!process || tasks->count >= MAX_TASKS || !list_threads(kernel, process, tasks) ||
		    seen == tasks->count)
			return false;
		/* One that has only just blocked may not be in the count yet. */
		for (; seen < tasks->count && left; seen++)
			left -= read_state_bits(kernel, tasks->items[seen], &state) &&
				(state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD | TASK_FROZEN)) == TASK_UNINTERRUPTIBLE &&
				time_since_run(kernel, tasks->items[seen], now) >= LONG_BLOCKED;
	}
	drop_repeats(tasks);
	return true;
}

char read_task_state(const struct kernel *kernel, uint64_t task)
{
	uint64_t state;

	if (read_field(kernel, task, "task_struct.exit_state", &state) && state)
		return 'Z';
	if (!read_state_bits(kernel, task, &state))
		return 0;
	if (state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT | TASK_FROZEN))
		return state & TASK_NOLOAD ? 'I' : 'D';
	return (char)(state & TASK_INTERRUPTIBLE ? 'S'
		      : state & TASK_STOPPED     ? 'T'
		      : state & TASK_TRACED      ? 't'
		      : state & TASK_PARKED      ? 'P'
						 : 'R');
}

struct stack stack_of_task(const struct kernel *kernel, uint64_t task)
{
	char name[MAX_TASK_NAME_LENGTH + 1];
	struct stack stack = { 0 };

	if (!task)
		return stack;
	stack.has_id = read_field(kernel, task, "task_struct.pid", &stack.id);
	if (read_field_text(kernel, task, "task_struct.comm", name, sizeof(name)))
		stack.name = must_copy(name);
	stack.state = read_task_state(kernel, task);
	return stack;
}

/*
 * The scheduler stamps a task as it stops running, by its run queue's clock for tasks. That clock leaves out interrupts
 * and stolen time, and both of a queue's clocks stand still while its processor is idle or stuck.
 */
uint64_t time_since_run(const struct kernel *kernel, uint64_t task, uint64_t now)
{
	const char *cpu_field =
		first_field(kernel, ANY_OF("task_struct.thread_info.cpu", "task_struct.cpu", "task_struct.wake_cpu"));
	uint64_t queue;
	uint64_t stamp;
	uint64_t clock;
	uint64_t task_clock;
	uint64_t cpu;

	if (!read_field(kernel, task, "task_struct.se.exec_start", &stamp) ||
	    !read_field(kernel, task, cpu_field, &cpu) || !find_run_queue(kernel, cpu, &queue) ||
	    !read_field(kernel, queue, "rq.clock", &clock) ||
	    !read_field(kernel, queue, "rq.clock_task", &task_clock) || !stamp || stamp > task_clock || clock > now)
		return 0;
	return task_clock - stamp + (now - clock);
}
