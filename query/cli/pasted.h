/* A kernel's frame as it is pasted, with whatever stands around it, as a query. */
#pragma once

#include "query/crash/location.h"
#include "query/resolve/query.h"

/*
 * The query points into `locations`, which the caller frees in any case. The line says whether it is a return address.
 * If the line has no location at all, the error stays as it was.
 */
bool parse_pasted_frame(const char *line, location_list *locations, struct query *query);
