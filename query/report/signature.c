#include "query/report/signature.h"

#include "query/report/machinery.h"

/* A third function would tell few more bugs apart, and is one more that a tail call can take off the stack. */
#define NAMED_FUNCTIONS 2
/* Machinery further from the top than this is not reporting the crash, but has crashed. */
#define MACHINERY_DEPTH 48
#define RECURSION_DEPTH 64
#define RECURSION_COUNT 8

/* The frames from one place where execution was stopped up to the next such place. */
struct stretch {
	size_t end;
	size_t after_machinery;
	enum machinery outermost;
	bool handles_fault, reports_caller;
};

static struct stretch read_stretch(const struct source_stack *stack, size_t start)
{
	struct stretch stretch = { .end = start, .after_machinery = start };

	do {
		enum machinery machinery = stretch.end - start < MACHINERY_DEPTH
						   ? machinery_of(&stack->frames[stretch.end], stack->is_kernel)
						   : NO_MACHINERY;

		stretch.end++;
		stretch.handles_fault |= machinery == HANDLES_FAULT;
		stretch.reports_caller |= machinery == REPORTS_CALLER;
		/* A signal trampoline is the last of its stretch, and says nothing of the handler that it called. */
		if (machinery > GENERAL_HELPER && machinery != RETURNS_FROM_SIGNAL) {
			stretch.after_machinery = stretch.end;
			stretch.outermost = machinery;
		}
	} while (stretch.end < stack->count && !stack->frames[stretch.end].is_stopped);
	return stretch;
}

/* Whether the stretch only reports a fault that struck further out. A handler can have a bug of its own, too. */
static bool is_fault_handler(const struct source_stack *stack, size_t start, const struct stretch *stretch)
{
	const struct source_frame *top = &stack->frames[start];
	bool has_faulted = top->is_stopped && stretch->outermost == NO_MACHINERY &&
			   machinery_of(top, stack->is_kernel) != RETURNS_FROM_SIGNAL;

	if (stretch->end == stack->count)
		return false;
	return stack->is_kernel ? stretch->handles_fault : !has_faulted && !stretch->reports_caller;
}

/* An address in no object is a bad pointer that the next frame called. */
static bool is_own_function(const struct source_stack *stack, size_t number)
{
	const struct source_frame *frame = &stack->frames[number];

	return (frame->function || frame->object) && machinery_of(frame, stack->is_kernel) == NO_MACHINERY;
}

static const char *word_for(const struct source_frame *frame)
{
	return frame->function ?: or_empty(frame->object);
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
	signature->has_nameless |= !frame->function;
}

/* A C library has a string function for each kind of processor, as `__strlen_avx2` is for `strlen`. */
static void put_lone_helper(struct signature *signature, const struct source_frame *frame)
{
	const char *name = or_empty(frame->function);

	if (starts_with(name, "__mem") || starts_with(name, "__str") || starts_with(name, "__wcs"))
		put_bytes(&signature->words, name + 2, strcspn(name + 2, "_"));
	else
		put_function(signature, "", frame);
}

static bool recurs(const struct source_stack *stack, size_t start, size_t number)
{
	size_t count = 0;

	for (size_t i = start; stack->frames[number].function && i < min_u64(stack->count, start + RECURSION_DEPTH);
	     i++)
		count += equal(word_for(&stack->frames[i]), word_for(&stack->frames[number]));
	return count >= RECURSION_COUNT;
}

/* A stack overflows in whichever function of the cycle comes next, so they are named in alphabetical order. */
static void put_cycle(const struct source_stack *stack, struct signature *signature)
{
	for (const char *latest = "";;) {
		const struct source_frame *next = NULL;

		for (size_t i = signature->culprit; i < min_u64(stack->count, signature->culprit + RECURSION_DEPTH);
		     i++) {
			const char *word = word_for(&stack->frames[i]);

			if (strcmp(word, latest) > 0 && (!next || strcmp(word, word_for(next)) < 0) &&
			    recurs(stack, signature->culprit, i) && is_own_function(stack, i))
				next = &stack->frames[i];
		}
		if (!next)
			return;
		put_function(signature, " <> ", next);
		latest = word_for(next);
	}
}

static void put_callers(const struct source_stack *stack, size_t end, size_t wanted, struct signature *signature)
{
	const char *latest = "";

	for (size_t i = signature->culprit; i < end && wanted && !is_entry_point(latest); i++) {
		if (is_system_caller(word_for(&stack->frames[i])) && *latest)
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
		signature->has_nameless = true;
		return;
	}

	struct stretch stretch = read_stretch(stack, start);

	while (is_fault_handler(stack, start, &stretch))
		stretch = read_stretch(stack, start = stretch.end);
	for (signature->culprit = stretch.after_machinery;
	     signature->culprit < stretch.end && !is_own_function(stack, signature->culprit);)
		signature->culprit++;
	if (signature->culprit == stretch.end) {
		/* All that is known may be one frame in a library, as in a `segfault at` line. */
		signature->culprit = stretch.end - 1;
		put_lone_helper(signature, &stack->frames[signature->culprit]);
	} else if (recurs(stack, signature->culprit, signature->culprit)) {
		put_cycle(stack, signature);
	} else {
		/* A function that calls panic() has said itself what is wrong, and arm's traces often end there. */
		put_callers(stack, stretch.end, stretch.outermost == PANICS ? 1 : NAMED_FUNCTIONS, signature);
	}
}
