#include "query/core/culprit.h"

#include <signal.h>

#include "query/core/fatal_signal.h"
#include "query/core/signal_frame.h"
#include "query/core/system_call.h"
#include "query/crash/function_roles.h"

/* A C library's raise() is at most this deep, with the nameless functions that it calls. */
#define SENDING_FRAMES 3

/* How plainly a thread is the one that crashed. */
enum guilt {
	NO_GUILT,
	SENDS_SIGNAL,
	CAUGHT_SIGNAL, /* that it had sent itself, or that then ended the process */
	FAULTED,
};

enum sending {
	MAY_BE_SENDING, /* its frames have no names */
	IS_SENDING,
	IS_NOT_SENDING,
};

struct inquiry {
	const struct core_file *file;
	const struct process *process;
	struct symq_space *space;
};

const char *frame_symbol(struct symq_space *space, const struct location *frame)
{
	struct space_hit hit;

	return space_find(space, frame->address - (frame->role == ROLE_RETURN), &hit) == SYMQ_FOUND
		       ? hit.location.symbol
		       : NULL;
}

/* After tgkill(), registers still hold its second and third argument: the thread and the signal. */
static bool has_called_tgkill(const struct architecture *architecture, const struct location *frame, uint64_t thread)
{
	return system_call_argument(architecture, frame->state, 1) == thread &&
	       system_call_argument(architecture, frame->state, 2) - 1 < SIGSYS;
}

/* Whether the frames from `first` on are those of a call such as abort(), raise() or kill(). */
static enum sending find_sending(const struct inquiry *inquiry, const struct stack *stack, size_t first)
{
	enum sending sending = MAY_BE_SENDING;

	if (has_called_tgkill(inquiry->file->architecture, &stack->locations.items[first], stack->id))
		return IS_SENDING;
	for (size_t i = first; i < min_u64(stack->locations.count, first + SENDING_FRAMES); i++) {
		const struct location *frame = &stack->locations.items[i];
		const char *name = frame->is_unreliable ? NULL : frame_symbol(inquiry->space, frame);

		if (has_user_role(name, STOPS_PROGRAM))
			return IS_SENDING;
		/* Any call may be made through this one. */
		if (equal(or_empty(name), "syscall"))
			break;
		sending = name ? IS_NOT_SENDING : sending;
	}
	return sending;
}

static bool is_from_outside(const struct inquiry *inquiry, const struct fatal_signal *signal)
{
	return signal->has_details && !is_fault(signal) &&
	       (signal->code == SI_KERNEL || signal->sender != inquiry->process->id);
}

/* Judges the signal that stopped a frame, for which a handler has run. */
static enum guilt judge_caught(const struct inquiry *inquiry, const struct stack *stack, struct caught_signal caught,
			       struct culprit *culprit)
{
	const struct fatal_signal *last = &inquiry->process->signal;
	enum sending sending = find_sending(inquiry, stack, culprit->frame);

	/* Without a siginfo, a handler that ends the process with a fault's signal passes on the one that it got. */
	if (caught.origin == ORIGIN_UNKNOWN && sending != IS_SENDING && is_fault_number(last->number) &&
	    !is_fault(last)) {
		caught.origin = ORIGIN_FAULT;
		caught.signal.number = last->number;
	}
	culprit->signal = caught.signal;
	culprit->was_caught = true;
	culprit->has_faulted = caught.origin == ORIGIN_FAULT;
	culprit->was_killed =
		caught.origin == ORIGIN_SENT && (is_from_outside(inquiry, &caught.signal) || sending == IS_NOT_SENDING);
	if (culprit->has_faulted)
		return FAULTED;
	return sending == IS_SENDING || caught.signal.number == last->number ? CAUGHT_SIGNAL : NO_GUILT;
}

/* Of several signals that a thread is handling, the outermost came first. */
static enum guilt judge_handlers(const struct inquiry *inquiry, const struct stack *stack, struct culprit *culprit)
{
	const struct location *frames = stack->locations.items;
	unsigned stack_pointer = inquiry->file->architecture->stack_pointer;
	size_t thread = culprit->thread;
	enum guilt worst = NO_GUILT;

