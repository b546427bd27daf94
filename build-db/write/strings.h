/* The string table. A string that is another's tail is stored in it. */
#pragma once

#include "build-db/model/intern.h"
#include "common/text.h"

struct string_table {
	struct record_set strings; /* of pointers */
	VECTOR(uint32_t) cells;    /* the number of each cell's string, in the order of the cells */
	size_t next_cell;
	uint64_t *offsets; /* by number */
};

/*
 * Before the table is laid out, notes that a cell needs this string, which may be NULL. Afterwards, gives the
 * offsets of the same cells in the same order. Strings are stored in the order of their first coming.
 */
uint64_t string_table_cell(struct string_table *table, const char *string);
/* Fills in the offsets. */
void string_table_lay_out(struct string_table *table, text *bytes);
void string_table_deinit(struct string_table *table);
