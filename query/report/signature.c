#include "query/report/signature.h"

#include "query/report/machinery.h"
#include "query/report/reporters.h"

/* A third function would tell few more bugs apart, and is one more that a tail call can take off the stack. */
#define NAMED_FUNCTIONS 2
/* More are named as long as all so far may be reporters. */
#define MAX_NAMED_FUNCTIONS 6
/* Machinery further from the top than this is not reporting the crash, but has crashed. */
#define MACHINERY_DEPTH 48
/* How many unknown functions between two known parts of one reporter are taken to be its parts too. */
#define MAX_UNKNOWN_PARTS 6
/* In a stripped static program, abort() and what it calls have no names. */
#define MAX_ABORT_DEPTH 5
#define MIN_ADDRESS_DIGITS 8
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
	bool awaits_signal, aborts;
};

static const char *word_for(const struct source_frame *frame)
{
	return frame->function ?: frame->place ?: frame->object ?: "no object";
}

/* An address that is known to be in no object is a bad pointer that the next frame called. */
static bool is_own_function(const struct source_stack *stack, size_t number)
{
	const struct source_frame *frame = &stack->frames[number];

	return (frame->function || frame->object || frame->address) &&
	       machinery_of(frame, stack->is_kernel) == NO_MACHINERY &&
	       (stack->is_kernel || !has_user_role(frame->function, SYSTEM_CALLER));
}

static size_t next_own_function(const struct source_stack *stack, size_t number, size_t end)
{
	while (number < end && !is_own_function(stack, number))
		number++;
	return number;
}

/* The own functions between the last reporter and the last frame read, but for nameless ones in its object. */
static size_t count_unknown_parts(const struct source_stack *stack, const struct stretch *stretch)
{
	const char *object = or_empty(stack->frames[stretch->end - 1].object);
	size_t count = 0;

	for (size_t i = stretch->after_machinery; i + 1 < stretch->end; i++)
		count += is_own_function(stack, i) &&
			 (stack->frames[i].function || !equal(or_empty(stack->frames[i].object), object));
	return count;
}

static bool is_stall(enum report_kind kind)
{
	return kind == REPORT_RCU_STALL || kind == REPORT_SOFT_LOCKUP || kind == REPORT_HARD_LOCKUP;
}

/*
 * Whether the last frame read is making the report, rather than doing its ordinary work further down the stack. It is
 * not if the fault struck in a function above it, or if a reporter there has already blamed one.
 */
static bool continues_report(const struct source_stack *stack, size_t start, const struct stretch *stretch,
			     unsigned machinery)
{
	size_t unknown_count = count_unknown_parts(stack, stretch);
	bool is_under_way = stretch->outermost ? stretch->outermost != REPORTS_CALLER
					       : !stack->frames[start].is_stopped || (!start && stack->is_deliberate);

	if (machinery == HANDLES_FAULT)
		return !unknown_count || is_under_way || !stack->is_kernel || is_stall(stack->kind);
	return !unknown_count || ((is_under_way || machinery == HIDES_CALLEES) && unknown_count <= MAX_UNKNOWN_PARTS);
}

static struct stretch read_stretch(const struct source_stack *stack, size_t start)
{
	struct stretch stretch = { .end = start, .after_machinery = start };

	do {
		const struct source_frame *frame = &stack->frames[stretch.end++];
		unsigned machinery =
			stretch.end - start <= MACHINERY_DEPTH ? machinery_of(frame, stack->is_kernel) : NO_MACHINERY;

		stretch.awaits_signal |= !stretch.has_own_function && has_user_role(frame->function, AWAITS_SIGNAL);
		stretch.aborts |= equal(word_for(frame), "abort");
		stretch.has_own_function |= machinery == NO_MACHINERY;
		/* A signal trampoline is the last of its stretch, and says nothing of the handler that it called. */
		if (machinery < HIDES_CALLEES || !continues_report(stack, start, &stretch, machinery))
			continue;
		stretch.after_machinery = stretch.end;
		stretch.outermost = machinery == HIDES_CALLEES ? stretch.outermost : machinery;
		stretch.handles_fault |= machinery == HANDLES_FAULT;
		stretch.reports_caller |= machinery == REPORTS_CALLER;
	} while (stretch.end < stack->count && !stack->frames[stretch.end].is_stopped);
	return stretch;
}