	for (size_t i = 1; i < stack->locations.count; i++) {
		if (frames[i].role != ROLE_PC || frames[i - 1].role == ROLE_RETURN)
			continue;

		struct symq_registers stopped = frame_registers(frames[i].state);
		struct caught_signal caught = { ORIGIN_UNKNOWN };
		struct culprit found = { thread, i };

		read_signal_frame(inquiry->file, frame_registers(frames[i - 1].state).values[stack_pointer], &stopped,
				  &caught);

		enum guilt guilt = judge_caught(inquiry, stack, caught, &found);

		if (guilt >= worst) {
			*culprit = found;
			worst = guilt;
		}
	}
	return worst;
}

/*
 * A handler's own signal is blocked, so one that it sends takes effect once it has returned. The thread is then back
 * where it was stopped. `is_suspect` says that something points to this thread.
 */
static enum guilt judge_return_from_handler(const struct inquiry *inquiry, const struct stack *stack, bool is_suspect,
					    struct culprit *culprit)
{
	int last = inquiry->process->signal.number;
	struct symq_registers stopped = frame_registers(stack->locations.items->state);
	struct caught_signal caught;

	if (read_spent_signal_frame(inquiry->file, &stopped, is_suspect, &caught) &&
	    (caught.signal.number == last || (!caught.signal.number && is_suspect && is_fault_number(last))))
		return judge_caught(inquiry, stack, caught, culprit);
	if (!is_suspect || !is_fault_number(last))
		return NO_GUILT;
	return judge_caught(inquiry, stack, (struct caught_signal){ ORIGIN_UNKNOWN }, culprit);
}

/* For a process that has sent itself the signal that ended it. */
static enum guilt judge_thread(const struct inquiry *inquiry, const struct stack *stack, struct culprit *culprit)
{
	const struct process *process = inquiry->process;
	struct culprit found = *culprit;
	enum guilt guilt = judge_handlers(inquiry, stack, &found);

	if (!guilt && find_sending(inquiry, stack, 0) == IS_SENDING) {
		*culprit = found;
		return SENDS_SIGNAL;
	}
	if (!guilt && !found.was_caught) {
		bool is_suspect = inquiry->file->architecture->id == ARCH_X86_64
					  ? process->threads.items[found.thread].has_resume_flag
					  : !found.thread && process->signal.code == SI_TKILL;

		guilt = judge_return_from_handler(inquiry, stack, is_suspect, &found);
	}
	if (guilt)
		*culprit = found;
	return guilt;
}

struct culprit find_culprit(const struct core_file *file, const struct process *process, struct symq_space *space,
			    const struct crash *crash)
{
	const struct inquiry inquiry = { file, process, space };
	const struct fatal_signal *last = &process->signal;
	const struct stack *stacks = crash->stacks.items;
	enum sending sending = find_sending(&inquiry, stacks, 0);
	struct culprit culprit = { .signal = *last };

	/* qemu-user does not say where a signal came from. */
	culprit.has_faulted =
		last->has_details ? is_fault(last) : is_fault_number(last->number) && sending != IS_SENDING;
	culprit.was_killed = !culprit.has_faulted && (is_from_outside(&inquiry, last) || sending == IS_NOT_SENDING);
	if (is_fault(last) || is_from_outside(&inquiry, last)) {
		struct culprit earlier = culprit;

		return judge_handlers(&inquiry, stacks, &earlier) == FAULTED ? earlier : culprit;
	}

	enum guilt worst = judge_thread(&inquiry, stacks, &culprit);

	/* Any thread may take a signal that was sent to the process. One that was aimed at is the one to look at. */
	if (last->code == SI_TKILL || !last->has_details) {
		if (worst)
			return culprit;
		worst = culprit.has_faulted ? CAUGHT_SIGNAL : SENDS_SIGNAL;
	}
	for (size_t i = 1; i < crash->stacks.count && worst != FAULTED; i++) {
		struct culprit other = { i, .signal = *last };
		enum guilt guilt = judge_thread(&inquiry, &stacks[i], &other);

		if (guilt > worst) {
			culprit = other;
			worst = guilt;
		}
	}
	return culprit;
}
