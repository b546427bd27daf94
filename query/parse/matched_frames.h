/* Locations that a row's shape describes in full: those of programs, debuggers and profilers. */
#pragma once

#include "query/parse/dialects.h"

/* Fills all but the role. False for a line that only happens to have the shape. */
bool location_of_match(const struct dialect *dialect, const struct match *match, const char *line,
		       struct location *location);
