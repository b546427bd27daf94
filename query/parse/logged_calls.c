#include "query/parse/logged_calls.h"

#include <inttypes.h>

#include "query/parse/line_locations.h"
#include "query/parse/matched_frames.h"

#define MAX_CALLS 256

/* A frame that has only its name is one call. */
static logged_calls *calls_of(struct location *frame)
{
	if (!frame->logged.count)
		vector_push(&frame->logged, (struct logged_call){ frame->name ? must_copy(frame->name) : NULL });
	return &frame->logged;
}

static void move_calls(logged_calls *from, logged_calls *to)
{
	vector_each (call, from)
		if (to->count < MAX_CALLS) {
			vector_push(to, *call);
			*call = (struct logged_call){ 0 };
		}
	logged_calls_free(from);
}

static void put_calls_first(logged_calls *inner, struct location *outer)
{
	move_calls(calls_of(outer), inner);
	outer->logged = *inner;
	*inner = (logged_calls){ 0 };
}

void join_calls(struct location *inner, struct location *outer)
{
	put_calls_first(calls_of(inner), outer);
	outer->has_source |= inner->has_source;
	location_deinit(inner);
}

static void take_source_line(struct log_parser *parser, const struct match *match)
{
	struct location *frame = parser->previous.has_location ? find_held(parser, is_no_register) : NULL;
	logged_calls *calls = frame ? calls_of(frame) : &parser->inlined;
	struct logged_call source = call_of_match(match);

	/* A time of day has the same shape. */
	if (!calls->count || vector_last(calls)->file || !strpbrk(or_empty(source.file), "./<_")) {
		free(source.file);
		return;
	}
	vector_last(calls)->file = source.file;
	vector_last(calls)->line = source.line;
	if (frame && !frame->module)
		frame->has_source = true;
}

void take_call_line(struct log_parser *parser, const struct dialect *dialect, const struct match *match)
{
	if (dialect->meaning == SOURCE_LINE)
		take_source_line(parser, match);
	else if (dialect->meaning == INLINED && parser->inlined.count < MAX_CALLS)
		vector_push(&parser->inlined, call_of_match(match));
	parser->left_out += (dialect->flags & LEFT_OUT) != 0;
}

void take_inner_calls(struct log_parser *parser, struct location *frame)
{
	if (parser->inlined.count)
		put_calls_first(&parser->inlined, frame);
	frame->left_out = parser->left_out;
	parser->left_out = 0;
}

bool take_outer_call(struct log_parser *parser, const struct dialect *dialect, const struct match *match,
		     struct location *location)
{
	/* The frame that a signal stopped has no address either, if it stands at the start of a line. */
	bool may_be_outer = location->has_source && !location->has_address && !parser->trace.next_is_exact;
	struct location *frame = may_be_outer ? find_held(parser, is_no_register) : NULL;

	if (!frame || !frame->stack || !cutter_take_outer_call(&parser->cutter, dialect, match))
		return false;
	move_calls(&location->logged, calls_of(frame));
	location_deinit(location);
	return true;
}

void end_run_of_frames(struct log_parser *parser)
{
	struct open_crash *open = &parser->cutter.crash;
	struct stack *stack = open->outline.crash.stacks.count ? vector_last(&open->outline.crash.stacks) : NULL;

	/* hs_err goes on to list the Java frames alone, which is no part of the stack. */
	if (parser->left_out && stack && !stack->note && parser->cutter.stack.last_line + 1 >= parser->cutter.line)
		stack->note = must_format("its last %" PRIu32 " frames are the JVM's own, and are left out",
					  parser->left_out);
	parser->left_out = 0;
	logged_calls_free(&parser->inlined);
}
