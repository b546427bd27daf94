/* Notes that tell the user of a query what to try next. */
#pragma once

#include "query/resolve/resolve.h"

/* Words what the resolver has found out on its way. */
void explain_answers(const struct resolver *resolver, struct answers *answers);
/* Notes why a query has no answer, or how else it could be read to have one. This is slow. */
void explain_miss(struct resolver *resolver, const struct query *query, struct answers *answers);
