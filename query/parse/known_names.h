/* Functions whose names say how to read a stack. They serve where there is no index, or it has no unwind rules. */
#pragma once

#include "query/parse/words.h"

/* A function whose caller, in a stack trace, is the place that it interrupted. */
bool is_interrupt_entry(struct span name);

/* In the rest, `name` may be NULL. */
bool is_signal_trampoline(const char *name);
/* The kernel puts these on a stack as places to return to, though no call precedes them. */
bool is_kernel_landing(const char *name);
/* So do the libraries of coroutines. */
bool is_coroutine_landing(const char *name);
