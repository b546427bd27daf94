#include "query/parse/crash_cutter.h"

#include <inttypes.h>

#include "query/parse/plain_line.h"
#include "query/parse/words.h"

/* How many foreign lines may lie within a crash: register dumps, lists of modules, other processors' messages. */
#define MAX_GAP_LINES 48
/* A panic follows the whole of the report that caused it, and gdb's `bt full` lists variables between frames. */
#define MAX_LONG_GAP_LINES 400
#define MAX_NOTICE_LINES 8
/* Frames of a doubtful shape are believed if so many in a row name one file. */
#define MIN_DOUBTFUL_FRAMES 3
#define HEX_WORD_DIGITS 8
#define MAX_TITLE_LENGTH 256
#define MAX_REGISTERS 64
#define MAX_STACKS 8192
#define MAX_FRAMES 65536

void crash_outline_destroy(struct crash_outline *outline)
{
	for (struct crash_outline *next; outline; outline = next) {
		next = outline->next;
		crash_deinit(&outline->crash);
		free(outline);
	}
}

static const struct report_form *form_of(const struct open_crash *open)
{
	static const struct report_form untitled = { REPORT_TRACE, FIRST_STACK };

	return open->title ? open->title->form : &untitled;
}

static bool is_crash(const struct open_crash *open)
{
	if (open->title)
		return open->title->meaning != TITLE || open->outline.crash.stacks.count;
	return open->outline.crash.stacks.count && open->is_certain;
}

static void finish_crash(struct crash_cutter *cutter)
{
	struct crash_outline **end = &cutter->finished;
	struct open_crash *open = &cutter->crash;
	struct crash *crash = &open->outline.crash;

	/* Other registers and code are those of a task that was merely interrupted. */
	if (!open->starts_with_stop || open->suspects.stack > 1) {
		vector_free(&crash->registers);
		crash->code.size = open->is_by_program ? crash->code.size : 0;
		crash->code.address = open->is_by_program ? crash->code.address : 0;
	}
	if (open->frame_count > MAX_FRAMES)
		vector_push(&crash->notes,
			    must_format("only the first %u frames and %u stacks are kept", MAX_FRAMES, MAX_STACKS));
	crash->message = explanation_take(&open->message);
	crash->report_kind = form_of(open)->kind;
	crash->blamed = suspects_blame(&open->suspects, crash, &open->next_stack);
	open->outline.stack_at_fault = open->suspects.stack;
	open->outline.number = cutter->number;
	open->outline.other_number = cutter->waiting.crash.is_started ? cutter->waiting.number : cutter->number;
	while (*end)
		end = &(*end)->next;
	if (is_crash(open)) {
		*end = must_allocate(1, sizeof(**end));
		**end = open->outline;
	} else {
		crash_deinit(crash);
	}
	free(open->next_stack.name);
	*open = (struct open_crash){ 0 };
	cutter->stack = (struct open_stack){ 0 };
	cutter->number = ++cutter->last_number;
}

static void swap_with_waiting(struct crash_cutter *cutter)
{
	struct waiting_crash other = cutter->waiting;

	cutter->waiting = (struct waiting_crash){ cutter->number, cutter->crash, cutter->stack };
	cutter->number = other.number;
	cutter->crash = other.crash;
	cutter->stack = other.stack;
}

void cutter_finish_crashes(struct crash_cutter *cutter)
{
	if (cutter->waiting.crash.is_started) {
		if (cutter->waiting.number < cutter->number)
			swap_with_waiting(cutter);
		finish_crash(cutter);
		swap_with_waiting(cutter);
	}
	finish_crash(cutter);
}

void cutter_deinit(struct crash_cutter *cutter)
{
	cutter_finish_crashes(cutter);
	crash_outline_destroy(cutter->finished);
	free(explanation_take(&cutter->notice));
}

static bool is_recent(const struct crash_cutter *cutter, const struct open_crash *open, uint64_t lines)
{
	return open->is_started && cutter->line - open->last_line <= lines;
}

static bool is_near(const struct crash_cutter *cutter, uint64_t lines)
{
	return is_recent(cutter, &cutter->crash, lines) && !is_of_other_caller(&cutter->crash, cutter->caller);
}

static uint64_t reach_of(const struct open_crash *open)
{
	return form_of(open)->is_long ? MAX_LONG_GAP_LINES : MAX_GAP_LINES;
}

