/* Tells a log whose entries are in reverse order, as `journalctl -r` prints them, by its times and its first report. */
#pragma once

#include "common/line_reader.h"

#define MAX_TIME_LENGTH 32

enum order_event {
	SAW_OTHER,
	SAW_TITLE,
	SAW_HEADING, /* or a `CPU:` line */
	SAW_FRAME,
};

/* Zero at the start. */
struct line_order {
	char time[MAX_TIME_LENGTH]; /* of the latest entry */
	int votes;                  /* for the reverse order, less those against it. A clear lead is final. */
	enum order_event latest;    /* never SAW_OTHER after the first */
	bool follows_frame;         /* the latest heading did */
	bool matters;               /* a report has several entries */
};

/* Returns whether the line has an entry's time, while the order is still in doubt or reversed. */
bool order_take_time(struct line_order *order, struct line line);
/* For an entry that is a part of a report. */
void order_take_event(struct line_order *order, enum order_event event);
bool is_in_doubt(const struct line_order *order);
bool is_reversed(const struct line_order *order);
