#include "query/report/signature.h"

#include "query/report/machinery.h"

/* A third function would tell few more bugs apart, and is one more that a tail call can take off the stack. */
#define NAMED_FUNCTIONS 2
/* Machinery further from the top than this is not reporting the crash, but has crashed. */
#define MACHINERY_DEPTH 48
/* A stack recurses if the first and the last of so many frames are in functions that each have so many of them. */
#define RECURSION_DEPTH 64
#define RECURSION_COUNT 8
/* For a stack that repeats exactly: the longest cycle and the deepest callee, and the fewest frames and turns. */
#define MAX_CYCLE_LENGTH 32
#define MIN_RUNAWAY_FRAMES 24
#define MIN_RUNAWAY_TURNS 4

/* The frames from one place where execution was stopped up to the next such place. */
struct stretch {
	size_t end;
	size_t after_machinery; /* the frame after the last that reports the crash; else the first */
	unsigned outermost;     /* the kind of that last frame */
	bool handles_fault, reports_caller, has_own_function;
};

static struct stretch read_stretch(const struct source_stack *stack, size_t start)
{
	struct stretch stretch = { .end = start, .after_machinery = start };

	do {
		unsigned machinery = stretch.end - start < MACHINERY_DEPTH
					     ? machinery_of(&stack->frames[stretch.end], stack->is_kernel)
					     : NO_MACHINERY;

		stretch.has_own_function |= machinery == NO_MACHINERY;
		stretch.end++;
		stretch.handles_fault |= machinery == HANDLES_FAULT;
		stretch.reports_caller |= machinery == REPORTS_CALLER;
		/* A signal trampoline is the last of its stretch, and says nothing of the handler that it called. */
		if (machinery >= STOPS_PROGRAM) {
			stretch.after_machinery = stretch.end;
			stretch.outermost = machinery;
		}
	} while (stretch.end < stack->count && !stack->frames[stretch.end].is_stopped);
	return stretch;
}

/* Whether the stretch only reports a fault that struck further out. A handler can have a bug of its own, too. */
static bool is_fault_handler(const struct source_stack *stack, size_t start, const struct stretch *stretch)
{
	/* A log gives a signal trampoline as a place that was stopped, and a stripped C library does not name it. */
	bool has_faulted =
		stack->frames[start].is_stopped && stretch->outermost == NO_MACHINERY && stretch->has_own_function;

	if (stretch->end == stack->count)
		return false;
	return stack->is_kernel ? stretch->handles_fault : !has_faulted && !stretch->reports_caller;
}

static const char *word_for(const struct source_frame *frame)
{
	return frame->function ?: or_empty(frame->object);
}

/* An address in no object is a bad pointer that the next frame called. */
static bool is_own_function(const struct source_stack *stack, size_t number)
{
	const struct source_frame *frame = &stack->frames[number];

	return (frame->function || frame->object) && machinery_of(frame, stack->is_kernel) == NO_MACHINERY &&
	       (stack->is_kernel || !has_user_role(frame->function, SYSTEM_CALLER));
}

static void put_function(struct signature *signature, const char *separator, const struct source_frame *frame)
{
	put(&signature->words, signature->words.count ? separator : "");
	if (frame->function)
		put(&signature->words, frame->function);
	else if (frame->next_function)
		put_format(&signature->words, "?? before %s", frame->next_function);
	else
		put_format(&signature->words, "?? in %s", frame->object ?: "no object");
	signature->is_vague |= !frame->function;
}

/* All that is known may be one frame in a library, as in a `segfault at` line. */
static void put_lone_helper(const struct source_stack *stack, const struct stretch *stretch,
			    struct signature *signature)
{
	signature->culprit = min_u64(stretch->after_machinery, stretch->end - 1);
	while (signature->culprit + 1 < stretch->end &&
	       !has_role(stack->frames[signature->culprit + 1].function, stack->is_kernel, SYSTEM_CALLER))
		signature->culprit++;

	const struct source_frame *frame = &stack->frames[signature->culprit];
	const char *name = or_empty(frame->function);

	/* A C library has a string function for each kind of processor, as `__strlen_avx2` is for `strlen`. */
	if (starts_with(name, "__mem") || starts_with(name, "__str") || starts_with(name, "__wcs"))
		put_bytes(&signature->words, name + 2, strcspn(name + 2, "_"));
	else if (machinery_of(frame, stack->is_kernel) == RETURNS_FROM_SIGNAL)
		put(&signature->words, "?? under a signal handler");
	else
		put_function(signature, "", frame);
	signature->is_vague = true;
}

