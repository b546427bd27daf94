#include "query/parse/parser.h"

#include "common/arch.h"
#include "query/parse/line_locations.h"
#include "query/parse/logged_calls.h"
#include "query/parse/plain_line.h"

void log_line_deinit(struct log_line *line)
{
	location_list_free(&line->locations);
	crash_outline_destroy(line->finished);
	line->finished = NULL;
}

void parser_deinit(struct log_parser *parser)
{
	cutter_deinit(&parser->cutter);
	logged_calls_free(&parser->inlined);
	file_claims_deinit(&parser->claims);
	text_free(&parser->plain[0]);
	text_free(&parser->plain[1]);
	text_free(&parser->joined);
}

void parser_feed(struct log_parser *parser, const struct whole_line *whole)
{
	struct line input = whole->text;
	bool has_time = order_take_time(&parser->order, input);
	enum journal_line kind = read_journal_line(&parser->journal, &input, whole->length);
	uint64_t step = !input.continued + parser->break_count;

	parser->cutter.log_line += step;
	parser->break_count = whole->break_count;
	parser->length_left = whole->length;
	parser->starts_entry = kind == MESSAGE_START || (has_time && kind == NO_FIELD);
	parser->is_skipped = kind < MESSAGE_START;
	if (kind == MESSAGE_LEFT_OUT && !parser->left_out_line)
		parser->left_out_line = parser->cutter.log_line;
	if (parser->is_skipped) {
		parser->pieces_left = 1;
		return;
	}

	/* The previous line stays in the other buffer. */
	text *plain = &parser->plain[parser->turn ^= 1];

	parser->cutter.line += step;
	parser->pieces_left = make_plain(plain, input.overlong ? (struct line){ "", 0 } : input);
	parser->next_piece = plain->items;
	parser->is_joined = parser->pieces_left > 1;
}

/* Syslog, and kernels with CONFIG_PRINTK_CALLER, say who printed each line, so interleaved reports can be parted. */
static void follow_caller(struct log_parser *parser, uint64_t caller)
{
	struct crash_cutter *cutter = &parser->cutter;

	if (!caller || !cutter->caller || caller == cutter->caller) {
		cutter_take_caller(cutter, caller);
		return;
	}

	struct trace_state trace = caller == parser->waiting_caller ? parser->waiting_trace : (struct trace_state){ 0 };

	if (cutter->caller == cutter->crash.caller || cutter->caller == cutter->crash.guest) {
		parser->waiting_trace = parser->trace;
		parser->waiting_caller = cutter->caller;
	}
	parser->trace = trace;
	cutter_take_caller(cutter, caller);
}

/* Steps over what is surely the prefix of a kernel's line, so that it is not searched. False without a timestamp. */
static bool read_stamp(struct log_parser *parser, struct current_line *line, uint64_t *seconds)
{
	const char *start = line->text;
	uint64_t caller = *start == '[' ? 0 : read_syslog_tag(&start);
	const char *bracket = *start == '[' ? start : or_empty(strchr(start, '['));
	const char *next = bracket;
	bool has_timestamp = scan_timestamp(&next, seconds);

	if (has_timestamp && *next == '[')
		caller = read_caller(next + 1) ?: caller;
	/* Any other line is the rest of an entry. */
	if (caller || has_timestamp || parser->journal.form)
		follow_caller(parser, caller ?: parser->journal.caller);
	line->summary.is_stamped = has_timestamp || start != line->text;
	line->text = bracket == start ? skip_blanks(next) : start;
	return has_timestamp;
}

/*
 * Lines of two processors may be a little out of order. A clock that goes further back is another boot's, unless it is
 * that of a processor which is stuck, and is asked for its trace.
 */
static void follow_clock(struct log_parser *parser, const struct current_line *line, uint64_t seconds,
			 struct boot_claims *claims)
{
	claims->starts_boot = seconds + 1 < parser->seconds &&
			      !(seconds && cutter_awaits_other_cpu(&parser->cutter, line->statement));
	parser->seconds = seconds;
}

/* Before Linux 4.12, x86's WARN was a call. */
static bool warns_by_call(const char *release)
{
	uint64_t major;
	uint64_t minor;

	return scan_decimal(&release, &major) && scan_literal(&release, ".") && scan_decimal(&release, &minor) &&
	       (major < 4 || (major == 4 && minor < 12)) && (strstr(release, "86") || strstr(release, "amd64"));
}

