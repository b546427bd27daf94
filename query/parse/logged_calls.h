/* The functions and source lines that a log gives on lines of their own, before or after the frame that has them. */
#pragma once

#include "query/parse/parser.h"

/* For a line that is a part of a trace, and no location. */
void take_call_line(struct log_parser *parser, const struct dialect *dialect, const struct match *match);
/* Gives a frame what the lines before it have said. */
void take_inner_calls(struct log_parser *parser, struct location *frame);
/* gdb gives an address only to the innermost function of a frame. True if `location` was another, and is now freed. */
bool take_outer_call(struct log_parser *parser, const struct dialect *dialect, const struct match *match,
		     struct location *location);
void end_run_of_frames(struct log_parser *parser);
/* Puts the functions of `inner`, which it frees, before those of the same frame's `outer`. */
void join_calls(struct location *inner, struct location *outer);
