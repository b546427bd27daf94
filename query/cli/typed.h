/* A query that someone typed may mean more than a log's location can: a source line, or a name as people write it. */
#pragma once

#include "query/resolve/resolve.h"

/* False on an error. */
bool resolve_typed(struct resolver *resolver, const struct query *query, struct answers *answers);
/* For a query that `may_be_decimal`: notes where the other reading of `typed` leads, if anywhere. */
void note_decimal_reading(struct resolver *resolver, const char *typed, bool is_return, struct answers *answers);
/* If a file has this path, the command that reads it, as advice. Otherwise NULL. */
const char *advice_for_path(const char *path);
