/*
 * A task that waits has a record on its own stack, which points at the task and is on the lock's list. That needs no
 * variable's place, and the links are checked both ways, so a stale record leads nowhere.
 */
#include "query/vmcore/locks.h"

#include "common/bounds.h"

#define SEARCHED_FRAMES 6
#define SEARCHED_BYTES 1536
#define LARGEST_STACK (64U << 10)
#define OWNER_FLAGS 7
#define RWSEM_READER_OWNED 1

static const struct lock_type {
	const char *kind;
	const char *const *functions; /* in which a task waits */
	const char *link, *task;      /* of a waiter's record */
	const char *head;             /* of the list; since Linux 7.1 it has none, and the lock has `first` */
	const char *first, *owner;
	bool has_readers;
} lock_types[] = {
	{ "mutex",
	  ANY_OF("__mutex_lock", "__mutex_lock_common", "__mutex_lock_slowpath", "__mutex_lock_killable_slowpath",
		 "__mutex_lock_interruptible_slowpath", "__ww_mutex_lock", "mutex_lock_nested"),
	  "mutex_waiter.list", "mutex_waiter.task", "mutex.wait_list", "mutex.first_waiter", "mutex.owner" },
	{ "rwsem",
	  ANY_OF("rwsem_down_read_slowpath", "rwsem_down_write_slowpath", "rwsem_down_read_failed",
		 "rwsem_down_write_failed", "rwsem_down_read_failed_killable", "rwsem_down_write_failed_killable"),
	  "rwsem_waiter.list", "rwsem_waiter.task", "rw_semaphore.wait_list", "rw_semaphore.first_waiter",
	  "rw_semaphore.owner", true },
};

struct search {
	const struct kernel *kernel;
	const struct lock_type *type;
	uint64_t task;
	uint64_t start; /* of the part of the stack that is searched */
	void **known;
};

static const struct lock_type *type_of_wait(const struct kernel *kernel, const struct stack *stack)
{
	for (size_t i = 0; i < min_u64(stack->locations.count, SEARCHED_FRAMES); i++)
		array_each (type, lock_types)
			if (is_in_function(kernel, stack->locations.items[i].address - 1, type->functions))
				return type;
	return NULL;
}

/* The task whose record a node of the list is part of; else 0. */
static uint64_t waiter_of(const struct search *search, uint64_t node)
{
	const struct kernel *kernel = search->kernel;
	uint64_t task;
	uint64_t stack;

	return read_field(kernel, node - offset_of_field(kernel, search->type->link), search->type->task, &task) &&
			       read_field(kernel, task, "task_struct.stack", &stack) && node - stack < LARGEST_STACK
		       ? task
		       : 0;
}

/* The head is the one node that is on no task's stack as its record. */
static uint64_t lock_by_head(const struct search *search, uint64_t record)
{
	for (enum direction direction = FORWARDS; direction <= BACKWARDS; direction++) {
		uint64_t node = record;

		for (size_t step = 0;
		     step < MAX_TASKS && follow_link(search->kernel->memory, direction, &node) && node != record;
		     step++)
			if (!waiter_of(search, node))
				return node - offset_of_field(search->kernel, search->type->head);
	}
	return 0;
}

static bool is_on_ring(const struct search *search, uint64_t first, uint64_t record)
{
	uint64_t node = first;

	for (size_t step = 0;
	     step < MAX_TASKS && waiter_of(search, node) && follow_link(search->kernel->memory, FORWARDS, &node);
	     step++)
		if (node == record || node == first)
			return node == record;
	return false;
}

static uint64_t find_pointer_to_lock(const struct search *search, uint64_t record, uint64_t start, uint64_t size)
{
	const struct kernel *kernel = search->kernel;
	uint64_t lock;
	uint64_t first;

	for (uint64_t at = start; at - start < size && memory_word(kernel->memory, at, &lock);
	     at += word_size(kernel->memory))
		/* The frames that wait point at their own record, too. */
		if (lock - search->start >= SEARCHED_BYTES && read_field(kernel, lock, search->type->first, &first) &&
		    is_on_ring(search, first + offset_of_field(kernel, search->type->link), record))
			return lock;
	return 0;
}

/* Without a head, the lock is the one that the task still points at, and whose waiters it is among. */
static uint64_t lock_by_pointer(const struct search *search, uint64_t record)
{
	const char *registers = "task_struct.thread.cpu_context";

	return find_pointer_to_lock(search, record, search->start, SEARCHED_BYTES)
		       ?: find_pointer_to_lock(search, record,
					       search->task + offset_of_field(search->kernel, registers),
					       size_of_field(search->kernel, registers));
}

static void remember_list(const struct search *search, uint64_t record, uint64_t lock)
{
	for (enum direction direction = FORWARDS; direction <= BACKWARDS; direction++) {
		uint64_t node = record;

		for (size_t step = 0; step < MAX_TASKS && follow_link(search->kernel->memory, direction, &node); step++)
			if (!add_with_value(search->known, node, lock))
				break;
	}
}

/* Thousands may wait for one lock, each on a page of its own, so one search serves all on its list. */
static uint64_t lock_of_record(const struct search *search, uint64_t record)
{
	bool has_head = kernel_has(search->kernel, search->type->head);
	uint64_t lock;

	if (find_in_set(search->known, record, &lock))
		return lock;
	lock = (has_head ? lock_by_head : lock_by_pointer)(search, record);
	/* Another waiter may still have the pointer. */
	if (lock || has_head)
		remember_list(search, record, lock);
	return lock;
}

static uint64_t find_lock(const struct search *search)
{
	const struct kernel *kernel = search->kernel;
	const struct lock_type *type = search->type;
	uint64_t lock = 0;
	uint64_t task;

	for (uint64_t at = search->start;
	     !lock && at - search->start < SEARCHED_BYTES && read_field(kernel, at, type->task, &task);
	     at += word_size(kernel->memory))
		if (task == search->task)
			lock = lock_of_record(search, at + offset_of_field(kernel, type->link));
	return lock;
}

/* x86-64 has pushed the callee-saved registers below the first frame. */
static bool find_saved_stack(const struct kernel *kernel, uint64_t task, uint64_t *start)
{
	return read_field(kernel, task,
			  first_field(kernel, ANY_OF("task_struct.thread.sp", "task_struct.thread.cpu_context.sp")),
			  start);
}

uint64_t find_awaited_lock(const struct kernel *kernel, uint64_t task, void **known, struct stack *stack)
{
	struct search search = { kernel, type_of_wait(kernel, stack), task, .known = known };
	uint64_t lock = search.type && find_saved_stack(kernel, task, &search.start) ? find_lock(&search) : 0;
	uint64_t owner = 0;

	if (!lock)
		return 0;
	read_field(kernel, lock, search.type->owner, &owner);
	/* A lock that is handed to a waiter names it as the owner before it runs again. That is no deadlock. */
	if ((owner & ~(uint64_t)OWNER_FLAGS) == task && stack->state == 'R')
		return 0;
	stack->waits_for = (struct lock_wait){ .kind = search.type->kind,
					       .lock = lock,
					       .has_readers = search.type->has_readers && owner & RWSEM_READER_OWNED };
	return stack->waits_for.has_readers ? 0 : owner & ~(uint64_t)OWNER_FLAGS;
}
