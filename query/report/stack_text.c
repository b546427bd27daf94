#include "query/report/stack_text.h"

#include <inttypes.h>
#include <sys/ioctl.h>

#include "query/output/colour.h"
#include "query/output/demangle.h"
#include "query/output/source.h"
#include "query/report/fold.h"
#include "query/report/hangs.h"
#include "query/report/short_name.h"
#include "query/report/tail_calls.h"
#include "query/report/variables.h"

#define MAX_NAME_COLUMN 40
#define USUAL_COLUMNS 80
#define MAX_LISTED_NOTES 16
#define MAX_NAMED_TWINS 8
#define MEASURED_FRAMES 200
#define DETAIL_MARGIN "          "

struct frame_note {
	const char *words;
	size_t first, count; /* of the frames that it is about */
};

struct stack_printer {
	struct output *output;
	const struct report *report;
	const struct stack *stack;
	bool hides_unreliable;
	int address_width; /* 0 in a log, whose own lines have the addresses */
	size_t name_width;
	size_t shown_count;
	size_t columns;                            /* of the terminal; 0 if the output is none */
	struct frame_note notes[MAX_LISTED_NOTES]; /* each is said once, after the last frame */
	size_t note_count;
	struct variable_printer variables;
	bool is_intact;
};

static size_t terminal_columns(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col ?: USUAL_COLUMNS : 0;
}

static bool is_shown(const struct stack_printer *printer, const struct location *location)
{
	return !printer->hides_unreliable || !location->is_unreliable;
}

static void measure(struct stack_printer *printer)
{
	const location_list *locations = &printer->stack->locations;
	bool is_dump = printer->report->crash->kind != CRASH_IN_LOG;
	struct frames frames;

	/* A log's guesses are mostly stale, but a dump's are how its stack goes on. */
	vector_each (location, locations)
		printer->hides_unreliable |= !is_dump && !location->is_unreliable;
	for (size_t i = 0; i < min_u64(locations->count, MEASURED_FRAMES); i++) {
		const struct location *location = &locations->items[i];
		const struct answer *answer = is_shown(printer, location) ? only_answer(location) : NULL;

		if (is_dump)
			printer->address_width = (int)max_u64((uint64_t)printer->address_width, strlen(location->text));
		for (size_t depth = answer && read_frames(answer, &frames) ? frames.count : 0; depth--;) {
			const char *name = shown_name(frames.list[depth].function ?: "??", printer->output->demangle);

			printer->name_width = max_u64(printer->name_width, strnlen(name, MAX_NAME_COLUMN));
		}
		if (!answer)
			vector_each (call, &location->logged)
				printer->name_width = max_u64(printer->name_width,
							      strnlen(or_empty(call->function), MAX_NAME_COLUMN));
	}
}

/* Only a frame's first line has its number; those of outer functions and of tail calls have none. */
static void open_line(struct stack_printer *printer, const struct location *location, size_t depth)
{
	struct output *output = printer->output;
	bool is_first = !depth;
	char number[32] = "";

	if (is_first)
		snprintf(number, sizeof(number), "#%zu", printer->shown_count);
	put_coloured(output, RED,
		     location == printer->report->culprit && depth == printer->report->culprit_depth ? "> " : "  ");
	put_format(&output->buffer, "%-4s ", number);
	if (printer->address_width) {
		set_colour(output, DIM);
		put_format(&output->buffer, "%-*s  ", printer->address_width, is_first ? location->text : "");
		set_colour(output, PLAIN);
	}
}

static void close_frame(struct stack_printer *printer, const struct location *location, const char *object)
{
	struct output *output = printer->output;

	if (object) {
		set_colour(output, DIM);
		put(&output->buffer, "  [");
		put_printable(&output->buffer, object);
		put_char(&output->buffer, ']');
		set_colour(output, PLAIN);
	}
	if (location->is_unreliable)
		put_coloured(output, YELLOW, "  (unreliable)");
	put_char(&output->buffer, '\n');
}

static const char *object_label(const struct answer *answer)
{
	return answer->target->entry.kind == KIND_KERNEL ? NULL : answer->target->entry.name;
}

