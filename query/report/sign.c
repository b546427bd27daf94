#include "query/report/sign.h"

#include <inttypes.h>

#include "query/output/demangle.h"
#include "query/report/function_names.h"
#include "query/report/machinery.h"
#include "query/report/nameless.h"
#include "query/report/tail_calls.h"

#define MAX_OBJECT_SIZE (1ULL << 30)

/* The crashed stack with a frame for each function, inlined or not, and the location that each came from. */
struct flattened {
	const struct report *report;
	struct source_stack stack;
	const struct location *locations[MAX_SIGNATURE_DEPTH];
};

/* Returns NULL if the stack is full. `answer` may be NULL. */
static struct source_frame *add_function(struct flattened *flat, const struct location *location,
					 const struct answer *answer, const char *name, const char *file)
{
	struct source_stack *stack = &flat->stack;
	bool is_innermost = !stack->count || flat->locations[stack->count - 1] != location;

	if (stack->count == MAX_SIGNATURE_DEPTH)
		return NULL;

	/* x86 before Linux 4.9 prints no `RIP:` for the place that an interrupt stopped. */
	bool follows_interrupt = stack->is_kernel && stack->count &&
				 has_kernel_role(stack->frames[stack->count - 1].function, INTERRUPTS_CALLER);

	flat->locations[stack->count] = location;
	stack->frames[stack->count] = (struct source_frame){
		.function = name ? source_level_name(name, demangle(name)) : NULL,
		.file = file,
		.object = answer ? answer->target->entry.name : object_name(flat->report, location),
		.is_stopped = is_innermost && (was_stopped(location) || follows_interrupt),
		.has_faulted = is_innermost && location->has_faulted,
		.object_has_lines = answer && answer->target->entry.flags & OBJECT_HAS_LINES,
		.index = answer ? answer->target->index : NULL,
		.raw_name = name,
	};
	stack->is_kernel |= answer && index_is_kernel_code(answer->target->index);
	return &stack->frames[stack->count++];
}

/* A kernel prints a call that never returns under the name of whatever function follows it. */
static void add_stated_functions(struct flattened *flat, const struct location *location, const struct answer *answer)
{
	bool names_next_function =
		location->kind == KERNEL_SYMBOL && location->role == ROLE_RETURN && !location->offset;
	size_t count = flat->stack.count;

	vector_each (call, &location->logged)
		if (call->function)
			add_function(flat, location, answer, call->function, call->file);
	if (flat->stack.count > count)
		return;

	struct source_frame *frame = add_function(flat, location, answer, names_next_function ? NULL : location->name,
						  location->logged.count ? location->logged.items->file : NULL);

	if (frame && names_next_function)
		frame->next_function = location->name;
	/* Only a dump can tell that an address lies in no object. */
	if (frame && !frame->function && !answer && !flat->stack.is_kernel &&
	    (frame->object || (is_in_user_space(location) && location->address >= NULL_REACH)))
		frame->address = location->has_address ? location->address : location->offset;
}

/* An index without the function's bounds leaves the exact place, which can only split a bug. */
static void describe_code(struct source_frame *frame, const struct answer *answer)
{
	const struct catalog_entry *entry = &answer->target->entry;
	const struct symq_location *location = &answer->location;
	uint64_t key;

	if (!location_key(frame->index, location, &key))
		return;
	frame->key = key;
	frame->start = is_found(answer) ? key - location->offset : key;
	frame->is_cold_part = strstr(or_empty(location->symbol), ".cold");
	frame->ends_with_this_call = is_found(answer) && answer->is_return && entry->kind == KIND_BINARY &&
				     !frame->is_inlined && !frame->is_cold_part &&
				     location->offset + 1 == location->size;
	if (!is_found(answer))
		find_nameless_function(frame->index, key, &frame->start);
	if (!frame->function)
		frame->place = must_format("?? at %s+0x%" PRIx64 " (%.8s)", entry->name, frame->start, entry->id);
}

static bool is_declared_fatal(const struct symq_index *index, uint32_t scope_number)
{
	struct function_info function;
	struct scope_info scope;

	return index_scope(index, scope_number, &scope) && index_function(index, scope.function, &function) &&
	       function.never_returns;
}

