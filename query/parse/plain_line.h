/* Undoes what serial lines, terminals, log shippers, web pages and mail do to a log's lines. */
#pragma once

#include "common/line_reader.h"

/*
 * Fills `plain` with the lines that `line` was made from, usually one, and returns how many there are. Each ends in
 * a NUL, has no tabs, and has no blanks at its end.
 */
size_t make_plain(text *plain, struct line line);

/* Where the message starts, after timestamps, syslog's tag and mail's quoting. An unknown prefix is not skipped. */
const char *skip_prefix(const char *line);
/* Whether a line that has no NUL starts with a time in brackets, or with a date. */
bool starts_with_stamp(const char *bytes, size_t length);
/* Reads dmesg's `[seconds.fraction]`. */
bool scan_timestamp(const char **cursor, uint64_t *seconds);
/* A number of its own for each `[ T12]` or `[ C1]`, and 0 for any other text. `next` follows the bracket. */
uint64_t read_caller(const char *next);
/* The same for syslog's `DATE HOST PROGRAM[ID]:` and `DATE HOST kernel:`. It steps over the latter. */
uint64_t read_syslog_tag(const char **cursor);
#define TAGGED_CALLER (1ULL << 63) /* is set in each such number */
