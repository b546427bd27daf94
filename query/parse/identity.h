/* The lines that say which kernel ran, and where. */
#pragma once

#include "common/util.h"

#define MAX_WORD 128

/* Which build a log says that it is from. Empty where it does not. */
struct identity {
	char release[MAX_WORD], build_number[MAX_WORD], version[MAX_WORD], build_id[MAX_WORD];
};

/* `Linux version ...`, whether in a log or in an index. */
bool read_banner(const char *line, struct identity *identity);
/* The `CPU:` line of a report, or the one that a hung task's or lockdep's has instead. */
bool read_report_header(const char *line, struct identity *identity);
/* Adds what follows a release: ` #1 SMP Debian 6.1.176-1`, and perhaps a build ID. */
void read_build(const char *cursor, struct identity *identity);
/* The letters after `Tainted:`, which the caller frees; NULL if the line has none. */
char *read_taint(const char *line);
bool read_kernel_offset(const char *line, uint64_t *slide);
/* Whether the two cannot be one build. */
bool identities_differ(const struct identity *a, const struct identity *b);
