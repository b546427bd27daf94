#include "query/parse/line_locations.h"

#include "query/parse/logged_calls.h"
#include "query/parse/matched_frames.h"

#define MAX_REPORT_LINES 64

/* A location that the line before has announced, or whose line says that it is in user space. */
static const struct dialect exact_mention = { "{place}", MENTION, IS_REPEATED, ROLE_PC };
static const struct dialect user_stop = { "{place}", MENTION, 0, ROLE_PC };

struct location *find_held(const struct log_parser *parser, bool (*fits)(const struct location *))
{
	for (size_t back = 1; back <= min_u64(parser->held->count, MAX_REPORT_LINES); back++) {
		const location_list *locations = &parser->held->items[parser->held->count - back].locations;

		if (locations->count && fits(vector_last(locations)))
			return vector_last(locations);
	}
	return NULL;
}

static bool is_warning(const struct location *location)
{
	return location->role == ROLE_WARNING;
}

bool is_no_register(const struct location *location)
{
	return location->kind != KERNEL_REGISTER;
}

void take_warning_as_call(const struct log_parser *parser, const char *place)
{
	struct location *warning = find_held(parser, is_warning);

	if (warning && warning->crash == parser->cutter.number && (!place || equal(warning->text, place)))
		warning->role = ROLE_RETURN;
}

static bool follows_lost_frame(const struct log_parser *parser)
{
	return parser->trace.has_lost_frame || is_unread(&parser->previous);
}

/* The frames of a profiler or an unwinder: the first is exact, and so is the one where user space was left. */
static bool is_top_frame(const struct log_parser *parser, const struct match *match, const struct location *location,
			 bool is_innermost)
{
	const struct dialect *title = parser->cutter.crash.title;

	if (title && title->form->prints_own_trace && !has_field(match, FIELD_PATH))
		return false;
	if (has_field(match, FIELD_NUMBER))
		return !value_of(match, FIELD_NUMBER);
	if (is_innermost)
		return !follows_lost_frame(parser) && (!parser->previous.is_frame || parser->previous.has_location);

	const struct location *before = find_held(parser, is_no_register);

	return before && !is_in_user_space(before) && is_in_user_space(location);
}

static void add_location(struct log_parser *parser, struct current_line *line, const struct dialect *dialect,
			 const struct match *match, struct location location, const char *trail)
{
	if (line->statement && line->statement->meaning == USER_ENTRY)
		dialect = &user_stop;
	else if (parser->follows_label && dialect->meaning == FRAME)
		dialect = &exact_mention;
	else if (parser->trace.in_history && dialect->meaning == FRAME && !match)
		dialect = &plain_mention;

	bool is_innermost = cutter_take_location(&parser->cutter, dialect, match, &location);

	if (parser->trace.has_met_slow_warning)
		take_warning_as_call(parser, location.text);
	assign_role(&location, dialect, trail, &parser->trace);
	if (location.stack)
		parser->cutter.stack.ends_in_interrupt = parser->trace.next_is_exact;
	if (match && dialect->flags & TOP_IS_EXACT && is_top_frame(parser, match, &location, is_innermost))
		location.role = ROLE_PC;
	/* The frame that was lost may have been a signal trampoline. */
	if (follows_lost_frame(parser) && location.role == ROLE_RETURN && is_in_user_space(&location))
		location.role = ROLE_PC_OR_RETURN;
	parser->trace.has_lost_frame = false;
	apply_file_claims(&parser->claims, &location);
	if (dialect->meaning != MENTION)
		take_inner_calls(parser, &location);
	if (!line->locations->items)
		*line->locations = (location_list){ must_resize(NULL, 1, sizeof(location)), 0, 1 };
	vector_push(line->locations, location);
	line->summary.dialect = dialect;
	line->summary.has_location = true;
	line->summary.is_frame = dialect->meaning != MENTION;
	line->summary.is_later_stop =
		dialect == &user_stop || (dialect->meaning == STOP && location.stack && !is_innermost);
}