/* The functions that have at least `least_count` of these frames. */
struct cycle {
	size_t start, end;
	size_t least_count;
};

static bool is_in_cycle(const struct source_stack *stack, const struct cycle *cycle, size_t number)
{
	size_t count = 0;

	for (size_t i = cycle->start; stack->frames[number].function && i < cycle->end; i++)
		count += equal(word_for(&stack->frames[i]), word_for(&stack->frames[number]));
	return count >= cycle->least_count;
}

/* A stack often runs out in a function that the recursion merely calls. That is believed only of an exact cycle. */
static bool find_exact_cycle(const struct source_stack *stack, size_t culprit, size_t end, struct cycle *cycle)
{
	for (size_t length = 1; length <= MAX_CYCLE_LENGTH && culprit + length < end; length++) {
		*cycle = (struct cycle){ end - length, end, 1 };
		while (cycle->start > culprit && equal(word_for(&stack->frames[cycle->start - 1]),
						       word_for(&stack->frames[cycle->start - 1 + length])))
			cycle->start--;
		if (cycle->start - culprit <= MAX_CYCLE_LENGTH &&
		    end - cycle->start >= max_u64(MIN_RUNAWAY_FRAMES, MIN_RUNAWAY_TURNS * length))
			return true;
	}
	return false;
}

/* Recursion that ends within a few dozen frames is a program's ordinary work. */
static bool find_runaway_cycle(const struct source_stack *stack, size_t culprit, size_t end, struct cycle *cycle)
{
	if (find_exact_cycle(stack, culprit, end, cycle))
		return true;
	*cycle = (struct cycle){ culprit, min_u64(end, culprit + RECURSION_DEPTH), RECURSION_COUNT };
	return is_in_cycle(stack, cycle, culprit) && is_in_cycle(stack, cycle, cycle->end - 1);
}

/* A stack overflows in whichever function of the cycle comes next, so they are named in alphabetical order. */
static void put_cycle(const struct source_stack *stack, const struct cycle *cycle, struct signature *signature)
{
	for (const char *latest = "";;) {
		const struct source_frame *next = NULL;

		for (size_t i = cycle->start; i < cycle->end; i++) {
			const char *word = word_for(&stack->frames[i]);

			if (strcmp(word, latest) > 0 && (!next || strcmp(word, word_for(next)) < 0) &&
			    is_in_cycle(stack, cycle, i) && is_own_function(stack, i))
				next = &stack->frames[i];
		}
		if (!next)
			return;

		size_t number = (size_t)(next - stack->frames);

		signature->culprit = *latest ? min_u64(signature->culprit, number) : number;
		put_function(signature, " <> ", next);
		latest = word_for(next);
	}
}

static void put_callers(const struct source_stack *stack, size_t end, size_t wanted, struct signature *signature)
{
	const char *latest = "";

	for (size_t i = signature->culprit; i < end && wanted && !has_role(latest, stack->is_kernel, ENTRY_POINT);
	     i++) {
		if (has_role(stack->frames[i].function, stack->is_kernel, SYSTEM_CALLER) && *latest)
			return;
		if (!is_own_function(stack, i) || equal(word_for(&stack->frames[i]), latest))
			continue;
		put_function(signature, " < ", &stack->frames[i]);
		latest = word_for(&stack->frames[i]);
		wanted--;
	}
}

void make_signature(const struct source_stack *stack, struct signature *signature)
{
	size_t start = 0;

	if (!stack->count) {
		put(&signature->words, "no stack");
		signature->is_vague = true;
		return;
	}

	struct stretch stretch = read_stretch(stack, start);

	while (is_fault_handler(stack, start, &stretch))
		stretch = read_stretch(stack, start = stretch.end);
	for (signature->culprit = stretch.after_machinery;
	     signature->culprit < stretch.end && !is_own_function(stack, signature->culprit);)
		signature->culprit++;

	bool may_have_overflowed =
		!stack->has_not_overflowed && (stack->is_kernel || stretch.outermost == NO_MACHINERY);
	struct cycle cycle;

	if (signature->culprit == stretch.end)
		put_lone_helper(stack, &stretch, signature);
	else if (may_have_overflowed && find_runaway_cycle(stack, signature->culprit, stretch.end, &cycle))
		put_cycle(stack, &cycle, signature);
	/* A function that calls panic() has said itself what is wrong, and arm's traces often end there. */
	if (!signature->words.count)
		put_callers(stack, stretch.end, stretch.outermost == PANICS ? 1 : NAMED_FUNCTIONS, signature);
}
