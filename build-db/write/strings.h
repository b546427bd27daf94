/* The string table. A string that is another's tail is stored in it. */
#pragma once

#include "build-db/model/intern.h"
#include "common/text.h"

struct string_table {
	struct record_set strings; /* of pointers */
	uint64_t *offsets;         /* by number */
};

/* The number of a string, or 0 for NULL. Strings are stored in the order in which they were first added. */
uint32_t string_table_add(struct string_table *table, const char *string);
/* Fills in the offsets. */
void string_table_lay_out(struct string_table *table, text *bytes);
void string_table_deinit(struct string_table *table);
