/* What the kernel has left on a stack about a signal that a handler caught. */
#pragma once

#include "query/core/notes.h"

enum signal_origin {
	ORIGIN_UNKNOWN,
	ORIGIN_FAULT, /* of the instruction that it stopped */
	ORIGIN_SENT,  /* by a thread, a process or a timer */
};

struct caught_signal {
	enum signal_origin origin;
	struct fatal_signal signal; /* its number is 0 if the frame does not tell */
};

/* `frame` is the stack pointer in the trampoline. False unless a frame lies there that has saved `stopped`. */
bool read_signal_frame(const struct core_file *file, uint64_t frame, const struct symq_registers *stopped,
		       struct caught_signal *caught);
/* The same for a handler that has just returned, whose frame is still below the stack pointer or on another stack. */
bool read_spent_signal_frame(const struct core_file *file, const struct symq_registers *stopped, bool on_any_stack,
			     struct caught_signal *caught);
