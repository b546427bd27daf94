#include "query/cli/pasted.h"

#include "common/error.h"
#include "query/parse/parser.h"
#include "query/parse/plain_line.h"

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
		/* An offset at the end of `__pfx_f` is the start of f. */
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

/* People cut the size off a frame, which no dialect of a log does. */
static bool parse_shortened_frame(const char *line, location_list *locations, struct query *query)
{
	const char *place = skip_blanks(skip_prefix(line));
	bool is_return = scan_literal(&place, "? ");

	if (!is_return && !scan_literal(&place, "RIP: ") && !scan_literal(&place, "pc : "))
		return fail("cannot parse it; " QUERY_FORMS);
	vector_push(locations, (struct location){ .text = must_copy(skip_blanks(place)) });
	if (!parse_query(vector_last(locations)->text, IN_HEX, query))
		return false;
	query->is_return = is_return && (query->has_address || query->offset);
	return true;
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
	if (!frame)
		return parse_shortened_frame(line, locations, query);
	*query = query_of(frame);
	return true;
}
