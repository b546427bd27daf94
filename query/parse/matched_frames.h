/* Locations that a row's shape describes in full: those of programs, debuggers and profilers. */
#pragma once

#include "query/parse/dialects.h"

/* Tells apart two dialects that have one shape, and may correct the match. `dialect` may be NULL. */
const struct dialect *refine_dialect(const struct dialect *dialect, struct match *match);
/* The function and source line that the match has, of which any may be missing. */
struct logged_call call_of_match(const struct match *match);
/* Fills all but the role. False for a line that only happens to have the shape. */
bool location_of_match(const struct dialect *dialect, const struct match *match, const char *line,
		       struct location *location);
