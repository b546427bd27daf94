#include "query/parse/broken_lines.h"

#include "common/bounds.h"
#include "query/parse/line_locations.h"
#include "query/parse/plain_line.h"

/* Quoted-printable lines have at most 76 characters, and an encoder may break a little earlier. */
#define MIN_SOFT_WIDTH 64
#define MAX_SOFT_WIDTH 76
/* Mail wraps before this column, so the first break there can be believed. Another width must be seen twice. */
#define USUAL_EDGE 80
/* gdb gives each long argument a line. */
#define MAX_JOINS 16

static size_t width_of(struct line line)
{
	size_t width = line.length;

	while (width && (line.bytes[width - 1] == '\n' || line.bytes[width - 1] == '\r'))
		width--;
	return width;
}

static bool is_soft_break(const char *bytes, size_t width)
{
	return width >= MIN_SOFT_WIDTH && width <= MAX_SOFT_WIDTH && bytes[width - 1] == '=' && bytes[width - 2] != '=';
}

/* A terminal breaks every line at one width, which no line exceeds. Mail breaks them at many. */
static bool is_at_edge(const struct line_mender *mender, size_t width)
{
	return width == mender->widest && (width == USUAL_EDGE || width == mender->latest_break);
}

void mender_flush(struct line_mender *mender)
{
	if (mender->held_bytes.count)
		mender->take(mender->context, &(struct whole_line){ { mender->held.items, mender->held.count },
								    mender->held_bytes.items,
								    mender->held_bytes.count,
								    mender->break_count });
	mender->held.count = mender->held_bytes.count = mender->break_count = 0;
}

void mender_add(struct line_mender *mender, struct line line)
{
	size_t width = width_of(line);
	bool is_stamped = starts_with_stamp(line.bytes, width);
	/* In a log whose lines start with the time, a line without it is the rest of the one before. */
	bool is_rest = mender->is_stamped && !is_stamped && width && !mender->ends_in_soft_break;
	/* The parser joins a module to its frame, whether or not a blank was lost between them. */
	bool goes_on = mender->ends_in_soft_break || (is_rest && *line.bytes != '[');

	if (is_rest)
		mender->latest_break = mender->previous_width;
	if (line.overlong || mender->held_bytes.count + width > MAX_LINE_LENGTH || !goes_on)
		mender_flush(mender);
	if (mender->held_bytes.count)
		mender->break_count++;
	else
		mender->is_stamped = is_stamped;
	if (is_stamped)
		mender->widest = max_u64(mender->widest, width);
	mender->previous_width = width;
	mender->ends_in_soft_break = is_soft_break(line.bytes, width);

	bool may_go_on = mender->ends_in_soft_break || (mender->is_stamped && is_at_edge(mender, width));

	if (line.overlong || (!may_go_on && !mender->held_bytes.count)) {
		mender->take(mender->context, &(struct whole_line){ line, line.bytes, line.length });
		return;
	}
	put_bytes(&mender->held, line.bytes, width - mender->ends_in_soft_break);
	put_bytes(&mender->held_bytes, line.bytes, line.length);
	if (!may_go_on)
		mender_flush(mender);
}

void mender_deinit(struct line_mender *mender)
{
	text_free(&mender->held);
	text_free(&mender->held_bytes);
}

/* NULL if the line cannot be the rest of the previous one. Valid until the next call. */
static const char *join_with_previous(struct log_parser *parser, const struct current_line *line)
{
	text joined = { 0 };

	if (line->summary.is_stamped || !parser->previous.text || parser->previous.join_count >= MAX_JOINS)
		return NULL;
	put_format(&joined, "%s %s", parser->previous.text, line->text + strspn(line->text, "> "));
	/* The previous line may itself be the last that was joined. */
	if (parser->previous.text == parser->joined.items)
		parser->previous.text = NULL;
	text_free(&parser->joined);
	parser->joined = joined;
	return text_string(&parser->joined);
}

const char *mend_wrapped_header(struct log_parser *parser, const struct current_line *line)
{
	return parser->previous.is_open_header ? join_with_previous(parser, line) : NULL;
}

/* `held` is the previous line's location, if it has one. */
static bool may_be_rest(const struct log_parser *parser, const struct current_line *line,
			const struct line_reading *alone, const struct location *held)
{
	const struct previous_line *previous = &parser->previous;
	const char *rest = line->text + strspn(line->text, "> ");

	/* A place may have lost `RIP:`, `?`, its address or the start of a WARNING. */
	if (alone->is_place)
		return (alone->place.lead.end <= rest + strspn(rest, "0123456789: ") || parser->trace.has_trapped) &&
		       (held ? held->kind == KERNEL_ADDRESS && previous->is_stamped &&
					!alone->place.location.has_address
			     : !previous->dialect);
	/* An address in brackets may be a frame, or the end of one. */
	if ((line->statement && line->statement->meaning != NOTHING) || !*rest ||
	    (has_location(alone->dialect) && (held || *rest != '[')))
		return false;
	if (!held)
		return previous->dialect && previous->dialect->meaning >= UNREAD;
	return !held->module && (held->kind == KERNEL_SYMBOL ? strchr("[(", *rest) != NULL
							     : held->kind == USER_ADDRESS && !held->has_source);
}

static bool says_more(const struct line_reading *both, const struct location *whole, const struct location *held)
{
	if (!held)
		return !both->is_place ||
		       (both->dialect != &plain_mention &&
			(both->dialect != &plain_frame || whole->is_unreliable || whole->has_address));
	if (held->kind == KERNEL_ADDRESS)
		return both->is_place && whole->address == held->address;
	if (held->kind == KERNEL_SYMBOL)
		return both->is_place && equal(skip_blanks(both->place.trail), whole->module ? "" : "(unreliable)");
	return !both->is_place && (has_field(&both->match, FIELD_PATH) || whole->has_source);
}

bool mend_wrapped_location(struct log_parser *parser, struct current_line *line, struct line_reading *reading)
{
	if (line->summary.is_stamped)
		return true;

	struct previous_line *previous = &parser->previous;
	struct location *held = previous->has_location ? find_held(parser, is_no_register) : NULL;
	const char *joined = may_be_rest(parser, line, reading, held) ? join_with_previous(parser, line) : NULL;
	CLEANUP(location_deinit) struct location whole = { 0 };
	struct candidates candidates;
	struct line_reading both;

	if (!joined)
		return true;
	find_candidates(joined, (struct line_context){ line->candidates.form }, &candidates);
	read_text(parser, &candidates, &both);

	bool is_whole = location_of_reading(&both, &whole) && says_more(&both, &whole, held);

	if (is_whole && !held) {
		previous->dialect = NULL;
		*reading = both;
		line->summary.text = joined;
		return true;
	}
	if (is_whole) {
		struct location part = *held;

		*held = whole;
		held->crash = part.crash;
		held->stack = part.stack;
		held->role = part.role;
		apply_file_claims(&parser->claims, held);
		whole = part;
	} else if (has_location(reading->dialect) || !both.dialect || !(both.dialect->flags & MAY_GO_ON)) {
		return true;
	}
	line->summary = *previous;
	line->summary.text = joined;
	line->summary.join_count++;
	line->summary.dialect = held ? previous->dialect : both.dialect;
	line->summary.is_frame = line->summary.dialect->meaning != UNFINISHED;
	previous->dialect = NULL;
	return false;
}
