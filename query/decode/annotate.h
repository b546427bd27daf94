/* Prints a log's lines with what their locations come to, or in JSON only the latter. */
#pragma once

#include "query/crash/resolution.h"
#include "query/decode/remarks.h"
#include "query/output/output.h"

struct annotator {
	struct output *output;
	struct remarks remarks;
	uint64_t location_count;
	enum exit_status status;
	bool is_line_open; /* a log's last line may lack its newline */
	bool has_sourced_frame;
};

void annotate_line(struct annotator *annotator, const struct log_line *line, const char *bytes);
/* Says the current error, once, and makes the exit status at least `status`. */
void report_log_error(struct annotator *annotator, enum exit_status status);
