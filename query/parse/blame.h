/* Picks the stack that a report holds to be at fault, as its stacks come. */
#pragma once

#include "query/crash/crash.h"
#include "query/parse/report_forms.h"

#define MAX_SUSPECTS 32

/* How surely a stack is the one at fault, in rising order. */
enum guilt {
	INNOCENT, /* it only detected or reported the trouble, or is that of another task than the report names */
	POSSIBLE,
	SUSPECTED,
	DECLARED, /* its heading says that it crashed */
};

/* Zero at the start of a crash. */
struct suspects {
	struct blame named[MAX_SUSPECTS];
	size_t named_count;
	size_t stack; /* the first of the most guilty, from 1; 0 if all are innocent */
	enum guilt guilt;
	uint64_t thread_number, thread_id; /* of the thread at which gdb stopped; 0 if it has not said */
};

/* Takes the task and the processors that a line of the report names. */
void suspects_add(struct suspects *suspects, const struct match *match);
void suspects_name_thread(struct suspects *suspects, const struct match *match);
/* Whether a heading is gdb's, of another thread than the one that it stopped at. In a core, that is its first. */
bool is_other_thread(const struct suspects *suspects, const struct match *heading);
bool is_suspected_cpu(const struct suspects *suspects, uint64_t cpu);
/* `guilt` is what its headings say, and `number` counts from 1. */
void suspects_weigh(struct suspects *suspects, enum culprit culprit, const struct stack *stack, enum guilt guilt,
		    size_t number);
/* `announced` is what the report has said of a stack that never came. */
struct blame suspects_blame(const struct suspects *suspects, const struct crash *crash, const struct stack *announced);
