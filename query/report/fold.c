#include "query/report/fold.h"

#define MAX_PERIOD 32
#define LEAST_FOLDED_FRAMES 4

static int compare_locations(const struct location *a, const struct location *b)
{
	ORDER_BY(a->address, b->address);
	ORDER_BY(a->is_unreliable, b->is_unreliable);
	return strcmp(or_empty(a->text), or_empty(b->text));
}

struct repetition find_repetition(const location_list *locations, size_t first)
{
	const struct location *frames = locations->items + first;
	size_t count = locations->count - first;

	/* The shortest period that folds enough frames is taken. */
	for (size_t period = 1; period <= MAX_PERIOD && period < count; period++) {
		size_t matched = 0;

		while (period + matched < count && !compare_locations(&frames[matched], &frames[period + matched]))
			matched++;
		if (matched / period * period >= LEAST_FOLDED_FRAMES)
			return (struct repetition){ period, matched / period };
	}
	return (struct repetition){ 1, 0 };
}

static int compare_frames(const struct stack *a, const struct stack *b)
{
	ORDER_BY(a->is_crashed, b->is_crashed);
	ORDER_BY(a->locations.count, b->locations.count);
	for (size_t i = 0; i < a->locations.count; i++) {
		int order = compare_locations(&a->locations.items[i], &b->locations.items[i]);

		if (order)
			return order;
	}
	return strcmp(or_empty(a->note), or_empty(b->note));
}

static int compare_stacks(const void *left, const void *right, void *stacks)
{
	size_t a = *(const size_t *)left;
	size_t b = *(const size_t *)right;

	return compare_frames((struct stack *)stacks + a, (struct stack *)stacks + b) ?: (a > b) - (a < b);
}

struct twin *find_twins(const struct crash *crash)
{
	struct stack *stacks = crash->stacks.items;
	struct twin *twins = must_allocate(crash->stacks.count, sizeof(*twins));
	auto_free size_t *order = must_allocate(crash->stacks.count, sizeof(*order));

	for (size_t i = 0; i < crash->stacks.count; i++)
		order[i] = i;
	qsort_r(order, crash->stacks.count, sizeof(*order), compare_stacks, stacks);
	for (size_t i = 1; i < crash->stacks.count; i++)
		if (!stacks[order[i]].is_crashed && !compare_frames(&stacks[order[i - 1]], &stacks[order[i]])) {
			twins[order[i - 1]].next = order[i];
			twins[order[i]].is_repeat = true;
		}
	return twins;
}