static bool read_identity(struct log_parser *parser, struct current_line *line, const struct match *match,
			  struct identity *identity)
{
	enum meaning meaning = line->statement ? line->statement->meaning : NOTHING;

	if (meaning == BANNER)
		return read_banner(line->text, identity);
	if (meaning == RELEASE)
		snprintf(parser->release, sizeof(parser->release), "%.*s", (int)span_of(match, FIELD_VERSION).length,
			 span_of(match, FIELD_VERSION).start);
	if (meaning == RELEASE || meaning == VERSION) {
		*identity = (struct identity){ 0 };
		memcpy(identity->release, parser->release, sizeof(parser->release));
		if (meaning == VERSION)
			read_build(strchr(match->whole.start, ' '), identity);
		return is_digit(*identity->release);
	}
	if (!has_character(&line->candidates, '#') ||
	    !(read_report_header(line->text, identity) ||
	      read_report_header(or_empty(mend_wrapped_header(parser, line)), identity))) {
		line->summary.is_open_header = meaning == TASK;
		return false;
	}
	if (warns_by_call(identity->release))
		take_warning_as_call(parser, NULL);
	return true;
}

static bool is_fault_in_user_space(const struct location *location)
{
	return location->kind == USER_FROM_MAPPING;
}

static bool read_code(struct log_parser *parser, const char *units)
{
	struct crash *crash = &parser->cutter.crash.outline.crash;
	const struct architecture *architecture = architecture_named(crash->arch);
	struct faulting_code *code = &parser->code.code;

	if (!read_code_line(units, architecture && architecture->is_big_endian, parser->trace.pc_role == ROLE_RETURN,
			    &parser->code))
		return false;
	if (!parser->code.has_fault)
		return true;

	struct location *fault = parser->cutter.crash.is_by_program ? find_held(parser, is_fault_in_user_space) : NULL;

	code->address = code->address ?: fault ? fault->address : crash->code.address;
	crash->code = *code;
	if (fault && fault->crash == parser->cutter.number) {
		fault->code = must_resize(fault->code, 1, sizeof(*code));
		*fault->code = *code;
	}
	return true;
}

static bool is_bare_frame(const struct location *location)
{
	return location->kind == USER_ADDRESS;
}

/* eu-stack's line under a frame. A file that has no name there goes by its build ID. */
static void place_previous_frame(struct log_parser *parser, const struct match *match)
{
	struct location *frame = parser->previous.has_location ? find_held(parser, is_bare_frame) : NULL;

	if (!frame || frame->build_id || frame->address < value_of(match, FIELD_BASE))
		return;
	frame->kind = USER_FROM_BASE;
	frame->offset = frame->address - value_of(match, FIELD_BASE);
	frame->build_id = copy_span(span_of(match, FIELD_BUILD_ID));
	frame->module = frame->module ?: must_copy(frame->build_id);
}

static void take_statement(struct log_parser *parser, const struct current_line *line, const struct match *match,
			   struct boot_claims *claims)
{
	const struct dialect *dialect = line->statement;
	enum meaning meaning = dialect->meaning;

	if (meaning == CODE && !parser->previous.is_later_stop && cutter_wants_code(&parser->cutter)) {
		parser->code = (struct code_dump){ 0 };
		parser->is_in_code = read_code(parser, match->whole.start + match->whole.length);
	}
	cutter_take_statement(&parser->cutter, dialect, match);
	if (meaning == MODULE)
		claim_file(&parser->claims, match);
	else if (meaning == MAPPING)
		claim_mapping(&parser->claims, dialect, match, parser->cutter.number);
	else if (meaning == FRAME_BUILD)
		place_previous_frame(parser, match);
	else if (meaning == KERNEL_OFFSET)
		claims->has_slide = read_kernel_offset(line->text, &claims->slide);
	else if (meaning == CRASH_END)
		parser->trace = (struct trace_state){ 0 };
	else if (is_title(dialect) && dialect->flags & BY_PROGRAM)
		forget_files(&parser->claims);
	if (meaning >= TITLE && meaning <= USER_ENTRY)
		parser->trace.next_is_exact = parser->trace.has_lost_frame = false;
	parser->trace.has_trapped |= dialect->flags & TRAPS;
}

static bool is_stop_without_address(const struct location *location)
{
	return location->kind == KERNEL_SYMBOL && location->role == ROLE_PC && !location->has_size &&
	       !location->has_address;
}

