#include "query/parse/line_locations.h"

#include "query/parse/matched_frames.h"

#define MAX_REPORT_LINES 64
#define MAX_JOINS 4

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

static bool is_no_register(const struct location *location)
{
	return location->kind != KERNEL_REGISTER;
}

void take_warning_as_call(const struct log_parser *parser, const char *place)
{
	struct location *warning = find_held(parser, is_warning);

	if (warning && warning->crash == parser->cutter.number && (!place || equal(warning->text, place)))
		warning->role = ROLE_RETURN;
}

const char *join_with_previous(struct log_parser *parser, const struct current_line *line)
{
	text joined = { 0 };

	if (line->summary.has_timestamp || !parser->previous.text || parser->previous.join_count >= MAX_JOINS)
		return NULL;
	put(&joined, parser->previous.text);
	put_char(&joined, ' ');
	put(&joined, line->text + strspn(line->text, "> "));
	/* The previous line may itself be the last that was joined. */
	if (parser->previous.text == parser->joined.items)
		parser->previous.text = NULL;
	text_free(&parser->joined);
	parser->joined = joined;
	return text_string(&parser->joined);
}

static bool follows_lost_frame(const struct log_parser *parser)
{
	return parser->trace.has_lost_frame || is_unread(&parser->previous);
}

/* The frames of a profiler or an unwinder: the first is exact, and so is the one where user space was left. */
static bool is_top_frame(const struct log_parser *parser, const struct match *match, const struct location *location,
			 bool is_innermost)
{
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

	bool is_innermost = cutter_take_location(&parser->cutter, dialect, match, &location);

	if (parser->trace.has_met_slow_warning)
		take_warning_as_call(parser, location.text);
	assign_role(&location, dialect, trail, &parser->trace);
	if (match && dialect->flags & TOP_IS_EXACT && is_top_frame(parser, match, &location, is_innermost))
		location.role = ROLE_PC;
	/* The frame that was lost may have been a signal trampoline. */
	if (follows_lost_frame(parser) && location.role == ROLE_RETURN && is_in_user_space(&location))
		location.role = ROLE_PC_OR_RETURN;
	parser->trace.has_lost_frame = false;
	apply_file_claims(&parser->claims, &location);
	if (!line->locations->items)
		*line->locations = (location_list){ must_resize(NULL, 1, sizeof(location)), 0, 1 };
	vector_push(line->locations, location);
	line->summary.dialect = dialect;
	line->summary.has_location = true;
	line->summary.is_frame = dialect->meaning != MENTION;
	line->summary.is_later_stop =
		dialect == &user_stop || (dialect->meaning == STOP && location.stack && !is_innermost);
}

static void add_place(struct log_parser *parser, struct current_line *line, const struct dialect *dialect,
		      const struct kernel_place *place)
{
	if (dialect->flags & IS_CALLER)
		note_callee(place, &parser->trace);
	add_location(parser, line, dialect, NULL, location_of_place(place), place->trail);
}

/* Puts the location of the two joined lines in the place of the previous line's, with its stack and its role. */
static void amend_previous(struct log_parser *parser, struct current_line *line, struct location *held,
			   struct location whole, const char *joined)
{
	whole.crash = held->crash;
	whole.stack = held->stack;
	whole.role = held->role;
	location_deinit(held);
	*held = whole;
	apply_file_claims(&parser->claims, held);
	line->summary = parser->previous;
	line->summary.text = joined;
	line->summary.join_count++;
}

static bool starts_line(const struct current_line *line, const struct kernel_place *place)
{
	return place->lead.end <= line->text + strspn(line->text, "> 0123456789:");
}

/* Mail may have wrapped `RIP:`, `?`, an address or the start of a WARNING away from the place after it. */
static bool add_wrapped_place(struct log_parser *parser, struct current_line *line, const struct kernel_place *alone)
{
	const struct dialect *before = parser->previous.dialect;
	const char *joined =
		(starts_line(line, alone) || parser->trace.has_trapped) && !parser->previous.has_location && !before
			? join_with_previous(parser, line)
			: NULL;
	struct candidates candidates;
	struct kernel_place place;

	if (!joined || !find_named_place(joined, &place))
		return false;
	find_candidates(joined, false, &candidates);

	const struct dialect *dialect = dialect_of_place(&candidates, &place, &parser->trace);

	if (dialect == &plain_mention ||
	    (dialect == &plain_frame && !place.location.is_unreliable && !place.location.has_address))
		return false;
	add_place(parser, line, dialect, &place);
	line->summary.text = joined;
	return true;
}

/* The previous line ended in an address that was taken for a whole location, and this one starts with its name. */
static bool name_previous_address(struct log_parser *parser, struct current_line *line,
				  const struct kernel_place *alone)
{
	struct location *held = parser->previous.has_timestamp && parser->previous.has_location
					? find_held(parser, is_no_register)
					: NULL;
	const char *joined =
		held && held->kind == KERNEL_ADDRESS && !alone->location.has_address && starts_line(line, alone)
			? join_with_previous(parser, line)
			: NULL;
	struct kernel_place place;

	if (!joined || !find_named_place(joined, &place) || place.location.address != held->address)
		return false;
	amend_previous(parser, line, held, location_of_place(&place), joined);
	return true;
}

