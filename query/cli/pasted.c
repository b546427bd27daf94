#include "query/cli/pasted.h"

#include "common/error.h"
#include "query/parse/parser.h"

static struct query query_of(const struct location *frame)
{
	struct query query = { .module = frame->module,
			       .build_id = frame->build_id,
			       .is_return = frame->role == ROLE_RETURN };
	const char *padded = frame->name;

	if (frame->kind == KERNEL_ADDRESS) {
		query.address = frame->address;
		query.has_address = true;
	} else if (frame->has_size && frame->offset == frame->size && scan_literal(&padded, "__pfx_")) {
		/* The end of a function's padding is the function itself. */
		query.name = padded;
	} else {
		query.name = frame->name;
		query.offset = frame->offset;
		query.size = frame->size;
		query.has_size = frame->has_size;
	}
	/* What points at a function's start is a pointer to it, and not the return from a call. */
	query.is_return &= query.has_address || query.offset;
	return query;
}

bool parse_pasted_frame(const char *line, location_list *locations, struct query *query)
{
	const struct location *frame = NULL;

	parse_lone_line((struct line){ .bytes = line, .length = strlen(line) }, locations);
	vector_each (location, locations) {
		if (frame || (location->kind != KERNEL_SYMBOL && location->kind != KERNEL_ADDRESS))
			return fail("only a single frame of a kernel is a query; --decode reads that line");
		frame = location;
	}
	if (frame)
		*query = query_of(frame);
	return frame;
}
