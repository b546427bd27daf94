#include "query/core/mutexes.h"

#include <linux/futex.h>

#include "query/core/culprit.h"
#include "query/core/system_call.h"

/* Older headers lack it. */
#define LOCK_PI_WITH_CLOCK 13
#define LOCKED_WITH_WAITERS 2
/* pthread_mutex_lock() is at most this deep, and a handler's frames above it this many. */
#define LOCKING_FRAMES 5
#define HANDLER_FRAMES 64
#define MAX_USERS_AND_KINDS 0xffff
#define MAX_THREAD_ID (1U << 22)

typedef VECTOR(uint64_t) id_list;

/* The start of a `pthread_mutex_t`. On some architectures the last two are the other way round. */
struct mutex {
	uint32_t futex, recursion_count, owner, user_count, kind;
};

/* Whether the frame's registers are those of a futex call that waits for what can be a mutex. */
static bool read_awaited_mutex(const struct machine *memory, const struct frame_state *state, uint64_t *address,
			       struct mutex *mutex)
{
	uint32_t operation = (uint32_t)system_call_argument(memory->architecture, state, 1) & (uint32_t)FUTEX_CMD_MASK;
	uint32_t expected = (uint32_t)system_call_argument(memory->architecture, state, 2);
	bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
	bool inherits_priority = operation == FUTEX_LOCK_PI || operation == LOCK_PI_WITH_CLOCK;
	uint8_t bytes[sizeof(*mutex)];
	struct cursor words = memory_cursor(memory, bytes, sizeof(bytes));

	*address = system_call_argument(memory->architecture, state, 0);
	if (!(waits || inherits_priority) || *address % 4 || !memory_read(memory, *address, bytes, sizeof(bytes)))
		return false;
	mutex->futex = (uint32_t)cursor_unsigned(&words, 4);
	mutex->recursion_count = (uint32_t)cursor_unsigned(&words, 4);
	mutex->owner = (uint32_t)cursor_unsigned(&words, 4);
	mutex->user_count = (uint32_t)cursor_unsigned(&words, 4);
	mutex->kind = (uint32_t)cursor_unsigned(&words, 4);
	if (waits && expected == LOCKED_WITH_WAITERS)
		return mutex->futex == LOCKED_WITH_WAITERS && mutex->owner <= MAX_THREAD_ID;
	/* A robust mutex, and one that inherits priority, has its owner in the futex too. */
	return (inherits_priority || expected & FUTEX_WAITERS) && mutex->owner &&
	       (mutex->futex & FUTEX_TID_MASK) == mutex->owner;
}

static bool is_in_mutex_call(struct symq_space *space, const struct stack *stack, size_t first)
{
	for (size_t i = first; i < min_u64(stack->locations.count, first + LOCKING_FRAMES); i++) {
		const char *name = or_empty(frame_symbol(space, &stack->locations.items[i]));

		if (strstr(name, "pthread_mutex_") && strstr(name, "lock"))
			return true;
	}
	return false;
}

/*
 * Other locks wait in the same way. It is a mutex if its owner is a thread, or if the stack says so: the owner may have
 * ended, or be of another process.
 */
static void find_awaited_mutex(const struct machine *memory, struct symq_space *space, const id_list *threads,
			       struct stack *stack)
{
	for (size_t i = 0; i < min_u64(stack->locations.count, HANDLER_FRAMES); i++) {
		const struct location *frame = &stack->locations.items[i];
		struct mutex mutex;
		uint64_t address;

		if (frame->role != ROLE_PC || frame->has_faulted ||
		    !read_awaited_mutex(memory, frame->state, &address, &mutex))
			continue;
		/* In a container threads have low IDs, which other data may equal. */
		bool looks_held = (mutex.user_count | mutex.kind) - 1 < MAX_USERS_AND_KINDS;

		if (!(looks_held && vector_find(threads, mutex.owner)) && !is_in_mutex_call(space, stack, i))
			continue;
		stack->waits_for = (struct lock_wait){
			.kind = "mutex", .lock = address, .owner = mutex.owner, .has_owner = mutex.owner
		};
		return;
	}
}

void find_awaited_mutexes(const struct machine *memory, struct symq_space *space, struct crash *crash)
{
	auto_vector id_list threads = { 0 };

	vector_each (stack, &crash->stacks)
		vector_push(&threads, stack->id);
	vector_sort_by_key(&threads);
	vector_each (stack, &crash->stacks)
		find_awaited_mutex(memory, space, &threads, stack);
}
