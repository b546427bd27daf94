/* Answers from more objects than a process may have mapped at once. */
#pragma once

#include "query/crash/answer.h"

bool reopen_evicted(struct answer *answer);

/* Makes an answer's index and strings valid, until another index is opened. False on an error. */
static inline bool reopen_answer(struct answer *answer)
{
	return !answer->target->evicted_from || reopen_evicted(answer);
}
