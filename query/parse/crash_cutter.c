#include "query/parse/crash_cutter.h"

/* How many foreign lines may lie within a crash: register dumps, lists of modules, other processors' messages. */
#define MAX_GAP_LINES 48
/* A panic follows the whole of the report that caused it, and gdb's `bt full` lists variables between frames. */
#define MAX_LONG_GAP_LINES 400
#define MAX_TITLE_LENGTH 256
#define MAX_REGISTERS 64
#define MAX_STACKS 8192
#define MAX_FRAMES 65536

void crash_outline_destroy(struct crash_outline *outline)
{
	if (outline)
		crash_deinit(&outline->crash);
	free(outline);
}

static bool is_crash_without_frames(const struct dialect *title)
{
	return title && title->meaning != TITLE && title->meaning != TASK_DUMP;
}

void cutter_finish_crash(struct crash_cutter *cutter)
{
	struct open_crash *open = &cutter->crash;
	struct crash *crash = &open->outline.crash;

	/* Other registers and code are those of a task that was merely interrupted. */
	if (!open->starts_with_stop)
		vector_free(&crash->registers);
	if (open->frame_count > MAX_FRAMES)
		vector_push(&crash->notes,
			    must_format("only the first %u frames and %u stacks are kept", MAX_FRAMES, MAX_STACKS));
	if (!cutter->finished && (crash->stacks.count || is_crash_without_frames(open->title))) {
		cutter->finished = must_allocate(1, sizeof(*cutter->finished));
		*cutter->finished = open->outline;
		cutter->finished->number = cutter->number;
	} else {
		crash_deinit(crash);
	}
	free(open->next_stack.name);
	*open = (struct open_crash){ 0 };
	cutter->stack = (struct open_stack){ 0 };
	cutter->number++;
}

static bool is_near(const struct crash_cutter *cutter, uint64_t lines)
{
	return cutter->crash.is_started && cutter->line - cutter->crash.last_line <= lines;
}

static bool is_by_program(const struct dialect *dialect)
{
	return dialect->flags & BY_PROGRAM;
}

/* Whether a line of this dialect can still be a part of the open crash. */
static bool is_open_to(const struct crash_cutter *cutter, const struct dialect *dialect)
{
	return is_near(cutter, MAX_GAP_LINES) && !cutter->crash.has_ended &&
	       cutter->crash.is_by_program == is_by_program(dialect);
}

static void start_crash(struct crash_cutter *cutter, const struct dialect *dialect)
{
	cutter_finish_crash(cutter);
	cutter->crash.is_started = true;
	cutter->crash.is_by_program = is_by_program(dialect);
	cutter->crash.outline.crash.log_line = cutter->line;
}

static void learn_task(struct stack *stack, const struct match *match)
{
	if (has_field(match, FIELD_TASK)) {
		free(stack->name);
		stack->name = copy_span(span_of(match, FIELD_TASK));
	}
	stack->id = has_field(match, FIELD_ID) ? value_of(match, FIELD_ID) : stack->id;
	stack->cpu = has_field(match, FIELD_CPU) ? value_of(match, FIELD_CPU) : stack->cpu;
	stack->has_id |= has_field(match, FIELD_ID);
	stack->has_cpu |= has_field(match, FIELD_CPU);
}

/* Whether the title only goes on with the open crash: the `Oops` after a `BUG`, or the panic that either causes. */
static bool continues_crash(const struct crash_cutter *cutter, const struct dialect *title)
{
	const struct open_crash *open = &cutter->crash;

	if (title->meaning == CONSEQUENCE)
		return is_near(cutter, MAX_LONG_GAP_LINES) && !open->is_by_program && !open->has_panicked &&
		       !open->outline.is_task_dump && (open->title || open->starts_with_stop);
	return title->meaning == OOPS && is_open_to(cutter, title) && !open->has_callers &&
	       is_crash_without_frames(open->title);
}

static void take_title(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;
	bool has_text = match->text.start != match->whole.start;

	if (continues_crash(cutter, dialect)) {
		open->has_ended = false;
		cutter->stack.gap = open->has_callers ? GAP_HEADING : cutter->stack.gap;
	} else {
		start_crash(cutter, dialect);
		open->title = dialect;
		open->outline.is_task_dump = dialect->meaning == TASK_DUMP;
		learn_task(&open->next_stack, match);
	}
	if (!open->outline.crash.title)
		open->outline.crash.title = must_copy_part(
			match->text.start,
			min_u64(has_text ? match->text.length : strlen(match->text.start), MAX_TITLE_LENGTH));
	open->has_panicked |= dialect->meaning == PANIC || dialect->meaning == CONSEQUENCE;
}

