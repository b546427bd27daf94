/*
 * Reads a log through a window, cuts it into boots, and resolves its locations. What names the kernel and its slide
 * may come after the frames that need it, so lines wait until the boot ends, the window is full, or the input pauses.
 */
#pragma once

#include "query/crash/location.h"
#include "query/input/input.h"
#include "query/resolve/resolve.h"

struct log_visitor {
	/* Gets each line in turn, with its bytes, and may take its locations and its crash. False stops the reading. */
	bool (*take_line)(void *context, struct log_line *line, const char *bytes);
	/* The input has paused. May be NULL, and then lines wait through pauses. */
	void (*flush)(void *context);
	void *context;
	bool wants_registers; /* as locations */
};

/* What was in a log, but could not be read. */
struct log_losses {
	uint64_t unread_count, first_unread_line; /* of lines that look like frames */
	uint64_t omen_line;     /* in a log in which no crash was read, the first line that tells of one; else 0 */
	uint64_t left_out_line; /* the first at which journalctl has left out a message; else 0 */
	bool has_overlong_line;
};

/* False on an error, which does not name the file: it cannot be read whole, or the visitor has stopped. */
bool read_log(struct resolver *resolver, struct input *input, const struct log_visitor *visitor,
	      struct log_losses *losses);
