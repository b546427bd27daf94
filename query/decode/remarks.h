/* Things worth saying on stderr, each once in a whole log. */
#pragma once

#include "common/text.h"

struct remarks {
	void *said; /* a tsearch() tree */
	size_t count;
	text *output; /* flushed first, so that a remark stands by its line */
};

void remark_once(struct remarks *remarks, const char *format, ...) PRINTF_LIKE(2, 3);
void remarks_deinit(struct remarks *remarks);
