/* The functions on a crashed stack that are not the bug's own. */
#pragma once

#include "query/crash/function_roles.h"
#include "query/report/signature.h"

#define NO_MACHINERY 0

/* The last of its roles from GENERAL_HELPER on, by its name, its file or its object. */
unsigned machinery_of(const struct source_frame *frame, bool is_kernel);
/* Sets `is_in_c_library`, which machinery_of() reads. */
void mark_static_c_library(struct source_stack *stack);
/*
 * For a trace that a program has printed of itself. Where the C library is not indexed, nothing marks its signal
 * trampoline. So a nameless frame of it that has called the program is taken for that, and the next as stopped.
 */
void assume_signal_frame(struct source_stack *stack);