static void take_registers(struct log_parser *parser, const struct current_line *line)
{
	struct register_line registers;

	read_registers(line->text, &parser->next_register, &registers);
	if (!registers.count)
		return;
	cutter_take_registers(&parser->cutter, &registers);

	/* crash gives an exception's address on the line after its name. */
	struct location *stop = parser->previous.has_location && equal(registers.items->name, "RIP")
					? find_held(parser, is_stop_without_address)
					: NULL;

	if (stop) {
		stop->address = registers.items->value;
		stop->has_address = true;
	}
	for (const struct logged_register *each = registers.items; each < registers.items + registers.count; each++)
		if (each->may_point)
			vector_push(line->locations, (struct location){ .kind = KERNEL_REGISTER,
									.name = must_copy(each->name),
									.address = each->value,
									.crash = parser->cutter.number });
}

/* A line is known to be unread once the next has failed to complete it. */
static void count_unread(struct log_parser *parser)
{
	if (!is_unread(&parser->previous))
		return;
	parser->first_unread_line = parser->first_unread_line ?: parser->previous.number;
	parser->unread_count++;
	parser->cutter.crash.outline.unread_count++;
}

static enum gap gap_of(const struct current_line *line)
{
	const char *end = line->candidates.end;

	if (end > line->text && end[-1] == ':')
		return GAP_LABEL;
	/* A prefix ends in a mark, and most messages do not. */
	return (end > line->text && is_name_character(end[-1])) || *skip_prefix(line->text) ? GAP_TEXT : GAP_BLANK;
}

/*
 * Some of a program's frames count only after another. Between them may be another program's lines, or in a paste
 * a blank line after each.
 */
static bool is_spacing(const struct log_parser *parser, const struct current_line *line)
{
	const struct crash_cutter *cutter = &parser->cutter;

	if (!cutter->crash.is_by_program || line->statement || line->summary.dialect || is_unread(&parser->previous))
		return false;
	return is_of_other_caller(&cutter->crash, cutter->caller) ||
	       (cutter->crash.title && !cutter->stack.is_single_spaced && parser->previous.text &&
		!*skip_prefix(line->text));
}

static void read_line(struct log_parser *parser, struct current_line *line, struct log_line *result,
		      struct boot_claims *claims)
{
	struct crash *crash = &parser->cutter.crash.outline.crash;
	struct match match;
	uint64_t seconds;
	bool has_timestamp = read_stamp(parser, line, &seconds);
	struct line_context context = cutter_context(&parser->cutter);

	context.unmet |= parser->previous.is_frame || parser->previous.opens_trace ? 0 : IN_STACK;
	find_candidates(line->text, context, &line->candidates);
	line->statement = find_dialect(&line->candidates, STATEMENT_ROWS, line->text, line->candidates.end, &match);
	if (has_timestamp)
		follow_clock(parser, line, seconds, claims);
	result->names_kernel = read_identity(parser, line, &match, &claims->identity);
	claims->starts_boot |= result->names_kernel && line->statement && line->statement->meaning == BANNER;
	if (claims->starts_boot)
		cutter_finish_crashes(&parser->cutter);
	parser->is_in_code = parser->is_in_code && !line->statement && read_code(parser, skip_prefix(line->text));
	if (line->statement) {
		take_statement(parser, line, &match, claims);
		result->starts_report = line->statement->meaning == CUT_HERE ||
					(is_title(line->statement) && !(line->statement->flags & BY_PROGRAM));
		line->summary.opens_trace = line->statement->flags & BY_PROGRAM &&
					    (is_title(line->statement) || is_heading(line->statement));
	}
	if (result->names_kernel && parser->cutter.crash.is_started && !crash->taint)
		crash->taint = read_taint(line->text);
	read_locations(parser, line);
	if (!line->statement && !line->summary.is_frame)
		cutter_take_text(&parser->cutter, line->text, line->summary.has_location);
	if (!parser->has_crash && !parser->omen_line &&
	    find_dialect(&line->candidates, OMEN_ROWS, line->text, line->candidates.end, &match))
		parser->omen_line = result->number;
	if (line->summary.has_location)
		parser->next_register = 0;
	else
		take_registers(parser, line);
	if (line->summary.is_frame && !line->summary.has_location)
		cutter_pass_frame(&parser->cutter);
	if (line->summary.is_frame)
		return;
	cutter_take_gap(&parser->cutter, gap_of(line));
	if (!is_spacing(parser, line))
		end_run_of_frames(parser);
}

