/* How far a run has come: a bar on a terminal, and a line now and then in a log. */
#pragma once

#include "common/util.h"

struct progress {
	uint64_t total_bytes, done_bytes, files;
	double started, shown;
	bool is_terminal, is_drawn;
};

double seconds_now(void);
void progress_init(struct progress *progress, uint64_t total_bytes);
/* Shows it, if that is due. */
void progress_show(struct progress *progress);
/* Makes way for a message. */
void progress_clear(struct progress *progress);
