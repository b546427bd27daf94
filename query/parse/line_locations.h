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

/* What a line has in the way of a location, or of the first of several. */
struct line_reading {
	const char *text;
	const struct dialect *dialect; /* NULL if it has nothing like one */
	bool is_place;                 /* which of the next two holds */
	struct kernel_place place;
	struct match match;
};

void read_locations(struct log_parser *parser, struct current_line *line);
void read_text(const struct log_parser *parser, const struct candidates *candidates, struct line_reading *reading);
/* Fills all but the role. False if the reading is no location. */
bool location_of_reading(const struct line_reading *reading, struct location *location);
bool is_no_register(const struct location *location);
/* The latest of the held locations that `fits`, if it is within a report's length. */
struct location *find_held(const struct log_parser *parser, bool (*fits)(const struct location *));
/* Makes the place of the latest WARNING line a return address, if it has this text or `place` is NULL. */
void take_warning_as_call(const struct log_parser *parser, const char *place);
