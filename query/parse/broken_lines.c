#include "query/parse/broken_lines.h"

#include "common/bounds.h"
#include "query/parse/plain_line.h"

/* Quoted-printable lines have at most 76 characters, and an encoder may break a little earlier. */
#define MIN_SOFT_WIDTH 64
#define MAX_SOFT_WIDTH 76
/* Mail wraps before this column, so the first break there can be believed. Another width must be seen twice. */
#define USUAL_EDGE 80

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