/*
 * A program's fault and systemd's trace of it are one entry each, so their order does not matter. A doubtful title may
 * be any program's line.
 */
static void follow_order(struct log_parser *parser, const struct current_line *line)
{
	const struct dialect *statement = line->statement;
	const struct dialect *title = parser->cutter.crash.title;

	if (line->summary.has_location && line->summary.is_frame && !(line->summary.dialect->flags & STANDS_ALONE))
		order_take_event(&parser->order, line->summary.dialect->meaning == FRAME ? SAW_FRAME : SAW_OTHER);
	else if (!statement || statement->meaning == TITLE ||
		 (is_title(statement) && statement->form->kind == REPORT_SIGNAL))
		return;
	/* KFENCE names its task after its traces. */
	else if ((statement->meaning == TASK || is_heading(statement)) &&
		 !(title && title->form->kind == REPORT_SANITIZER))
		order_take_event(&parser->order, SAW_HEADING);
	else if (is_title(statement) || statement->meaning == CODE)
		order_take_event(&parser->order, is_title(statement) ? SAW_TITLE : SAW_OTHER);
}

bool parser_next(struct log_parser *parser, struct log_line *line, struct boot_claims *claims)
{
	if (!parser->pieces_left)
		return false;

	*line = (struct log_line){ .number = parser->cutter.log_line,
				   .length = parser->length_left,
				   .is_joined = parser->is_joined };
	claims->starts_boot = claims->has_slide = false;
	if (parser->is_skipped) {
		parser->pieces_left = 0;
		return true;
	}

	struct current_line current; /* read_line() fills the rest, which is large */

	current.text = skip_blanks(parser->next_piece);
	current.locations = &line->locations;
	current.summary = (struct previous_line){ .text = current.text, .number = line->number };
	read_line(parser, &current, line, claims);
	if (parser->starts_entry || (!parser->cutter.crash.is_by_program && is_in_doubt(&parser->order)))
		follow_order(parser, &current);
	parser->starts_entry = false;
	count_unread(parser);
	parser->trace.has_lost_frame |= is_unread(&parser->previous) && !current.summary.has_location;

	const char *end = current.candidates.end;

	/* As after `Call Trace:`, `Backtrace:` and `<TASK>`. A program's frames lead to none of the kernel's. */
	parser->trace.in_trace =
		(current.summary.has_location && !(current.summary.dialect->flags & BY_PROGRAM)) ||
		(end > current.text && (end[-1] == '>' || (end[-1] == ':' && ends_with(current.text, "race:"))));
	parser->trace.in_history =
		current.statement ? current.statement->meaning == HISTORY
				  : parser->trace.in_history && (current.summary.has_location || !*current.text);
	parser->follows_label = current.statement ? current.statement->meaning == LABEL
						  : parser->follows_label && !*skip_prefix(current.text);
	if (!is_spacing(parser, &current))
		parser->previous = current.summary;
	else
		parser->previous.text = NULL;
	parser->next_piece = end + 1;
	parser->pieces_left--;
	parser->length_left = 0;
	line->finished = parser->cutter.finished;
	parser->has_crash |= line->finished != NULL;
	parser->cutter.finished = NULL;
	return true;
}

void parser_finish(struct log_parser *parser, struct log_line *line)
{
	count_unread(parser);
	end_run_of_frames(parser);
	parser->previous = (struct previous_line){ 0 };
	cutter_finish_crashes(&parser->cutter);
	*line = (struct log_line){ .number = parser->cutter.log_line, .finished = parser->cutter.finished };
	parser->has_crash |= line->finished != NULL;
	parser->cutter.finished = NULL;
}

void parser_settle(const struct log_parser *parser, const log_lines *lines)
{
	if (parser->claims.mappings.count)
		vector_each (line, lines)
			vector_each (location, &line->locations)
				apply_mapping_claims(&parser->claims, location);
}

void parse_lone_line(struct line input, location_list *locations)
{
	log_lines none = { 0 };
	struct log_parser parser = { .held = &none };
	struct boot_claims claims;

	parser_feed(&parser, &(struct whole_line){ input });
	for (struct log_line line; parser_next(&parser, &line, &claims); log_line_deinit(&line)) {
		vector_each (location, &line.locations)
			vector_push(locations, *location);
		line.locations.count = 0;
	}
	parser_deinit(&parser);
}
