/* The one table of reports: where each starts and ends, which lines explain it, and whose stack is at fault. */
#pragma once

#include "query/crash/report_kind.h"
#include "query/parse/dialects.h"

/* Whose stack is at fault, unless a heading says which one crashed. */
enum culprit {
	FIRST_STACK,
	REPORTING_TASK, /* the one under the `CPU:` line; those before it only tell a history */
	NAMED_SUSPECT,  /* a task or a processor that the report names. Another has found it stuck, and reports. */
};

struct report_form {
	enum report_kind kind;
	enum culprit culprit;
	/* Titles and notices count anywhere. The others count only within this report, and before any other row. */
	const struct dialect *lines; /* the last has no shape */
	bool is_by_program;
	bool is_long;          /* hundreds of lines of no known shape may lie within it */
	bool prints_own_trace; /* so that its first frame is a return address too */
};

/* Where the titles of several fit a line, the first holds. */
extern const struct report_form report_forms[];
extern const size_t report_form_count;