/* The frame that the signature starts with gets its surroundings, and each other frame its one line. */
static void put_source(struct stack_printer *printer, const struct symq_frame *frame, bool is_marked)
{
	struct output *output = printer->output;

	if (!output->source_tree || !frame->file || !frame->line)
		return;
	if (is_marked) {
		put_text_excerpt(output, frame, "    ");
		return;
	}

	CLEANUP(excerpt_deinit) struct excerpt excerpt;

	read_excerpt(output->source_tree, frame, &excerpt);
	if (!excerpt.lines.count)
		return;

	char *line = excerpt.lines.items[frame->line - excerpt.first_line];

	for (char *tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	set_colour(output, DIM);
	put(&output->buffer, DETAIL_MARGIN "| ");
	put_printable(&output->buffer, skip_blanks(line));
	set_colour(output, PLAIN);
	put_char(&output->buffer, '\n');
}

/* Fills `name` with the form to show, on a line whose other parts after the address take `taken` columns. */
static const char *fitted_name(const struct stack_printer *printer, const char *raw, size_t taken, text *name)
{
	const char *whole = shown_name(raw ?: "??", printer->output->demangle);
	size_t used = taken + strlen("> #00  ") + (size_t)printer->address_width + 2;

	if (!printer->columns || !strpbrk(whole, "<("))
		return whole;
	put_short_name(name, whole, max_u64(MAX_NAME_COLUMN, printer->columns - min_u64(printer->columns, used)));
	return text_string(name);
}

/* A little further in than the names of the functions. */
static size_t value_margin(const struct stack_printer *printer)
{
	return strlen("> #00    ") + (printer->address_width ? (size_t)printer->address_width + 2 : 0);
}

/* The functions are those from `first_depth` on, of the location. `remark` may be NULL. */
static void put_chain(struct stack_printer *printer, const struct location *location, const struct answer *answer,
		      const struct frames *frames, size_t first_depth, const char *remark)
{
	const struct report *report = printer->report;
	size_t marked = report->culprit_depth - first_depth;
	bool is_marked = location == report->culprit && marked < frames->count;

	for (size_t i = 0; i < frames->count; i++) {
		struct symq_frame frame = frames->list[i];
		auto_text text name = { 0 };
		size_t taken =
			strlen(short_path(answer->target->index, or_empty(frame.file))) + strlen("  :00000  []") +
			strlen(frame.inlined ? "(inlined)" : or_empty(object_label(answer))) + strlen(or_empty(remark));

		frame.function = fitted_name(printer, frame.function, taken, &name);
		open_line(printer, location, first_depth + i);
		put_text_frame(printer->output, answer->target->index, &frame, printer->name_width);
		if (remark)
			put_coloured(printer->output, DIM, remark);
		if (i + 1 < frames->count)
			put_char(&printer->output->buffer, '\n');
		else
			close_frame(printer, location, object_label(answer));
		if (!first_depth)
			put_text_variables(&printer->variables, i, frames->count, value_margin(printer));
	}
	put_source(printer, &frames->list[is_marked ? marked : 0], is_marked);
}

/* The link address is what a disassembler, or a later lookup, takes. */
static void put_without_line(struct stack_printer *printer, const struct location *location,
			     const struct answer *answer)
{
	struct output *output = printer->output;
	const struct symq_location *place = &answer->location;
	auto_text text name = { 0 };
	struct gap_details gap;

	open_line(printer, location, 0);
	if (is_found(answer)) {
		put_printable(&output->buffer,
			      fitted_name(printer, place->symbol,
					  strlen("+0x0000  (no line)  []") + strlen(answer->target->entry.name),
					  &name));
		put_format(&output->buffer, "+0x%" PRIx64, place->offset + answer->is_return);
		put_coloured(output, DIM, "  (no line)");
	} else if (place->flags & SYMQ_NO_ADDRESS) {
		put(&output->buffer, "?? at ");
		put_printable(&output->buffer, place->section);
		put_format(&output->buffer, "+0x%" PRIx64, place->section_offset + answer->is_return);
	} else {
		put_format(&output->buffer, "?? at 0x%" PRIx64, shown_address(answer));
	}
	if (!is_found(answer) && read_gap(answer, &gap) && gap.owner) {
		put(&output->buffer, ", out-of-line code of ");
		put_printable(&output->buffer, shown_name(gap.owner, output->demangle));
	}
	close_frame(printer, location, object_label(answer));
}

static void put_notes(struct stack_printer *printer)
{
	text *buffer = &printer->output->buffer;

	for (const struct frame_note *note = printer->notes; note < printer->notes + printer->note_count; note++) {
		put_format(buffer, "  (#%zu", note->first);
		if (note->count > 1)
			put_format(buffer, " and %zu more", note->count - 1);
		put(buffer, ": ");
		put_printable(buffer, note->words);
		put(buffer, ")\n");
	}
	printer->note_count = 0;
}

static void keep_note(struct stack_printer *printer, const char *words)
{
	for (size_t i = 0; i < printer->note_count; i++)
		if (equal(printer->notes[i].words, words)) {
			printer->notes[i].count++;
			return;
		}
	if (printer->note_count == MAX_LISTED_NOTES)
		put_notes(printer);
	printer->notes[printer->note_count++] = (struct frame_note){ words, printer->shown_count, 1 };
}

/* The log's own functions and lines. */
static void put_logged_chain(struct stack_printer *printer, const struct location *location)
{
	struct output *output = printer->output;

	vector_each (call, &location->logged) {
		auto_text text name = { 0 };
		const char *shown = fitted_name(printer, call->function ?: "??",
						strlen(or_empty(call->file)) + strlen("  :00000  (inlined)"), &name);

		open_line(printer, location, (size_t)(call - location->logged.items));
		put_printable(&output->buffer, shown);
		put_repeated(&output->buffer, ' ',
			     2 + printer->name_width - min_u64(printer->name_width, strlen(shown)));
		set_colour(output, GREEN);
		put_printable(&output->buffer, call->file ?: "??");
		if (call->line)
			put_format(&output->buffer, ":%" PRIu64, call->line);
		set_colour(output, PLAIN);
		put_coloured(output, DIM, call == vector_last(&location->logged) ? "  (as logged)" : "  (inlined)\n");
	}
}

/* Most programs print a frame's function apart from its place. */
static void put_logged_name(struct stack_printer *printer, const struct location *location)
{
	auto_text text name = { 0 };

	put_printable(&printer->output->buffer,
		      fitted_name(printer, location->name, strlen(location->text) + strlen("  "), &name));
	put(&printer->output->buffer, "  ");
}

/* A frame without one good answer is shown as the crash has it, and then what is known of it. */
static void put_unresolved(struct stack_printer *printer, const struct location *location)
{
	const struct resolution *resolution = location->resolution;
	const struct answers *answers = &resolution->answers;
	struct output *output = printer->output;
	bool needs_no_note = answers->list.count || resolution->is_explained || location->has_source;
	const char *note = resolution->error ?: (needs_no_note ? NULL : answers->note);

	if (location->logged.count) {
		put_logged_chain(printer, location);
	} else {
		open_line(printer, location, 0);
		if (location->name && !printer->address_width && !strstr(location->text, location->name))
			put_logged_name(printer, location);
		put_printable(&output->buffer, printer->address_width ? "??" : location->text);
	}
	if (answers->list.count > 1 && !answers->list.items->mismatch)
		put_format(&output->buffer, "  (ambiguous: %zu candidates)", answers->list.count);
	close_frame(printer, location,
		    printer->address_width || (location->logged.count && location->module)
			    ? object_name(printer->report, location)
			    : NULL);
	if (note) {
		keep_note(printer, note);
	} else if (!resolution->is_explained) {
		printer->is_intact &= put_text_answers(
			output, answers,
			(struct text_style){ .margin = DETAIL_MARGIN, .with_place = true, .with_frames = true });
	}
}

static void put_tail_calls(struct stack_printer *printer, const struct location *location, size_t depth)
{
	struct tail_calls tail_calls;
	struct frames frames;

	printer->is_intact &= restore_tail_calls(printer->report, printer->stack, location, &tail_calls);
	for (size_t i = 0; i < tail_calls.count && read_frames(&tail_calls.answers[i], &frames) && frames.count; i++) {
		put_chain(printer, location, &tail_calls.answers[i], &frames, depth, "  (tail call)");
		depth += frames.count;
	}
	if (tail_calls.has_gap)
		put_coloured(printer->output, DIM, "       -- tail calls led here by one of several paths --\n");
}

static void put_location(struct stack_printer *printer, const struct location *location)
{
	const struct answer *answer = only_answer(location);
	struct frames frames;

	frames.count = 0;
	if (!is_shown(printer, location))
		return;
	if (location->left_out)
		put_format(&printer->output->buffer, "       -- %u frame%s of the virtual machine's own left out --\n",
			   location->left_out, location->left_out > 1 ? "s" : "");
	if (printer->shown_count && was_stopped(location))
		put_coloured(printer->output, DIM,
			     "       -- a signal, interrupt or exception stopped the next frame --\n");
	turn_to_location(&printer->variables, printer->stack, location);
	if (!answer || !read_frames(answer, &frames) || (!frames.count && location->logged.count))
		put_unresolved(printer, location);
	else if (frames.count)
		put_chain(printer, location, answer, &frames, 0, NULL);
	else
		put_without_line(printer, location, answer);
	put_text_registers(&printer->variables, printer->stack, location, value_margin(printer));
	put_tail_calls(printer, location, max_u64(frames.count, 1));
	if (location->resolution->is_beyond_checked_code && location->resolution->answers.note)
		keep_note(printer, location->resolution->answers.note);
	printer->shown_count++;
	flush_if_full(printer->output);
}

static void put_locations(struct stack_printer *printer)
{
	const location_list *locations = &printer->stack->locations;
	text *buffer = &printer->output->buffer;
	size_t hidden_count = 0;

	for (size_t next = 0; next < locations->count;) {
		struct repetition repetition = find_repetition(locations, next);
		size_t first = printer->shown_count;

		for (size_t i = 0; i < repetition.period; i++)
			put_location(printer, &locations->items[next + i]);
		next += repetition.period * (repetition.more_times + 1);
		if (!repetition.more_times || printer->shown_count == first)
			continue;
		put_format(buffer, "       ... #%zu", first);
		if (printer->shown_count > first + 1)
			put_format(buffer, " to #%zu", printer->shown_count - 1);
		put_format(buffer, " again, %zu more time%s\n", repetition.more_times,
			   repetition.more_times > 1 ? "s" : "");
		printer->shown_count += (printer->shown_count - first) * repetition.more_times;
	}
	vector_each (location, locations)
		hidden_count += !is_shown(printer, location);
	if (hidden_count)
		put_format(buffer, "  (%zu unreliable frame%s left out; --decode shows all)\n", hidden_count,
			   hidden_count > 1 ? "s are" : " is");
	put_notes(printer);
}

static void put_owner(text *buffer, const struct stack *stack)
{
	if (stack->has_id)
		put_format(buffer, " %" PRIu64, stack->id);
	if (stack->name) {
		put(buffer, " (");
		put_printable(buffer, stack->name);
		put_char(buffer, ')');
	}
	if (stack->has_cpu)
		put_format(buffer, " on CPU %" PRIu64, stack->cpu);
}

static void put_heading(struct output *output, const struct report *report, const struct twin *twins, size_t number)
{
	const struct stack *stacks = report->crash->stacks.items;
	const char *noun = report->is_kernel ? "Task" : "Thread";
	text *buffer = &output->buffer;
	size_t count = 1;

	for (size_t next = twins[number].next; next; next = twins[next].next)
		count++;
	put_char(buffer, '\n');
	set_colour(output, BOLD);
	if (count > 1)
		put_format(buffer, "%zu %s with one stack:", count, report->is_kernel ? "tasks" : "threads");
	else
		put(buffer, stacks[number].has_id ? noun : "Stack");
	for (size_t i = 0; i < min_u64(count, MAX_NAMED_TWINS); i++, number = twins[number].next) {
		put(buffer, i ? "," : "");
		put_owner(buffer, &stacks[number]);
		put(buffer, stacks[number].is_crashed ? ", crashed" : "");
	}
	if (count > MAX_NAMED_TWINS)
		put_format(buffer, " and %zu more", count - MAX_NAMED_TWINS);
	set_colour(output, PLAIN);
	put_char(buffer, '\n');
}

bool put_text_stacks(struct output *output, const struct report *report)
{
	/* Stacks with the same frames differ in their values. */
	auto_free struct twin *twins = output->is_full ? must_allocate(report->crash->stacks.count + 1, sizeof(*twins))
						       : find_twins(report->crash);
	size_t columns = terminal_columns();
	bool is_intact = true;

	for (size_t number = 0; number < report->crash->stacks.count; number++) {
		const struct stack *stack = &report->crash->stacks.items[number];
		struct stack_printer printer = { .output = output,
						 .report = report,
						 .stack = stack,
						 .columns = columns,
						 .variables = { output, &report->scene, .is_intact = true },
						 .is_intact = true };

		if (twins[number].is_repeat)
			continue;
		put_heading(output, report, twins, number);
		put_text_waits(output, report->crash, twins, number);
		measure(&printer);
		put_locations(&printer);
		if (stack->note || !stack->is_complete) {
			put_coloured(output, stack->is_complete ? DIM : YELLOW,
				     stack->is_complete ? "  (" : "  (incomplete: ");
			put_printable(&output->buffer, stack->note ?: "the stack ends before its outermost frame");
			put(&output->buffer, ")\n");
		}
		is_intact &= printer.is_intact && printer.variables.is_intact;
		variable_printer_deinit(&printer.variables);
	}
	return is_intact;
}