static void take_heading(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;

	if (!is_open_to(cutter, dialect))
		start_crash(cutter, dialect);
	/* An earlier heading had no frames, and a title's task is not that of every stack. */
	if (cutter->stack.gap == GAP_HEADING ||
	    (has_field(match, FIELD_ID) && value_of(match, FIELD_ID) != open->next_stack.id)) {
		free(open->next_stack.name);
		open->next_stack = (struct stack){ 0 };
	}
	learn_task(&open->next_stack, match);
	open->next_stack.is_crashed = dialect->meaning == CRASHED_HEADING;
	cutter->stack.gap = GAP_HEADING;
}

/* The `CPU:` line starts a crash of its own, unless something has announced it. */
static void take_task(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;
	struct open_stack *stack = &cutter->stack;
	bool is_announced = stack->gap == GAP_HEADING || !stack->has_callers || open->has_panicked;

	if (!is_open_to(cutter, dialect) || !is_announced)
		start_crash(cutter, dialect);
	if (stack->frame_count && !stack->has_callers && stack->gap != GAP_HEADING) {
		learn_task(vector_last(&open->outline.crash.stacks), match);
		return;
	}
	learn_task(&open->next_stack, match);
	stack->gap = GAP_HEADING;
}

void cutter_take_gap(struct crash_cutter *cutter, enum gap gap)
{
	cutter->stack.gap = (enum gap)max_u64(cutter->stack.gap, gap);
}

void cutter_take_statement(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;

	if (dialect->meaning >= TITLE && dialect->meaning <= TASK_DUMP) {
		take_title(cutter, dialect, match);
	} else if (dialect->meaning >= HEADING && dialect->meaning <= LATE_HEADING) {
		open->has_ended &= dialect->meaning != LATE_HEADING;
		take_heading(cutter, dialect, match);
	} else if (dialect->meaning == TASK) {
		take_task(cutter, dialect, match);
	} else if (!is_near(cutter, MAX_GAP_LINES)) {
		return;
	}
	if (dialect->meaning == USER_ENTRY && cutter->stack.frame_count && cutter->stack.gap < GAP_CLOSED)
		vector_last(&open->outline.crash.stacks)->is_complete = true;
	if (dialect->meaning == TRACE_END || dialect->meaning == USER_ENTRY || dialect->meaning == CRASH_END)
		cutter_take_gap(cutter, GAP_CLOSED);
	open->has_ended |= dialect->meaning == CRASH_END;
	open->outline.crash.arch = dialect->arch ?: open->outline.crash.arch;
	open->last_line = cutter->line;
}

static bool ends_stack(const struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	const struct open_stack *stack = &cutter->stack;
	uint64_t distance = cutter->line - stack->last_line;

	if (stack->gap >= GAP_CLOSED || cutter->crash.has_ended ||
	    cutter->crash.is_by_program != is_by_program(dialect))
		return true;
	if (match && has_field(match, FIELD_NUMBER))
		return (stack->is_numbered && value_of(match, FIELD_NUMBER) <= stack->last_number) ||
		       distance > MAX_LONG_GAP_LINES;
	if (distance > MAX_GAP_LINES)
		return true;
	/* Registers and `Call Trace:` come between a stop and its callers. */
	if (!stack->has_callers && dialect->meaning == FRAME && !is_by_program(dialect))
		return false;
	/* A paste may have a blank line after each of its lines. */
	if (stack->gap == GAP_BLANK)
		return stack->is_single_spaced;
	if (dialect->meaning == STOP && !match)
		return stack->gap == GAP_LABEL || (stack->gap == GAP_TEXT && distance > 2);
	return stack->gap >= (is_by_program(dialect) ? GAP_TEXT : GAP_LABEL);
}

static void start_stack(struct crash_cutter *cutter, const struct dialect *dialect)
{
	struct open_crash *open = &cutter->crash;
	bool is_announced = open->title || cutter->stack.gap == GAP_HEADING || !open->outline.crash.stacks.count;

	if (!is_announced || !is_open_to(cutter, dialect))
		start_crash(cutter, dialect);
	if (open->outline.crash.stacks.count < MAX_STACKS) {
		vector_push(&open->outline.crash.stacks, open->next_stack);
	} else {
		free(open->next_stack.name);
		open->frame_count = max_u64(open->frame_count, MAX_FRAMES);
	}
	open->next_stack = (struct stack){ 0 };
	cutter->stack = (struct open_stack){ 0 };
}

