/*
 * Puts together the logs that pstore has saved. The kernel writes a dump of its log in parts, the last part first, and
 * writes one dump at an oops and another, which overlaps it, at the panic. systemd's archive has each part twice.
 */
#pragma once

#include "query/input/input.h"

struct line_origin {
	const char *file;
	uint64_t line;
};

struct pstore_log {
	text lines;                         /* without their levels and the parts' headers */
	VECTOR(struct line_origin) origins; /* one for each line */
	bool lacks_part;
};

struct pstore_part;

/* Zero at the start. */
struct pstore {
	VECTOR(struct pstore_part) parts;
	VECTOR(struct pstore_log) logs;
	size_t size;
	uint64_t searched; /* bytes, for overlaps */
};

/* Whether both have pstore's names, and lie in one folder, or in two that differ only in numbers, as systemd's do. */
bool is_same_pstore(const char *path, const char *other);
bool is_pstore_input(const struct input *input, const char *path);
/* Reads all of the input. `file` must outlive the pstore. */
bool pstore_add(struct pstore *pstore, struct input *input, const char *file);
/* Fills `logs`, with one for each boot. */
void pstore_join(struct pstore *pstore);
/* `line` counts from 1. */
struct line_origin origin_of_line(const struct pstore_log *log, uint64_t line);
void pstore_deinit(struct pstore *pstore);
