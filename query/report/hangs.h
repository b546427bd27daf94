/* What a report says of states, locks and deadlocks, and of a kernel's uptime and memory. */
#pragma once

#include "query/report/fold.h"
#include "query/report/report.h"

/* Lines for the report's head. */
void put_text_deadlocks(struct output *output, const struct crash *crash);
void put_text_usage(struct output *output, const struct kernel_usage *usage);
/* Lines under the heading of stack `number`, for it and its twins. */
void put_text_waits(struct output *output, const struct crash *crash, const struct twin *twins, size_t number);

/* Fields of a report's object, and of a stack's. What is unknown is left out. */
void put_json_deadlocks(text *buffer, const struct crash *crash);
void put_json_usage(text *buffer, const struct kernel_usage *usage);
void put_json_wait(text *buffer, const struct stack *stack);

/* text.c: the start of a line of the head. */
void put_label(struct output *output, const char *label);
