/*
 * What a line of a log says. Lines come with any prefix, so each reader looks for its own shape anywhere in
 * the line, and at the words just before it.
 */
#pragma once

#include "common/line_reader.h"
#include "query/crash/location.h"
#include "query/parse/identity.h"

/* The line without what serial lines, terminals and mail add. Every reader below takes this form. */
const char *plain_line(text *plain, struct line line);

/* What follows the first `words` in the line, or NULL. */
static inline const char *after(const char *line, const char *words)
{
	const char *found = strstr(line, words);

	return found ? found + strlen(words) : NULL;
}

/* What earlier lines have said that bears on a later one. Zero at the start. */
struct trace_state {
	char pc[MAX_WORD]; /* the place of the latest register dump, until its trace's first frame */
	enum role pc_role;
	bool has_trapped;       /* a WARN or a BUG, until its register dump */
	bool in_trace;          /* the line before was a frame, or announced one */
	bool next_is_exact;     /* the next frame is no return address */
	unsigned next_register; /* of a dump that goes on in the next line; 0 if none does */
};

void read_kernel_frames(const char *line, struct trace_state *state, location_list *locations);
void read_registers(const char *line, struct trace_state *state, location_list *locations);

/* systemd-coredump lists build IDs before its frames. */
struct user_state {
	string_list names, build_ids;
};

void read_user_frames(const char *line, struct user_state *state, location_list *locations);
void user_state_deinit(struct user_state *state);

bool read_kernel_offset(const char *line, uint64_t *slide);
/* Seconds since boot. */
bool read_timestamp(const char *line, uint64_t *seconds);
/* The first line of an oops, which may come before the line that names the kernel. */
bool starts_report(const char *line);