static bool is_within_reach(const struct crash_cutter *cutter)
{
	return is_near(cutter, reach_of(&cutter->crash));
}

/* A processor that is stuck, or that a panic stops, prints its own trace. */
static bool awaits_guest(const struct crash_cutter *cutter)
{
	const struct open_crash *open = &cutter->crash;

	return (form_of(open)->culprit == NAMED_SUSPECT || open->has_panicked) &&
	       is_recent(cutter, open, reach_of(open));
}

void cutter_take_caller(struct crash_cutter *cutter, uint64_t caller)
{
	const struct open_crash *waiting = &cutter->waiting.crash;

	cutter->caller = caller;
	if (is_of_other_caller(&cutter->crash, caller) && is_recent(cutter, waiting, MAX_LONG_GAP_LINES) &&
	    (caller == waiting->caller || caller == waiting->guest))
		swap_with_waiting(cutter);
}

static bool follows_title(const struct crash_cutter *cutter)
{
	return cutter->line - cutter->crash.title_line <= 1;
}

/* Whether the trace of the stack at fault is still to come. */
static bool awaits_trace(const struct open_crash *open)
{
	return !open->has_callers || (form_of(open)->culprit != FIRST_STACK && open->suspects.guilt < SUSPECTED);
}

struct line_context cutter_context(const struct crash_cutter *cutter)
{
	const struct open_crash *open = &cutter->crash;

	if (!open->title || open->has_ended || !(is_within_reach(cutter) || awaits_guest(cutter)))
		return (struct line_context){ 0 };
	return (struct line_context){ open->title->form,
				      (awaits_trace(open) ? 0 : UNTIL_TRACE) | (follows_title(cutter) ? 0 : ADJOINS) };
}

bool cutter_awaits_other_cpu(const struct crash_cutter *cutter, const struct dialect *statement)
{
	const struct open_crash *open = &cutter->crash;

	if (!open->title || open->is_by_program || open->has_ended || !is_recent(cutter, open, reach_of(open)))
		return false;
	if (statement &&
	    (statement->meaning == TITLE || statement->meaning == FATAL_TITLE || statement->meaning == CUT_HERE))
		return false;
	return form_of(open)->culprit == NAMED_SUSPECT || open->has_panicked || (statement && is_heading(statement));
}

static bool is_by_program(const struct dialect *dialect)
{
	return dialect->flags & BY_PROGRAM;
}

/* Whether a line of this dialect can still be a part of the open crash. */
static bool is_open_to(const struct crash_cutter *cutter, const struct dialect *dialect)
{
	return is_within_reach(cutter) && !cutter->crash.has_ended &&
	       cutter->crash.is_by_program == is_by_program(dialect);
}

