#include "build-db/model/intervals.h"

static void heap_push(interval_list *heap, struct interval interval)
{
	size_t place = heap->count;

	vector_push(heap, interval);
	for (; place && heap->items[(place - 1) / 2].value < interval.value; place = (place - 1) / 2)
		heap->items[place] = heap->items[(place - 1) / 2];
	heap->items[place] = interval;
}

static void heap_pop(interval_list *heap)
{
	struct interval last = heap->items[--heap->count];
	size_t place = 0;

	for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
		if (child + 1 < heap->count && heap->items[child + 1].value > heap->items[child].value)
			child++;
		if (heap->items[child].value <= last.value)
			break;
		heap->items[place] = heap->items[child];
	}
	heap->items[place] = last;
}

static void append(interval_list *flat, struct interval piece)
{
	if (flat->count && vector_last(flat)->end == piece.start && vector_last(flat)->value == piece.value)
		vector_last(flat)->end = piece.end;
	else
		vector_push(flat, piece);
}

/* Most intervals overlap no other, and need no heap. Returns the first that does. */
static size_t append_lone(const interval_list *intervals, size_t next, interval_list *flat)
{
	for (; next + 1 < intervals->count && intervals->items[next].end <= intervals->items[next + 1].start; next++)
		if (intervals->items[next].start < intervals->items[next].end)
			append(flat, intervals->items[next]);
	return next;
}

void flatten_intervals(interval_list *intervals)
{
	interval_list flat = { 0 };
	interval_list open = { 0 };
	uint64_t position = 0;

	vector_sort_by_key(intervals);
	vector_reserve(&flat, intervals->count);
	for (size_t next = 0; next < intervals->count || open.count;) {
		if (!open.count) {
			next = append_lone(intervals, next, &flat);
			position = next < intervals->count ? intervals->items[next].start : position;
		}
		while (next < intervals->count && intervals->items[next].start <= position)
			heap_push(&open, intervals->items[next++]);
		while (open.count && open.items[0].end <= position)
			heap_pop(&open);
		if (!open.count)
			continue;
		uint64_t end =
			min_u64(open.items[0].end, next < intervals->count ? intervals->items[next].start : UINT64_MAX);

		append(&flat, (struct interval){ position, end, open.items[0].value });
		position = end;
	}
	vector_free(&open);
	vector_free(intervals);
	*intervals = flat;
}
