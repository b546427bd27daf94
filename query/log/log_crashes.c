#include "query/log/log_crashes.h"

#include <inttypes.h>

#include "common/arch.h"
#include "query/crash/function_roles.h"
#include "query/crash/resolution.h"
#include "query/parse/logged_calls.h"

/* A handler that prints a trace is never deeper than this. */
#define MAX_HANDLER_FRAMES 48

struct gatherer {
	crash_handler *handle;
	void *context;
	location_list frames; /* of the crashes that are open */
	struct crash task_dump;
	bool has_crash;
};

static bool is_outermost(const struct location *frame)
{
	const struct answer *answer = frame->resolution->answers.list.items;
	bool has_answer = frame->resolution->answers.list.count && is_found(answer);

	return has_role(frame->name, !is_in_user_space(frame), ENDS_TRACE) ||
	       (has_answer && has_role(answer->location.symbol, !is_in_user_space(frame), ENDS_TRACE));
}

static void judge_completeness(struct stack *stack)
{
	const struct location *frames = stack->locations.items;
	size_t count = stack->locations.count;

	while (count && frames[count - 1].is_unreliable)
		count--;
	stack->is_complete |= count && is_outermost(&frames[count - 1]);
	if (!stack->is_complete && !stack->note)
		stack->note = must_copy("the log does not show this stack's outermost frame");
}

/* Sanitizers, valgrind, Rust and folly give each inlined function a line, at the address of their one frame. */
static bool is_same_frame(const struct location *inner, const struct location *outer)
{
	return is_in_user_space(outer) && equal(inner->text, outer->text) &&
	       !equal(or_empty(inner->name), or_empty(outer->name)) && outer->has_address;
}

static void add_frame(struct stack *stack, struct location *frame)
{
	if (frame->resolution->is_noise && !frame->resolution->error) {
		/* A reliable number that is not the kernel's is where user space was left. */
		stack->is_complete |= !frame->is_unreliable && stack->locations.count;
		location_deinit(frame);
	} else if (stack->locations.count && is_same_frame(vector_last(&stack->locations), frame)) {
		join_calls(vector_last(&stack->locations), frame);
		*vector_last(&stack->locations) = *frame;
	} else {
		vector_push(&stack->locations, *frame);
	}
}

/*
 * Some handlers give the place of the fault, and then a trace that starts in the handler itself. Returns how many
 * frames of that trace come before the one that faulted.
 */
static size_t count_handler_frames(const location_list *locations)
{
	const struct location *frames = locations->items;
	bool is_kernel = !is_in_user_space(frames);
	size_t count = min_u64(locations->count, MAX_HANDLER_FRAMES);

	if (frames->role != ROLE_PC || count < 2 ||
	    (is_kernel ? !has_kernel_role(frames[1].name, WRITES_REPORT) : frames[1].role != ROLE_PC_OR_RETURN))
		return 0;
	for (size_t i = 1; i < count; i++)
		if (equal(frames[i].text, frames->text))
			return i - 1;
	/* absl follows frame pointers, and so misses the frame that faulted. A trampoline follows its handler. */
	for (size_t i = 1; i < count && !is_kernel; i++)
		if (strstr(or_empty(frames[i].name), "FailureSignalHandler"))
			return i + (i + 1 < count &&
				    (!frames[i + 1].name || has_user_role(frames[i + 1].name, RETURNS_FROM_SIGNAL)));
	return 0;
}

static void put_fault_below_handler(location_list *locations)
{
	struct location *frames = locations->items;
	struct location fault = *frames;
	size_t count = count_handler_frames(locations);

	if (!count)
		return;
	memmove(frames, frames + 1, count * sizeof(*frames));
	fault.has_faulted = true;
	frames[count++] = fault;
	if (count < locations->count && equal(frames[count].text, fault.text)) {
		location_deinit(&frames[count]);
		memmove(frames + count, frames + count + 1, (--locations->count - count) * sizeof(*frames));
	}
}

static bool starts_alike(const struct stack *part, const struct stack *whole)
{
	if (part->locations.count > whole->locations.count)
		return false;
	for (size_t i = 0; i < part->locations.count; i++)
		if (!equal(part->locations.items[i].text, whole->locations.items[i].text))
			return false;
	return true;
}

/* gdb prints the crashed thread's first frame, or its whole stack, before it prints that of each thread. */
static void drop_preview(struct crash *crash)
{
	struct stack *first = crash->stacks.items;

	if (!crash->stacks.count || first->has_id || !first->is_crashed || !first->locations.count ||
	    !is_in_user_space(first->locations.items))
		return;
	for (struct stack *stack = vector_last(&crash->stacks); stack > first; stack--)
		if ((stack->has_id || (first->locations.count == 1 && stack->locations.count > 1)) &&
		    starts_alike(first, stack)) {
			first->is_crashed = false;
			stack->is_crashed = true;
			location_list_free(&first->locations);
			return;
		}
}