static void start_crash(struct crash_cutter *cutter, const struct dialect *dialect)
{
	const struct open_crash *waiting = &cutter->waiting.crash;
	bool cuts_in = is_of_other_caller(&cutter->crash, cutter->caller);

	/* Only one crash can wait, and a doubtful title does not take its place. */
	if (!is_crash(&cutter->crash) && is_recent(cutter, waiting, reach_of(waiting)) &&
	    (!cuts_in || is_crash(waiting))) {
		finish_crash(cutter);
	} else if (cuts_in) {
		swap_with_waiting(cutter);
		finish_crash(cutter);
	} else {
		cutter_finish_crashes(cutter);
	}
	cutter->crash.is_started = true;
	/* On a console, a program's lines have no caller of their own. */
	cutter->crash.caller = is_by_program(dialect) && !(cutter->caller & TAGGED_CALLER) ? 0 : cutter->caller;
	cutter->crash.next_guilt = POSSIBLE;
	cutter->crash.is_by_program = is_by_program(dialect);
	cutter->crash.outline.crash.log_line = cutter->log_line;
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

static bool is_consequence(const struct crash_cutter *cutter, const struct dialect *title)
{
	const struct open_crash *open = &cutter->crash;
	enum report_kind kind = form_of(open)->kind;

	if (!is_recent(cutter, open, MAX_LONG_GAP_LINES) || open->is_by_program || open->has_panicked)
		return false;
	if (!open->title)
		return open->starts_with_stop && title->flags & IS_PANIC;
	if (title->flags & AFTER_OOPS)
		return open->has_died || kind == REPORT_OOPS;
	return title->flags & AFTER_ANY ? kind != REPORT_TASK_DUMP : title->form == open->title->form;
}

/* A check that fails ends in abort(), or in a trap. */
static bool may_end_check(const struct dialect *title, const char *words)
{
	static const char *const signs[] = { "ABRT",      "Abort",    "TRAP",     "signal 6",
					     "signal: 6", "signal 5", "signal 4", "dumped core" };

	array_each (sign, signs)
		if (strstr(words, *sign))
			return title->form->kind == REPORT_SIGNAL;
	return false;
}

enum title_effect {
	OPENS_CRASH,
	CONTINUES_CRASH,
	RETITLES_CRASH,
};

static enum title_effect effect_of(const struct crash_cutter *cutter, const struct dialect *title, const char *words)
{
	const struct open_crash *open = &cutter->crash;
	enum report_kind kind = form_of(open)->kind;

	if (title->meaning == SEQUEL || (title->meaning == CONSEQUENCE && is_consequence(cutter, title)))
		return CONTINUES_CRASH;

	bool ends_check = (kind == REPORT_ASSERTION || kind == REPORT_LANGUAGE_PANIC) && may_end_check(title, words);

	/* It may be systemd-coredump that tells of the abort. */
	if (ends_check && open->is_by_program && is_recent(cutter, open, reach_of(open)) && !open->has_ended &&
	    !open->has_callers)
		return RETITLES_CRASH;
	if (!open->title || !is_open_to(cutter, title))
		return OPENS_CRASH;
	/* RCU has two detectors, and the second may cut into the trace that the first has asked for. */
	if (kind == REPORT_RCU_STALL && title->form == open->title->form && cutter->stack.last_was_stop &&
	    !open->has_callers)
		return CONTINUES_CRASH;
	if (open->has_callers)
		return ends_check && title->form->prints_own_trace ? CONTINUES_CRASH : OPENS_CRASH;
	if (open->title->flags & PROVISIONAL)
		return RETITLES_CRASH;
	/* Some loggers write a fatal line to two places, which end up in one file. */
	return open->is_by_program && follows_title(cutter) &&
			       strncmp(words, open->outline.crash.title, MAX_TITLE_LENGTH) == 0
		       ? CONTINUES_CRASH
		       : OPENS_CRASH;
}

static bool has_fresh_notice(const struct crash_cutter *cutter)
{
	return cutter->line - cutter->notice_line <= MAX_NOTICE_LINES && cutter->caller == cutter->notice_caller;
}

/* What came just before a title explains it. */
static void take_notice(struct crash_cutter *cutter, const struct dialect *title)
{
	if (has_fresh_notice(cutter) && cutter->is_notice_by_program == is_by_program(title) &&
	    !cutter->crash.message.line_count)
		cutter->crash.message = cutter->notice;
	else
		text_free(&cutter->notice.words);
	cutter->notice = (struct explanation){ 0 };
	cutter->follows_cut = false;
}

static void take_title(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;
	bool has_text = match->text.start != match->whole.start;
	enum title_effect effect = effect_of(cutter, dialect, match->text.start);

	if (effect == OPENS_CRASH)
		start_crash(cutter, dialect);
	else if (is_of_other_caller(open, cutter->caller))
		open->guest = cutter->caller;
	if (effect == CONTINUES_CRASH && cutter->stack.has_callers) {
		cutter->stack.gap = GAP_HEADING;
		open->next_guilt = POSSIBLE;
	}
	if (effect != CONTINUES_CRASH) {
		open->title = dialect;
		learn_task(&open->next_stack, match);
	}
	if (effect != CONTINUES_CRASH || !open->outline.crash.title) {
		free(open->outline.crash.title);
		open->outline.crash.title = must_copy_part(
			match->text.start,
			min_u64(has_text ? match->text.length : strlen(match->text.start), MAX_TITLE_LENGTH));
	}
	take_notice(cutter, dialect);
	open->title_line = cutter->line;
	open->has_ended = false;
	open->has_panicked |= dialect->flags & IS_PANIC;
	open->has_died |= dialect->flags & DIES;
}

static void take_heading(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;
	struct stack *next = &open->next_stack;
	/* `Task dump for CPU 1:` and a bystander's heading are followed by the task's own. */
	bool goes_on = cutter->stack.gap == GAP_HEADING && !next->has_id && has_field(match, FIELD_ID);

	if (!is_open_to(cutter, dialect))
		start_crash(cutter, dialect);
	/* An earlier heading had no frames, and a title's task is not that of every stack. */
	if (!goes_on && (cutter->stack.gap == GAP_HEADING ||
			 (has_field(match, FIELD_ID) && value_of(match, FIELD_ID) != next->id))) {
		free(next->name);
		*next = (struct stack){ 0 };
		open->next_guilt = POSSIBLE;
	}
	learn_task(next, match);
	open->next_guilt = dialect->meaning == CRASHED_HEADING ? DECLARED : open->next_guilt;
	open->next_guilt = is_other_thread(&open->suspects, match) ? INNOCENT : open->next_guilt;
	open->is_certain = true;
	cutter->stack.gap = GAP_HEADING;
}

/* The `CPU:` line starts a crash of its own, unless the open one is waiting for it. */
static void take_task(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;
	struct open_stack *stack = &cutter->stack;
	bool is_awaited = form_of(open)->culprit == NAMED_SUSPECT
				  ? awaits_trace(open) && is_suspected_cpu(&open->suspects, value_of(match, FIELD_CPU))
				  : open->title && !open->has_task;
	bool is_announced = is_awaited || stack->gap == GAP_HEADING || !stack->has_callers || open->has_panicked;

	if (!is_open_to(cutter, dialect) || !is_announced)
		start_crash(cutter, dialect);
	open->has_task = true;
	if (stack->frame_count && !stack->has_callers && stack->gap != GAP_HEADING) {
		learn_task(vector_last(&open->outline.crash.stacks), match);
		return;
	}
	learn_task(&open->next_stack, match);
	open->next_guilt = open->next_guilt == POSSIBLE ? SUSPECTED : open->next_guilt;
	stack->gap = GAP_HEADING;
}

static void add_notice(struct crash_cutter *cutter, const char *words, bool by_program)
{
	if (!has_fresh_notice(cutter)) {
		free(explanation_take(&cutter->notice));
		cutter->follows_cut = false;
	}
	cutter->notice_line = cutter->line;
	cutter->notice_caller = cutter->caller;
	cutter->is_notice_by_program = by_program;
	explanation_add(&cutter->notice, span_of_name(words));
}

static bool follows_cut(const struct crash_cutter *cutter)
{
	return cutter->follows_cut && has_fresh_notice(cutter);
}

/* Several architectures dump the stack, or the memory around each register, before the trace. */
static bool ends_in_hex_words(const char *line)
{
	const char *last = strrchr(line, ' ');

	return last && last - line > HEX_WORD_DIGITS && hex_length(last + 1) >= HEX_WORD_DIGITS &&
	       hex_length(last - HEX_WORD_DIGITS) == HEX_WORD_DIGITS;
}

/* decode_stacktrace.sh adds dozens of lines such as `2a:* 48 01 50 10  add ...` after each dump of code. */
static bool is_disassembly(const char *line)
{
	line += strspn(line, "> ");

	size_t length = hex_length(line);

	return length && length <= 2 && line[length] == ':' &&
	       hex_length(line + length + 1 + strspn(line + length + 1, "* ")) >= 2;
}

void cutter_take_text(struct crash_cutter *cutter, const char *line, bool has_location)
{
	struct open_crash *open = &cutter->crash;

	if (follows_cut(cutter))
		explanation_add(&cutter->notice, span_of_name(skip_prefix(line)));
	if (!is_within_reach(cutter))
		return;
	if (open->wants_text && *skip_prefix(line)) {
		if (!has_location || !(open->title->flags & TRAPS))
			explanation_add(&open->message, span_of_name(skip_prefix(line)));
		open->wants_text = false;
	}
	if (!open->is_by_program && (is_disassembly(line) || (!cutter->stack.has_callers && ends_in_hex_words(line))))
		cutter->stack.last_line = open->last_line = cutter->line;
}

void cutter_take_gap(struct crash_cutter *cutter, enum gap gap)
{
	if (!is_of_other_caller(&cutter->crash, cutter->caller))
		cutter->stack.gap = (enum gap)max_u64(cutter->stack.gap, gap);
}

static void take_explanation(struct open_crash *open, const struct dialect *dialect, const struct match *match)
{
	if (dialect->flags & EXPLAINS)
		explanation_add(&open->message, has_field(match, FIELD_MESSAGE) ? span_of(match, FIELD_MESSAGE)
										: span_of_name(match->text.start));
	/* A WARN's text comes before its title or after it. */
	if (dialect->meaning != DETAIL || dialect->flags & TEXT_FOLLOWS)
		open->wants_text =
			dialect->flags & TEXT_FOLLOWS && !(dialect->flags & TRAPS && open->message.line_count);
}

/* A WARN's or a panic's text may be any, even that of a title. */
static bool is_warning_text(const struct crash_cutter *cutter, const struct dialect *dialect)
{
	if (dialect->meaning == NOTICE)
		return follows_cut(cutter) || cutter->crash.wants_text;
	return dialect->meaning == TITLE && !(dialect->flags & TRAPS) &&
	       (follows_cut(cutter) || (cutter->crash.wants_text && follows_title(cutter) && is_near(cutter, 1)));
}

/* Kernels and programs use each other's words. Within one's report, a doubtful title of the other's is none. */
static bool is_foreign_title(const struct crash_cutter *cutter, const struct dialect *dialect)
{
	const struct open_crash *open = &cutter->crash;

	return dialect->meaning == TITLE && open->title && open->title->meaning != TITLE && !open->has_ended &&
	       open->is_by_program != is_by_program(dialect) && awaits_trace(open) && is_near(cutter, 1) &&
	       !open->has_panicked;
}

void cutter_take_statement(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_crash *open = &cutter->crash;

	if (is_warning_text(cutter, dialect) || is_foreign_title(cutter, dialect)) {
		cutter_take_text(cutter, match->whole.start, false);
		return;
	}
	if (dialect->meaning == NOTICE || dialect->meaning == CUT_HERE) {
		add_notice(cutter, dialect->meaning == NOTICE ? match->whole.start : "", is_by_program(dialect));
		cutter->follows_cut = dialect->meaning == CUT_HERE;
	}
	if (awaits_guest(cutter) && has_field(match, FIELD_CPU) &&
	    (is_heading(dialect) || (dialect->meaning == TASK && open->has_panicked)))
		open->guest = cutter->caller;
	if (is_title(dialect)) {
		take_title(cutter, dialect, match);
	} else if (is_heading(dialect)) {
		open->has_ended &= dialect->meaning != LATE_HEADING;
		take_heading(cutter, dialect, match);
	} else if (dialect->meaning == TASK) {
		take_task(cutter, dialect, match);
	} else if (!is_within_reach(cutter)) {
		return;
	}
	take_explanation(open, dialect, match);
	if (form_of(open)->culprit == NAMED_SUSPECT && (is_title(dialect) || dialect->meaning == DETAIL))
		suspects_add(&open->suspects, match);
	if (dialect->flags & NAMES_THREAD)
		suspects_name_thread(&open->suspects, match);
	if (dialect->flags & BYSTANDER)
		open->next_guilt = INNOCENT;
	if ((dialect->meaning == USER_ENTRY || dialect->meaning == STACK_END) && cutter->stack.frame_count &&
	    cutter->stack.gap < GAP_CLOSED)
		vector_last(&open->outline.crash.stacks)->is_complete = true;
	if (dialect->meaning >= TRACE_END && dialect->meaning <= CRASH_END)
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
	    cutter->crash.is_by_program != is_by_program(dialect) || is_of_other_caller(&cutter->crash, cutter->caller))
		return true;
	if (match && has_field(match, FIELD_NUMBER))
		return (stack->is_numbered && value_of(match, FIELD_NUMBER) <= stack->last_number) ||
		       distance > MAX_LONG_GAP_LINES;
	if (distance > MAX_GAP_LINES)
		return true;
	/* Registers and `Call Trace:` come between a stop and its callers, and `</IRQ>` may come before it. */
	if (dialect->meaning == FRAME ? !stack->has_callers : stack->ends_in_interrupt)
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
		suspects_weigh(&open->suspects, form_of(open)->culprit, &open->next_stack, open->next_guilt,
			       open->outline.crash.stacks.count);
	} else {
		free(open->next_stack.name);
		open->frame_count = max_u64(open->frame_count, MAX_FRAMES);
	}
	open->next_stack = (struct stack){ 0 };
	open->next_guilt = POSSIBLE;
	open->wants_text = false;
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