static bool read_named_places(struct log_parser *parser, struct current_line *line)
{
	struct kernel_place place;

	/* A lead starts after the place before it, so that a line of many is not read many times. */
	for (const char *unread = line->text; find_named_place(unread, &place); unread = place.trail)
		if (unread != line->text || line->summary.has_timestamp ||
		    !(add_wrapped_place(parser, line, &place) || name_previous_address(parser, line, &place)))
			add_place(parser, line, dialect_of_place(&line->candidates, &place, &parser->trace), &place);
	return line->summary.has_location;
}

static bool read_bare_place(struct log_parser *parser, struct current_line *line)
{
	struct kernel_place place;
	bool is_heading = line->statement && line->statement->meaning == HEADING;
	const struct dialect *dialect = !is_heading && find_bare_place(line->text, line->candidates.end, &place)
						? dialect_of_place(&line->candidates, &place, &parser->trace)
						: NULL;

	if (dialect)
		add_place(parser, line, dialect, &place);
	return dialect;
}

static bool has_location(const struct dialect *dialect)
{
	return dialect && dialect->meaning <= MENTION;
}

/* The previous line's location may go on in this one, with its module or its file. */
static bool extend_previous(struct log_parser *parser, struct current_line *line)
{
	struct location *held = find_held(parser, is_no_register);
	const char *rest = line->text + strspn(line->text, "> ");
	bool may_go_on = held && !held->module &&
			 (held->kind == KERNEL_SYMBOL ? *rest == '[' || *rest == '('
						      : held->kind == USER_ADDRESS && !held->has_source);
	const char *joined = may_go_on && *rest ? join_with_previous(parser, line) : NULL;
	struct candidates candidates;
	struct kernel_place place;
	struct location whole;
	struct match match;

	if (!joined)
		return false;
	find_candidates(joined, true, &candidates);
	if (held->kind == KERNEL_SYMBOL) {
		if (!find_named_place(joined, &place) ||
		    !equal(skip_blanks(place.trail), place.module.length ? "" : "(unreliable)"))
			return false;
		whole = location_of_place(&place);
	} else {
		const struct dialect *dialect =
			find_dialect(&candidates, LOCATION_ROWS, joined, candidates.end, &match);

		if (!has_location(dialect) || !(has_field(&match, FIELD_PATH) || dialect->flags & HAS_SOURCE) ||
		    !location_of_match(dialect, &match, joined, &whole))
			return false;
	}
	amend_previous(parser, line, held, whole, joined);
	return true;
}

static bool add_match(struct log_parser *parser, struct current_line *line, const struct dialect *dialect,
		      const struct match *match, const char *matched)
{
	struct location location;

	if (!has_location(dialect) || !location_of_match(dialect, match, matched, &location))
		return false;
	add_location(parser, line, dialect, match, location, "");
	return true;
}

/* The previous line looked like the first part of a frame. */
static bool complete_previous(struct log_parser *parser, struct current_line *line, bool may_go_on)
{
	const struct dialect *before = parser->previous.dialect;
	const char *joined = before && before->meaning >= UNREAD ? join_with_previous(parser, line) : NULL;
	struct candidates candidates;
	struct match match;

	if (!joined)
		return false;
	find_candidates(joined, true, &candidates);

	const struct dialect *dialect = find_dialect(&candidates, LOCATION_ROWS, joined, candidates.end, &match);

	if (dialect == before && dialect->meaning == UNFINISHED && may_go_on) {
		line->summary.dialect = dialect;
		line->summary.join_count = parser->previous.join_count + 1;
	} else {
		parser->previous.dialect = NULL;
		if (!add_match(parser, line, dialect, &match, joined)) {
			parser->previous.dialect = before;
			return false;
		}
	}
	line->summary.text = joined;
	return true;
}

void read_locations(struct log_parser *parser, struct current_line *line)
{
	struct match match;

	if (has_character(&line->candidates, '+') && read_named_places(parser, line))
		return;

	const struct dialect *dialect =
		find_dialect(&line->candidates, LOCATION_ROWS, line->text, line->candidates.end, &match);
	/* An address in brackets may be a frame, or the end of one. */
	bool is_whole = has_location(dialect) && line->text[strspn(line->text, "> ")] != '[';

	if (!is_whole && !line->summary.has_timestamp && !line->statement &&
	    (parser->previous.has_location ? !has_location(dialect) && extend_previous(parser, line)
					   : complete_previous(parser, line, !dialect)))
		return;
	if (add_match(parser, line, dialect, &match, line->text) || read_bare_place(parser, line) || !dialect ||
	    has_location(dialect))
		return;
	/* A summary or a title may quote a frame. */
	if (dialect->meaning == UNREAD && line->statement && !(line->statement->flags & BY_PROGRAM))
		return;
	line->summary.dialect = dialect;
	line->summary.is_frame = dialect->meaning != UNFINISHED;
	if (dialect->meaning == OTHER_FRAME)
		parser->trace.next_is_exact |= dialect->flags & NEXT_IS_EXACT;
	else
		parser->trace.next_is_exact = false;
}