static bool has_fault_from(const struct source_stack *stack, size_t start)
{
	while (start < stack->count && !stack->frames[start].has_faulted)
		start++;
	return start < stack->count;
}

/* Whether the stretch only reports a fault that struck further out. An alarm's handler can have a bug of its own. */
static bool is_fault_handler(const struct source_stack *stack, size_t start, const struct stretch *stretch)
{
	if (stretch->end == stack->count)
		return false;
	if (stack->is_kernel || stretch->handles_fault)
		return stretch->handles_fault;
	if (stack->kind == REPORT_KILLED || has_fault_from(stack, stretch->end))
		return true;
	/* A log gives a signal trampoline as a place that was stopped, and a stripped C library does not name it. */
	if (stack->frames[start].is_stopped && stretch->outermost == NO_MACHINERY && stretch->has_own_function &&
	    (start || !stack->is_deliberate))
		return false;

	struct stretch stopped = read_stretch(stack, stretch->end);

	return !stretch->reports_caller || !stopped.awaits_signal || stopped.aborts;
}

static enum ending ending_of(const struct source_stack *stack, size_t number, struct fatal_calls *calls)
{
	return judge_ending(calls, &stack->frames[number],
			    number + 1 < stack->count ? &stack->frames[number + 1] : NULL);
}

/* Past the last of the program's own reporters that leads straight to the end. */
static size_t skip_own_reporters(const struct source_stack *stack, size_t culprit, size_t end,
				 struct fatal_calls *calls)
{
	size_t next = culprit;

	for (size_t i = 0;
	     stack->has_aborted && i == next && i < min_u64(end, MAX_ABORT_DEPTH) && !stack->frames[i].function; i++)
		next += ending_of(stack, i, calls) == MAY_RETURN;
	while (next < min_u64(end, MACHINERY_DEPTH + culprit)) {
		enum ending ending = ending_of(stack, next, calls);
		/* The index does not list a jump among the calls that never return. */
		bool was_jumped_to = ending == MAY_RETURN && next + 1 < end && stack->frames[next + 1].is_tail_call;

		if (ending != ONLY_REPORTS && ending != ENDS_FOR_ITS_CALLER && !was_jumped_to)
			break;
		next = next_own_function(stack, next + 1, end);
		if (ending == ONLY_REPORTS && next < end)
			culprit = next;
	}
	return culprit;
}