/* Whether the location is a second printing of a frame. */
static bool repeats_frame(const struct crash_cutter *cutter, const struct dialect *dialect,
			  const struct location *location)
{
	const struct open_stack *stack = &cutter->stack;

	if (!stack->frame_count || stack->gap == GAP_HEADING || !is_near(cutter, MAX_GAP_LINES))
		return false;
	if (dialect->meaning == STOP && has_text(cutter->crash.first_stop, location))
		return cutter->crash.title || !stack->has_callers || stack->gap == GAP_CLOSED;
	/* x86 ends each oops with the registers of the boot's first one. */
	if (dialect->meaning == STOP && cutter->crash.has_ended && (cutter->crash.has_died || is_near(cutter, 1)) &&
	    !is_by_program(dialect))
		return true;
	if (stack->last_was_stop)
		return has_text(stack->last_text, location);
	/* ppc64 goes on to print the registers of user space. */
	return dialect->meaning == STOP && location->kind == KERNEL_ADDRESS &&
	       vector_last(&cutter->crash.outline.crash.stacks)->is_complete;
}

static void note_lost_frames(struct crash_cutter *cutter, uint64_t number)
{
	struct stack *stack = vector_last(&cutter->crash.outline.crash.stacks);

	if (cutter->stack.is_numbered && !cutter->stack.has_passed_frame && number > cutter->stack.last_number + 1 &&
	    !stack->note)
		stack->note = must_format("the log lacks the frames between its #%" PRIu64 " and #%" PRIu64,
					  cutter->stack.last_number, number);
}

