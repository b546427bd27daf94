#pragma once

#include "query/decode/boot.h"
#include "query/output/output.h"

struct annotator {
	struct resolver *resolver;
	struct output *output;
	struct remarks remarks;
	uint64_t location_count;
	enum exit_status status;
};

/* Prints a line with what its locations come to, or in JSON only the latter. */
void annotate_line(struct annotator *annotator, struct boot *boot, const struct log_line *line);
/* Says the current error, once. */
void report_trouble(struct annotator *annotator);