static void put_function(struct signature *signature, const char *separator, const struct source_frame *frame)
{
	put(&signature->words, signature->words.count ? separator : "");
	if (frame->function || frame->place)
		put(&signature->words, word_for(frame));
	else if (frame->next_function)
		put_format(&signature->words, "?? before %s", frame->next_function);
	else
		put_format(&signature->words, "?? in %s", word_for(frame));
	signature->is_vague |= !frame->function && !frame->place;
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

	for (size_t i = cycle->start; (stack->frames[number].function || stack->frames[number].place) && i < cycle->end;
	     i++)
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

/* Wherever an object is loaded, an address keeps its place in its page. */
static void put_page_offsets(const struct source_stack *stack, size_t first, size_t end, struct signature *signature)
{
	const struct source_frame *frames = stack->frames;

	for (size_t i = first; i < min_u64(end, first + MAX_NAMED_FUNCTIONS) && frames[i].address &&
			       equal(word_for(&frames[i]), word_for(&frames[first]));
	     i++)
		put_format(&signature->words, "%s%03x", i == first ? " at " : ",",
			   (unsigned)(frames[i].address % SMALLEST_PAGE));
}

/* With `calls`, the program has ended itself, and the names go on until one is sure not to be a reporter's. */
static void put_callers(const struct source_stack *stack, const struct stretch *stretch, struct fatal_calls *calls,
			struct signature *signature)
{
	/* A function that calls panic() has said itself what is wrong, and arm's traces often end there. */
	size_t wanted = stretch->outermost == PANICS ? 1 : NAMED_FUNCTIONS;
	size_t end = stretch->end;
	size_t first_own = next_own_function(stack, stretch->after_machinery, end);
	bool may_log = !stack->is_kernel && stretch->outermost <= STOPS_PROGRAM;
	bool may_all_report = calls;
	const char *latest = "";
	size_t count = 0;

	for (size_t i = signature->culprit;
	     i < end && count < wanted && !has_role(latest, stack->is_kernel, ENTRY_POINT); i++) {
		if (has_role(stack->frames[i].function, stack->is_kernel, SYSTEM_CALLER) && *latest)
			return;
		if (!is_own_function(stack, i) || equal(word_for(&stack->frames[i]), latest))
			continue;
		put_function(signature, " < ", &stack->frames[i]);
		put_page_offsets(stack, i, end, signature);
		latest = word_for(&stack->frames[i]);

		enum ending ending = may_all_report ? ending_of(stack, i, calls) : MAY_RETURN;

		/* The function that calls abort() itself may be the last part of a logger. */
		if (may_all_report && may_log && ending == MAY_RETURN &&
		    (i == first_own || may_be_logger(&stack->frames[i], count == 1 && signature->culprit == first_own)))
			ending = MAY_REPORT;
		may_all_report = ending != MAY_RETURN;
		wanted += ++count == wanted && ending >= MAY_REPORT && wanted < MAX_NAMED_FUNCTIONS;
	}
}

static void put_functions(const struct source_stack *stack, struct signature *signature)
{
	CLEANUP(fatal_calls_deinit) struct fatal_calls calls = { 0 };
	struct stretch stretch = read_stretch(stack, 0);
	size_t start = 0;
	struct cycle cycle;

	while (is_fault_handler(stack, start, &stretch))
		stretch = read_stretch(stack, start = stretch.end);

	bool has_ended_itself =
		stretch.outermost != NO_MACHINERY || (start ? stack->has_trapped : stack->is_deliberate);
	bool may_have_overflowed = !stack->rules_out_stack_overflow && (stack->is_kernel || !has_ended_itself);

	signature->culprit = next_own_function(stack, stretch.after_machinery, stretch.end);
	if (has_ended_itself && !stack->is_kernel)
		signature->culprit = skip_own_reporters(stack, signature->culprit, stretch.end, &calls);
	if (signature->culprit == stretch.end)
		put_lone_helper(stack, &stretch, signature);
	else if (may_have_overflowed && find_runaway_cycle(stack, signature->culprit, stretch.end, &cycle))
		put_cycle(stack, &cycle, signature);
	/* Some reporters end the program by a fault. */
	if (!signature->words.count)
		put_callers(stack, &stretch,
			    has_ended_itself || stack->frames[signature->culprit].is_declared_fatal ? &calls : NULL,
			    signature);
}

/* These stacks show a place that is not itself at fault, so they never share a group with a fault there. */
static const char *prefix_of(enum report_kind kind)
{
	switch (kind) {
	case REPORT_HUNG_TASK:
		return "hung: ";
	case REPORT_OUT_OF_MEMORY:
		return "out of memory: ";
	case REPORT_KILLED:
		return "killed: ";
	case REPORT_LOCKING:
		return "locking: ";
	case REPORT_CORRUPTION:
		return "corruption: ";
	default:
		return is_stall(kind) ? "stall: " : "";
	}
}

/* Numbers differ from one crash to the next, but for those of a source line. */
static void put_title(const char *title, struct signature *signature)
{
	bool is_in_place = false;

	put(&signature->words, *title ? "no stack: " : "no stack");
	for (const char *end; *title; title = end) {
		for (end = title; is_word_character(*end);)
			end++;
		end += end == title;
		is_in_place = (is_in_place && *title != ' ') || (*title == '.' && isalpha((unsigned char)*end));
		if (is_digit(*title) ? !is_in_place : hex_length(title) >= MIN_ADDRESS_DIGITS)
			put_char(&signature->words, 'N');
		else
			put_bytes(&signature->words, title, (size_t)(end - title));
	}
	signature->is_vague = true;
}

void make_signature(const struct source_stack *stack, struct signature *signature)
{
	if (!stack->count) {
		put_title(or_empty(stack->title), signature);
		return;
	}
	put_functions(stack, signature);

	auto_text text functions = signature->words;

	signature->words = (text){ 0 };
	put(&signature->words, prefix_of(stack->kind));
	put(&signature->words, text_string(&functions));
}