static void count_frame(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	struct open_stack *stack = &cutter->stack;

	stack->is_single_spaced = stack->frame_count && stack->gap == GAP_NONE;
	stack->gap = GAP_NONE;
	stack->last_line = cutter->crash.last_line = cutter->line;
	stack->last_was_stop = dialect->meaning == STOP;
	if (match && has_field(match, FIELD_NUMBER)) {
		note_lost_frames(cutter, value_of(match, FIELD_NUMBER));
		stack->has_passed_frame = false;
		stack->is_numbered = true;
		stack->last_number = value_of(match, FIELD_NUMBER);
	}
}

bool cutter_take_outer_call(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match)
{
	if (!cutter->stack.is_numbered || cutter->stack.gap >= GAP_CLOSED ||
	    value_of(match, FIELD_NUMBER) != cutter->stack.last_number + 1)
		return false;
	count_frame(cutter, dialect, match);
	return true;
}

static bool is_certain(const struct open_stack *stack, const struct dialect *dialect, const struct location *location)
{
	const char *file = or_empty(location->module);

	if (!(dialect->flags & IS_DOUBTFUL) || *file == '/' || *file == '.')
		return true;
	return stack->frame_count + 1 >= MIN_DOUBTFUL_FRAMES && starts_with(stack->last_text, file);
}

