#include "query/parse/line_order.h"

#include "query/parse/plain_line.h"

#define CLEAR_LEAD 3
#define MONTH_LENGTH 3

bool is_in_doubt(const struct line_order *order)
{
	return abs(order->votes) < CLEAR_LEAD;
}

static void vote(struct line_order *order, int votes)
{
	if (is_in_doubt(order))
		order->votes += votes;
}

/* The start of the time, which sorts as text among others of its length. NULL if the line has none. */
static const char *find_time(struct line line)
{
	static const char key[] = "__REALTIME_TIMESTAMP";
	const char *field =
		line.length && strchr("{\"_", *line.bytes) ? memmem(line.bytes, line.length, key, strlen(key)) : NULL;

	if (field)
		return field + strlen(key);
	if (starts_with_stamp(line.bytes, line.length))
		return line.bytes;
	/* The forms `verbose` and `short-full` start with the day's name, and `short-unix` with ten digits. */
	if (line.length > strlen("Mon 2026-") && line.bytes[MONTH_LENGTH] == ' ' &&
	    line.bytes[strlen("Mon 2026")] == '-')
		return line.bytes + MONTH_LENGTH;
	return line.length > strlen("1767225600.") && *line.bytes == '1' && line.bytes[strlen("1767225600")] == '.'
		       ? line.bytes
		       : NULL;
}

bool order_take_time(struct line_order *order, struct line line)
{
	if (order->votes <= -CLEAR_LEAD)
		return false;
	line = line_trimmed(line);

	const char *start = find_time(line);
	char time[MAX_TIME_LENGTH] = { 0 };

	if (!start)
		return false;
	memcpy(time, start, min_u64(sizeof(time) - 1, (size_t)(line.bytes + line.length - start)));
	time[MONTH_LENGTH + strspn(time + MONTH_LENGTH, "0123456789 :-.,T\"")] = 0;
	if (strlen(time) == strlen(order->time) && !equal(time, order->time))
		vote(order, strcmp(time, order->time) < 0 ? 1 : -1);
	memcpy(order->time, time, sizeof(time));
	return true;
}

/* A whole report may have one time. Its title comes before its heading, and that before its frames. */
void order_take_event(struct line_order *order, enum order_event event)
{
	if (order->latest == SAW_HEADING && event == SAW_FRAME)
		vote(order, -CLEAR_LEAD);
	else if (order->latest == SAW_HEADING && event == SAW_TITLE && order->follows_frame)
		vote(order, CLEAR_LEAD);
	if (event == SAW_HEADING && order->latest != SAW_HEADING)
		order->follows_frame = order->latest == SAW_FRAME;
	order->latest = event ?: order->latest;
	order->matters = true;
}

bool is_reversed(const struct line_order *order)
{
	return order->votes >= CLEAR_LEAD && order->matters;
}
