/* A long list of queries is nearly always plain addresses. Most of those are answered ahead, on several threads. */
#pragma once

#include "common/line_reader.h"
#include "query/output/output.h"
#include "query/resolve/address_run.h"

/* With fewer, starting the threads would take a tenth of the time. With more, their output would leave the cache. */
#define MAX_LIST_PARTS 256

struct list_part {
	struct address_run run;
	const char *lines[MAX_RUN_LENGTH];
	struct output output;
	size_t ends[MAX_RUN_LENGTH + 1]; /* in the output, before and after each answer */
};

/* All zeros is empty. */
struct address_list {
	struct list_part *parts;
	size_t part_count;
	_Atomic size_t next_part, next_thread;
};

/* Takes the lines at hand that are just `0x` and hex digits, until the reader's next read. False if there are none. */
bool take_address_list(struct address_list *list, struct line_reader *reader);
/* In the form of `like`. */
void answer_address_list(struct address_list *list, struct resolver *resolver, const struct output *like,
			 bool is_return);
void address_list_deinit(struct address_list *list);

/* Empty for an address of which there is more to say, and which must be asked like any query. */
static inline struct span ready_answer(const struct list_part *part, size_t position)
{
	size_t length = part->ends[position + 1] - part->ends[position];

	return (struct span){ length ? part->output.buffer.items + part->ends[position] : NULL, length };
}