void cutter_pass_frame(struct crash_cutter *cutter)
{
	cutter->stack.has_passed_frame = true;
	if (cutter->stack.gap <= GAP_BLANK)
		cutter->stack.last_line = cutter->line;
	if (is_within_reach(cutter))
		cutter->crash.last_line = cutter->line;
}

/* Lockdep's lists of locks are long, and so are the histories between a notice, a stop and what follows each. */
static void pass_mention(struct crash_cutter *cutter)
{
	struct open_crash *open = &cutter->crash;

	if (has_fresh_notice(cutter) && !cutter->follows_cut)
		cutter->notice_line = cutter->line;
	if (!open->title || open->title->meaning == TITLE || !is_within_reach(cutter))
		return;
	open->last_line = cutter->line;
	if (!cutter->stack.has_callers)
		cutter->stack.last_line = cutter->line;
}

bool cutter_take_location(struct crash_cutter *cutter, const struct dialect *dialect, const struct match *match,
			  struct location *location)
{
	struct open_crash *open = &cutter->crash;
	struct open_stack *stack = &cutter->stack;

	location->crash = cutter->number;
	if (dialect->meaning == MENTION) {
		pass_mention(cutter);
		return false;
	}
	if (repeats_frame(cutter, dialect, location)) {
		if (dialect->meaning == FRAME)
			count_frame(cutter, dialect, match);
		return false;
	}
	if (!stack->frame_count || ends_stack(cutter, dialect, match))
		start_stack(cutter, dialect);
	open->is_certain |= is_certain(stack, dialect, location);
	if (dialect->meaning == STOP || dialect->flags & IS_DOUBTFUL)
		keep_text(stack->last_text, location);
	if (dialect->meaning == STOP && !open->frame_count) {
		keep_text(open->first_stop, location);
		open->starts_with_stop = true;
		open->outline.crash.code.address = location->address;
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
