/* Names as people write them, which no symbol has exactly. */
#pragma once

#include "query/crash/answer.h"
#include "query/resolve/query.h"

/*
 * Appends the answers of the first of these that has any: a demangled name, the origin of clones, or a function that
 * was inlined. False on an error.
 */
bool answer_written_name(struct targets *targets, const target_list *candidates, const struct query *query,
			 struct answers *answers);
