/* Answers from the line information. Each function appends, and returns false only on an error. */
#pragma once

#include "query/crash/answer.h"
#include "query/lib/code_search.h"

/* One answer for each run of code that has the line among its frames. */
bool answer_source_line(struct targets *targets, const target_list *candidates, struct line_search *search,
			struct answers *answers);
/* One answer for each inlined copy, at its first byte. The target's index is open. */
bool answer_inlined_copies(struct target *target, const struct inlined_search *search, struct answers *answers);
