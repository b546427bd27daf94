/* The functions on a crashed stack that are not the bug's own. */
#pragma once

#include "query/report/signature.h"

/* A stack that has one of the kinds from STOPS_PROGRAM on was reporting a crash, in that frame and those above it. */
enum machinery {
	NO_MACHINERY,
	GENERAL_HELPER, /* fails for any caller that passes a bad argument, and differs between architectures */
	RETURNS_FROM_SIGNAL,
	STOPS_PROGRAM, /* a handler may call it for a fault that struck elsewhere */
	PRINTS_TRACE,
	REPORTS_CALLER, /* has found, or been told, that its caller is wrong */
	PANICS,
	HANDLES_FAULT, /* of the frame that was stopped, further out */
};

enum machinery machinery_of(const struct source_frame *frame, bool is_kernel);
/* Sets `is_in_c_library`, which machinery_of() reads. */
void mark_static_c_library(struct source_stack *stack);
/*
 * For a trace that a program has printed of itself. Where the C library is not indexed, nothing marks its signal
 * trampoline. So a nameless frame of it that has called the program is taken for that, and the next as stopped.
 */
void assume_signal_frame(struct source_stack *stack);
/* Whatever calls such a function is the system's, and differs between architectures. */
bool is_entry_point(const char *function);
/* The system's own code that starts a process or a thread. */
bool is_system_caller(const char *function);
