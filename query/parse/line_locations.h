/* The half of the parser that finds a line's locations. */
#pragma once

#include "query/parse/parser.h"

/* A line that is being read. */
struct current_line {
	const char *text;
	struct candidates candidates;
	const struct dialect *statement; /* may be NULL */
	struct previous_line summary;    /* for the line after it */
	location_list *locations;
};

void read_locations(struct log_parser *parser, struct current_line *line);
/* The line as it was before mail wrapped it, if the previous line is its first part. Valid until the next call. */
const char *join_with_previous(struct log_parser *parser, const struct current_line *line);
/* The latest of the held locations that `fits`, if it is within a report's length. */
struct location *find_held(const struct log_parser *parser, bool (*fits)(const struct location *));
/* Makes the place of the latest WARNING line a return address, if it has this text or `place` is NULL. */
void take_warning_as_call(const struct log_parser *parser, const char *place);