static bool has_text(const char *kept, const struct location *location)
{
	return strncmp(kept, location->text, MAX_WORD - 1) == 0;
}

static void keep_text(char *kept, const struct location *location)
{
	size_t length = strnlen(location->text, MAX_WORD - 1);

	memcpy(kept, location->text, length);
	kept[length] = 0;
}

/* Whether the location is a second printing of a frame, or an inlined function of the one before. */
static bool repeats_frame(const struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match,
			  const struct location *location)
{
	const struct open_stack *stack = &cutter->stack;

	if (!stack->frame_count || stack->gap == GAP_HEADING || !is_near(cutter, MAX_GAP_LINES))
		return false;
	if (dialect->meaning == STOP && has_text(cutter->crash.first_stop, location))
		return cutter->crash.title || !stack->has_callers || stack->gap == GAP_CLOSED;
	if (stack->last_was_stop)
		return has_text(stack->last_text, location);
	/* ppc64 goes on to print the registers of user space. */
	if (dialect->meaning == STOP && location->kind == KERNEL_ADDRESS)
		return vector_last(&cutter->crash.outline.crash.stacks)->is_complete;
	/* gdb gives an address to only the innermost function of a frame. */
	return match && location->has_source && !location->has_address &&
	       value_of(match, FIELD_NUMBER) == stack->last_number + 1;
}

static void count_frame(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_stack *stack = &cutter->stack;

	stack->is_single_spaced = stack->frame_count && stack->gap == GAP_NONE;
	stack->gap = GAP_NONE;
	stack->last_line = cutter->crash.last_line = cutter->line;
	stack->last_was_stop = dialect->meaning == STOP;
	if (match && has_field(match, FIELD_NUMBER)) {
		stack->is_numbered = true;
		stack->last_number = value_of(match, FIELD_NUMBER);
	}
}

void cutter_pass_frame(struct crash_cutter *cutter)
{
	if (cutter->stack.gap <= GAP_BLANK)
		cutter->stack.last_line = cutter->line;
	if (is_near(cutter, MAX_GAP_LINES))
		cutter->crash.last_line = cutter->line;
}

bool cutter_take_location(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match,
			  struct location *location)
{
	struct open_crash *open = &cutter->crash;
	struct open_stack *stack = &cutter->stack;

	location->crash = cutter->number;
	if (dialect->meaning == MENTION)
		return false;
	if (repeats_frame(cutter, dialect, match, location)) {
		if (dialect->meaning == FRAME)
			count_frame(cutter, dialect, match);
		return false;
	}
	if (!stack->frame_count || ends_stack(cutter, dialect, match))
		start_stack(cutter, dialect);
	if (dialect->meaning == STOP) {
		keep_text(stack->last_text, location);
		if (!open->frame_count) {
			keep_text(open->first_stop, location);
			open->starts_with_stop = true;
			open->outline.crash.code.address = location->address;
		}
	}
	count_frame(cutter, dialect, match);
	stack->has_callers |= dialect->meaning == FRAME;
	open->has_callers |= stack->has_callers;
	open->has_ended |= dialect->flags & STANDS_ALONE;
	open->outline.crash.arch = dialect->arch ?: open->outline.crash.arch;
	location->crash = cutter->number;
	location->stack = ++open->frame_count <= MAX_FRAMES ? (uint32_t)open->outline.crash.stacks.count : 0;
	return !stack->frame_count++;
}

static bool has_register(const struct crash *crash, const char *name)
{
	vector_each (known, &crash->registers)
		if (equal(known->name, name))
			return true;
	return false;
}

void cutter_take_registers(struct crash_cutter *cutter, const struct register_line *registers)
{
	struct crash *crash = &cutter->crash.outline.crash;

	if (!is_near(cutter, MAX_GAP_LINES))
		return;
	cutter->crash.last_line = cutter->line;
	for (size_t i = 0; i < registers->count && !cutter->crash.has_callers && cutter->crash.frame_count <= 1; i++) {
		struct register_value value = as_assembler_spells(&registers->items[i]);

		if (crash->registers.count < MAX_REGISTERS && !has_register(crash, value.name))
			vector_push(&crash->registers, value);
	}
}

bool cutter_wants_code(const struct crash_cutter *cutter)
{
	const struct open_crash *open = &cutter->crash;

	return is_near(cutter, MAX_GAP_LINES) && !open->outline.crash.code.size &&
	       open->outline.crash.stacks.count == 1 &&
	       (open->is_by_program ? open->has_ended && cutter->line - cutter->stack.last_line <= 2
				    : open->starts_with_stop);
}