static void read_place(const struct log_parser *parser, const struct candidates *candidates,
		       struct line_reading *reading)
{
	reading->is_place = true;
	reading->dialect = dialect_of_place(candidates, &reading->place, &parser->trace);
}

void read_text(const struct log_parser *parser, const struct candidates *candidates, struct line_reading *reading)
{
	reading->text = candidates->line;
	reading->is_place = false;
	if (has_character(candidates, '+') && find_named_place(candidates->line, &reading->place))
		read_place(parser, candidates, reading);
	else
		reading->dialect = refine_dialect(
			find_dialect(candidates, LOCATION_ROWS, candidates->line, candidates->end, &reading->match),
			&reading->match);
}

bool location_of_reading(const struct line_reading *reading, struct location *location)
{
	if (!has_location(reading->dialect))
		return false;
	if (reading->is_place)
		*location = location_of_place(&reading->place);
	return reading->is_place || location_of_match(reading->dialect, &reading->match, reading->text, location);
}

static bool add_reading(struct log_parser *parser, struct current_line *line, const struct line_reading *reading)
{
	struct location location;

	if (!location_of_reading(reading, &location))
		return false;
	if (!reading->is_place && take_outer_call(parser, reading->dialect, &reading->match, &location)) {
		line->summary.is_frame = true;
		return true;
	}
	if (reading->dialect->flags & IS_CALLER)
		note_callee(&reading->place, &parser->trace);
	add_location(parser, line, reading->dialect, reading->is_place ? NULL : &reading->match, location,
		     reading->is_place ? reading->place.trail : "");
	return true;
}

/* `dialect` is what the line seems to be otherwise, and may be NULL. */
static bool add_place_without_offset(struct log_parser *parser, struct current_line *line,
				     const struct dialect *dialect)
{
	struct line_reading reading;
	/* It is written as `0x12` or `[<12>]`. */
	bool may_have_address = has_character(&line->candidates, 'x') || has_character(&line->candidates, '>');

	if ((line->statement && line->statement->meaning == HEADING) ||
	    !((may_have_address && find_bare_place(line->text, line->candidates.end, &reading.place)) ||
	      (!dialect && has_character(&line->candidates, '(') && find_decoded_place(line->text, &reading.place))))
		return false;
	read_place(parser, &line->candidates, &reading);
	/* Nothing is to be said of a place that is decoded and no frame. */
	if (reading.place.location.kind == KERNEL_NAME && reading.dialect->meaning == MENTION)
		return false;
	return add_reading(parser, line, &reading);
}

void read_locations(struct log_parser *parser, struct current_line *line)
{
	struct line_reading reading;

	read_text(parser, &line->candidates, &reading);
	if (!mend_wrapped_location(parser, line, &reading))
		return;
	if (add_reading(parser, line, &reading)) {
		/* A lead starts after the place before it, so that a line of many is not read many times. */
		while (reading.is_place && reading.text == line->text &&
		       find_named_place(reading.place.trail, &reading.place)) {
			read_place(parser, &line->candidates, &reading);
			add_reading(parser, line, &reading);
		}
		return;
	}

	const struct dialect *dialect = reading.dialect;

	if (add_place_without_offset(parser, line, dialect) || !dialect || has_location(dialect))
		return;
	/* A summary or a title may quote a frame. */
	if (dialect->meaning == UNREAD && line->statement && !(line->statement->flags & BY_PROGRAM))
		return;
	line->summary.dialect = dialect;
	line->summary.is_frame = dialect->meaning != UNFINISHED;
	take_call_line(parser, dialect, &reading.match);
	if (dialect->meaning <= OTHER_FRAME)
		parser->trace.next_is_exact |= dialect->flags & NEXT_IS_EXACT;
	else
		parser->trace.next_is_exact = false;
}
