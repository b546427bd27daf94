/* What the code at a frame's address says of the frame: whether a call precedes it, and whether it was interrupted. */
#pragma once

#include "query/crash/answer.h"
#include "query/crash/function_roles.h"
#include "query/crash/location.h"
#include "query/lib/witness.h"

struct frame_code {
	enum verdict call; /* whether a call ends at the address, or just after it where the log has moved it back */
	bool starts_function;
	const char *symbol;    /* at the address; may be NULL */
	bool is_signal_return; /* a signal trampoline: both it and the next frame are exact places */
};

/* Of an answer that is no mismatch. False on an error. */
bool read_frame_code(const struct answer *answer, bool is_moved_back, struct frame_code *code);
