#include "query/report/sign.h"

#include "query/output/demangle.h"
#include "query/report/function_names.h"
#include "query/report/machinery.h"

/* The crashed stack with a frame for each function, inlined or not, and the location that each came from. */
struct flattened {
	struct source_stack stack;
	const struct location *locations[MAX_SIGNATURE_DEPTH];
};

static void add_function(struct flattened *flat, const struct location *location, const char *name, const char *file)
{
	const struct answer *answer = first_fitting(location);
	struct source_stack *stack = &flat->stack;
	bool is_innermost = !stack->count || flat->locations[stack->count - 1] != location;

	if (stack->count == MAX_SIGNATURE_DEPTH)
		return;
	flat->locations[stack->count] = location;
	stack->frames[stack->count++] = (struct source_frame){
		.function = name ? source_level_name(name, demangle(name)) : NULL,
		.file = file,
		.object = answer ? answer->target->entry.name : stated_object(location),
		.is_stopped = is_innermost && was_stopped(location),
		.is_indexed = answer,
		.object_has_lines = answer && answer->target->entry.flags & OBJECT_HAS_LINES,
	};
	stack->is_kernel |= answer && index_is_kernel_code(answer->target->index);
}

/* A kernel prints a call that never returns under the name of whatever function follows it. */
static void add_stated_function(struct flattened *flat, const struct location *location)
{
	bool names_next_function =
		location->kind == KERNEL_SYMBOL && location->role == ROLE_RETURN && !location->offset;

	add_function(flat, location, names_next_function ? NULL : location->name, NULL);
	if (names_next_function)
		flat->stack.frames[flat->stack.count - 1].next_function = location->name;
}

static void add_functions(struct flattened *flat, const struct location *location)
{
	const struct answer *answer = first_fitting(location);
	struct frames frames;

	if (answer && read_frames(answer, &frames) && frames.count)
		for (size_t i = 0; i < frames.count; i++)
			add_function(flat, location, frames.list[i].function, frames.list[i].file);
	else if (answer && is_found(answer))
		add_function(flat, location, answer->location.symbol, NULL);
	else
		add_stated_function(flat, location);
}

/* A sanitizer's title names the kind of fault. */
static bool has_not_overflowed(const struct crash *crash)
{
	const char *title = or_empty(crash->title);

	return crash->is_far_from_stack ||
	       (strstr(title, "Sanitizer: ") && !strstr(title, "Sanitizer: stack-overflow"));
}

static bool is_of_kernel(const struct crash *crash)
{
	if (crash->kind != CRASH_IN_LOG)
		return crash->kind == CRASH_IN_VMCORE;
	if (crash->stacks.count)
		vector_each (location, &crash->stacks.items->locations)
			if (!location->is_unreliable && !is_in_user_space(location))
				return true;
	return false;
}

/* ppc64 prints whatever a frame's unused slot holds, and that may be the address of a variable. */
static bool is_real_frame(const struct location *location)
{
	bool returns_into_data = location->role == ROLE_RETURN && first_fitting(location) &&
				 !any_in_code(&location->resolution->answers);

	return !location->is_unreliable && location->role != ROLE_LANDING && !returns_into_data;
}

void sign_report(struct report *report)
{
	const struct crash *crash = report->crash;
	struct flattened flat;

	flat.stack.count = 0;
	flat.stack.is_kernel = is_of_kernel(crash);
	if (crash->stacks.count && crash->stacks.items->is_crashed)
		vector_each (location, &crash->stacks.items->locations)
			if (is_real_frame(location) && flat.stack.count < MAX_SIGNATURE_DEPTH)
				add_functions(&flat, location);
	report->is_kernel = flat.stack.is_kernel;
	flat.stack.has_not_overflowed = has_not_overflowed(crash);
	mark_static_c_library(&flat.stack);
	assume_signal_frame(&flat.stack);
	make_signature(&flat.stack, &report->signature);
	text_string(&report->signature.words);
	if (report->signature.culprit < flat.stack.count)
		report->culprit = flat.locations[report->signature.culprit];
	for (size_t i = 0; i < report->signature.culprit; i++)
		report->culprit_depth += flat.locations[i] == report->culprit;
	for (size_t i = 0; i < flat.stack.count; i++)
		free(flat.stack.frames[i].function);
}
