/* A report's stacks, as text. */
#pragma once

#include "query/report/report.h"

/* Returns false if it met a damaged index, which it marks in the output. */
bool put_text_stacks(struct output *output, const struct report *report);
