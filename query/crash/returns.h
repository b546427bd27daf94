/* Whether a place in a build can be a return address. Logs, cores and vmcores all ask this one rule. */
#pragma once

#include "query/crash/answer.h"

enum return_site {
	RETURN_ERROR = -1, /* the index is damaged */
	RETURN_UNCHECKED,  /* the index has no call sites */
	RETURN_AFTER_CALL,
	/* No call precedes the next two, and none should. */
	RETURN_TO_TRAMPOLINE,  /* of a signal or a tracer */
	RETURN_TO_STACK_START, /* of a coroutine, thread or task */
	/* The last two make a frame unreliable. Only the last also speaks against the build. */
	RETURN_TO_FUNCTION_START, /* a stray function pointer, or the start of a coroutine that nothing marks */
	RETURN_WITHOUT_CALL,
};

/* `key` is the return address itself, not moved back into the call. A kernel's call sites allow for its patching. */
enum return_site judge_return(const struct symq_index *index, uint64_t key);
/* The same for an answer that is no mismatch. With `is_moved_back`, its log has moved the address into the call. */
enum return_site judge_answer(const struct answer *answer, bool is_moved_back);

static inline bool follows_no_call(enum return_site site)
{
	return site > RETURN_AFTER_CALL;
}