static void add_functions(struct flattened *flat, const struct location *location, const struct answer *answer)
{
	struct source_stack *stack = &flat->stack;
	struct symq_location rest = answer ? answer->location : (struct symq_location){ 0 };
	size_t first = stack->count;
	struct symq_frame next;

	for (uint32_t scope; answer && (scope = location_scope(&rest)) &&
			     symq_next_frame(answer->target->index, &rest, &next) == SYMQ_FOUND;) {
		struct source_frame *frame = add_function(flat, location, answer, next.function, next.file);

		if (!frame)
			break;
		frame->is_inlined = next.inlined;
		frame->is_declared_fatal = is_declared_fatal(frame->index, scope);
	}
	if (stack->count == first && answer && is_found(answer))
		add_function(flat, location, answer, answer->location.symbol, NULL);
	if (stack->count == first)
		add_stated_functions(flat, location, answer);
	for (size_t i = first; answer && i < stack->count; i++) {
		stack->frames[i].depth = (uint32_t)(stack->count - 1 - i);
		describe_code(&stack->frames[i], answer);
	}
}

static void add_location(struct flattened *flat, const struct stack *stack, const struct location *location)
{
	struct tail_calls tail_calls;

	add_functions(flat, location, first_fitting(location));
	/* The report itself says that an index is damaged. */
	restore_tail_calls(flat->report, stack, location, &tail_calls);

	size_t first = flat->stack.count;

	for (size_t i = 0; i < tail_calls.count; i++)
		add_functions(flat, location, &tail_calls.answers[i]);
	while (first < flat->stack.count)
		flat->stack.frames[first++].is_tail_call = true;
}

/* A bare address is a library's if it is far from the program's own functions, or a handler returns to it. */
static void forget_library_addresses(struct flattened *flat)
{
	struct source_stack *stack = &flat->stack;
	uint64_t own = 0;

	for (size_t i = 0; !own && i < stack->count; i++)
		if (stack->frames[i].function && machinery_of(&stack->frames[i], false) == NO_MACHINERY &&
		    flat->locations[i]->has_address)
			own = flat->locations[i]->address;
	for (struct source_frame *frame = stack->frames; own && frame < stack->frames + stack->count; frame++)
		if (!frame->object && (frame->address - own + MAX_OBJECT_SIZE > 2 * MAX_OBJECT_SIZE ||
				       (frame > stack->frames && has_user_role(frame[-1].function, HANDLES_FAULT))))
			frame->address = 0;
}

/* A sanitizer's title names the kind of fault. */
static bool rules_out_stack_overflow(const struct crash *crash)
{
	const char *title = or_empty(crash->title);

	return crash->is_far_from_stack || crash->report_kind == REPORT_HUNG_TASK ||
	       crash->report_kind == REPORT_KILLED ||
	       (strstr(title, "Sanitizer: ") && !strstr(title, "Sanitizer: stack-overflow"));
}

/* As `SIGABRT`, or systemd's `(ABRT)`. */
static bool names_signal(const struct crash *crash, const char *name)
{
	const char *title = or_empty(crash->title);
	const char *found = strstr(title, name);

	return found && found > title && strchr("G(", found[-1]) && !is_word_character(found[strlen(name)]);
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

	flat.report = report;
	flat.stack.count = 0;
	flat.stack.is_kernel = is_of_kernel(crash);
	if (crash->stacks.count && crash->stacks.items->is_crashed)
		vector_each (location, &crash->stacks.items->locations) {
			/* Beyond a virtual machine's own frames lies only the machine, whatever the bug. */
			if (location->left_out || flat.stack.count == MAX_SIGNATURE_DEPTH)
				break;
			if (is_real_frame(location))
				add_location(&flat, crash->stacks.items, location);
		}
	report->is_kernel = flat.stack.is_kernel;
	flat.stack.rules_out_stack_overflow = rules_out_stack_overflow(crash);
	flat.stack.has_aborted = crash->report_kind != REPORT_KILLED && names_signal(crash, "ABRT");
	flat.stack.is_deliberate = flat.stack.has_aborted || names_signal(crash, "TRAP") || names_signal(crash, "ILL");
	flat.stack.has_trapped =
		starts_with(or_empty(crash->title), "SIGILL") || starts_with(or_empty(crash->title), "SIGTRAP");
	flat.stack.title = crash->title;
	flat.stack.kind = crash->report_kind;
	forget_library_addresses(&flat);
	mark_static_c_library(&flat.stack);
	assume_signal_frame(&flat.stack);
	make_signature(&flat.stack, &report->signature);
	text_string(&report->signature.words);
	if (report->signature.culprit < flat.stack.count)
		report->culprit = flat.locations[report->signature.culprit];
	for (size_t i = 0; i < report->signature.culprit; i++)
		report->culprit_depth += flat.locations[i] == report->culprit;
	for (size_t i = 0; i < flat.stack.count; i++) {
		free(flat.stack.frames[i].function);
		free(flat.stack.frames[i].place);
	}
}
