/* An NT_PRSTATUS note: one thread of a core, or one processor of a vmcore. */
#pragma once

#include "common/cursor.h"
#include "query/lib/unwind.h"

struct status_note {
	struct symq_registers registers;
	uint32_t id; /* of the thread or task */
	int signal;
};

/* False if the note ends before its registers do. What comes before them is then still set. */
bool parse_status_note(const struct architecture *architecture, struct cursor content, struct status_note *note);
