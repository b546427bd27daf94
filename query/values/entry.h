/* Whether the arguments of a call are those that a function was entered with. An index that is damaged says no. */
#pragma once

#include "query/lib/cold/calls.h"

/* For a call that names its target. */
bool is_call_of(const struct symq_index *caller, const struct described_call *call,
		const struct function_record *callee);
/* True unless the calls prove that the function cannot have been entered again, with other arguments, by a jump. */
bool may_reenter_by_tail_calls(const struct function_record *function);
