#include "query/vmcore/extents.h"

#define MAX_OVERLAPS 256

struct numbered_extent {
	struct extent extent;
	size_t number;
};

static uint64_t end_of(const struct extent *extent)
{
	return extent->start + min_u64(extent->size, UINT64_MAX - extent->start);
}

bool flatten_extents(extent_list *extents)
{
	size_t count = extents->count;
	auto_free struct numbered_extent *sorted = must_allocate(count + 1, sizeof(*sorted));
	const struct numbered_extent *open[MAX_OVERLAPS];
	size_t open_count = 0;
	size_t next = 0;

	for (size_t i = 0; i < count; i++)
		sorted[i] = (struct numbered_extent){ extents->items[i], i };
	sort_by_key(sorted, count, sizeof(*sorted));
	extents->count = 0;
	for (uint64_t at = 0, end; next < count || open_count; at = end) {
		const struct numbered_extent *latest = NULL;

		for (; next < count && sorted[next].extent.start <= at; next++) {
			if (open_count == MAX_OVERLAPS)
				return false;
			open[open_count++] = &sorted[next];
		}
		for (size_t i = open_count; i--;)
			if (end_of(&open[i]->extent) <= at)
				open[i] = open[--open_count];
			else if (!latest || open[i]->number > latest->number)
				latest = open[i];
		end = next < count ? sorted[next].extent.start : UINT64_MAX;
		if (!latest)
			continue;
		end = min_u64(end, end_of(&latest->extent));
		vector_push(extents,
			    (struct extent){ at, end - at, latest->extent.target + (at - latest->extent.start) });
	}
	return true;
}

struct extent extent_from(const extent_list *extents, uint64_t number)
{
	size_t count = vector_count_up_to(extents, number);
	const struct extent *extent = count ? &extents->items[count - 1] : NULL;

	if (!extent || number - extent->start >= extent->size)
		return (struct extent){ 0 };
	return (struct extent){ number, extent->size - (number - extent->start),
				extent->target + (number - extent->start) };
}