static void arrange_stacks(struct crash *crash, bool has_crashed_stack)
{
	struct stack *stacks = crash->stacks.items;
	size_t kept = 0;
	size_t crashed = 0;

	drop_preview(crash);
	vector_each (stack, &crash->stacks) {
		if (!stack->locations.count) {
			vector_free(&stack->locations);
			free(stack->name);
			free(stack->note);
			continue;
		}
		put_fault_below_handler(&stack->locations);
		judge_completeness(stack);
		crashed = stack->is_crashed && !crashed ? kept : crashed;
		stack->is_crashed = false;
		stacks[kept++] = *stack;
	}
	crash->stacks.count = kept;
	if (!kept)
		return;

	struct stack first = stacks[crashed];

	memmove(stacks + 1, stacks, crashed * sizeof(*stacks));
	*stacks = first;
	stacks->is_crashed = has_crashed_stack;
}

/* The build that answers knows better than the shape of the lines. */
static void settle_architecture(struct crash *crash)
{
	const struct architecture *architecture = architecture_named(crash->arch);

	if (crash->stacks.count)
		vector_each (frame, &crash->stacks.items->locations)
			if (any_found(&frame->resolution->answers)) {
				architecture =
					architecture_named(frame->resolution->answers.list.items->target->entry.arch);
				break;
			}
	/* Only x86 prints the code of a program that faults. */
	if (!architecture && crash->code.size && crash->stacks.count &&
	    is_in_user_space(crash->stacks.items->locations.items))
		architecture = crash->code.address > UINT32_MAX ? &architectures[ARCH_X86_64] : NULL;
	crash->arch = architecture ? architecture->name : NULL;
	crash->code.is_thumb &= architecture && architecture->id == ARCH_ARM;
}

static bool finish_crash(struct gatherer *gatherer, struct crash_outline *outline)
{
	struct crash *crash = &outline->crash;
	bool had_stacks = crash->stacks.count;
	size_t kept = 0;

	vector_each (frame, &gatherer->frames)
		if (frame->crash == outline->number)
			add_frame(&crash->stacks.items[frame->stack - 1], frame);
		else if (frame->crash == outline->other_number)
			gatherer->frames.items[kept++] = *frame;
		else
			location_deinit(frame);
	gatherer->frames.count = kept;
	crash->is_snapshot = crash->report_kind == REPORT_TASK_DUMP;
	if (outline->stack_at_fault)
		crash->stacks.items[outline->stack_at_fault - 1].is_crashed = true;
	else if (crash->stacks.count)
		vector_push(&crash->notes, must_copy("the log has no trace of the task or CPU at fault"));
	arrange_stacks(crash, outline->stack_at_fault && !crash->is_snapshot);
	settle_architecture(crash);
	if (outline->unread_count)
		vector_push(&crash->notes, must_format("lines that look like frames but were not read: %" PRIu64,
						       outline->unread_count));
	if (had_stacks && !crash->stacks.count && !crash->title)
		return true;
	if (!crash->is_snapshot) {
		gatherer->has_crash = true;
		return gatherer->handle(gatherer->context, crash);
	}
	crash_deinit(&gatherer->task_dump);
	gatherer->task_dump = *crash;
	*crash = (struct crash){ 0 };
	return true;
}

static bool gather_line(void *context, struct log_line *line, const char *bytes)
{
	struct gatherer *gatherer = context;

	(void)bytes;
	for (struct crash_outline *outline = line->finished; outline; outline = outline->next)
		if (!finish_crash(gatherer, outline))
			return false;
	vector_each (location, &line->locations)
		if (location->stack) {
			vector_push(&gatherer->frames, *location);
			*location = (struct location){ 0 };
		}
	return true;
}

bool read_log_crashes(struct resolver *resolver, struct input *input, crash_handler *handle, void *context,
		      struct log_losses *losses)
{
	struct gatherer gatherer = { handle, context };
	struct log_visitor visitor = { gather_line, NULL, &gatherer };
	bool is_read = read_log(resolver, input, &visitor, losses);

	if (is_read && !gatherer.has_crash && gatherer.task_dump.stacks.count)
		is_read = handle(context, &gatherer.task_dump);
	crash_deinit(&gatherer.task_dump);
	location_list_free(&gatherer.frames);
	return is_read;
}
