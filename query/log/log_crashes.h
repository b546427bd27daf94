/* The crashes of a log, with their locations resolved, one at a time and in constant memory. */
#pragma once

#include "query/crash/crash.h"
#include "query/log/log_window.h"

/* The crash is freed after the call, so a handler that keeps it moves it out and zeroes it. False stops the reading. */
typedef bool crash_handler(void *context, struct crash *crash);

/*
 * False on an error, as for read_log(). A dump of all tasks counts as a crash only in a log that has no other. A crash
 * that is only a title has no stacks. Remarks are in the resolutions.
 */
bool read_log_crashes(struct resolver *resolver, struct input *input, crash_handler *handle, void *context,
		      struct log_losses *losses);
