/* A unit's line table, with each sequence on its own: after linking, several may claim one address. */
#pragma once

#include "build-db/dwarf/unit.h"

#define NO_FILE UINT32_MAX

/* Holds from its address up to the next row's. */
struct line_row {
	uint64_t address;
	uint32_t file, line, column;
};
typedef VECTOR(struct line_row) line_rows;

/* The rows of one run of code, at rising addresses. It is never empty. */
struct sequence {
	uint64_t start, end;
	size_t first_row, end_row;
	struct line_row opening; /* its very first row, which a later one at that address may have replaced */
};

struct source_file {
	const char *name;   /* NULL if unknown */
	const char *folder; /* may be NULL, or relative to the unit's */
};

struct line_table {
	VECTOR(const char *) folders;
	VECTOR(struct source_file) files;
	VECTOR(struct sequence) sequences; /* in the table's order */
	line_rows rows;
};

/* Each replaces the table's content, and reuses its memory. A unit without a line table gives an empty one. */
bool read_line_table(const struct dwarf_unit *unit, struct line_table *table);
bool read_source_files(const struct dwarf_unit *unit, struct line_table *table);
void line_table_deinit(struct line_table *table);
