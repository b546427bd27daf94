/*
 * What --gc-sections leaves in DWARF. Linkers put discarded code at 0, 1 or -1, and gold at 0 plus its offset in the
 * discarded section. Live code may have those addresses too, and then the symbols tell the two apart.
 */
#pragma once

#include "build-db/dwarf/line_table.h"
#include "build-db/read/dwarf_context.h"

/* Of one unit. */
struct leftovers {
	const struct dwarf_context *context;
	interval_list doubtful; /* what sequences cover that start at 0, or outside code */
	interval_list certain;  /* what the others cover */
	bool has_function_at_zero;
};

void find_low_functions(const struct object *object, struct dwarf_context *context);
void find_leftovers(const struct line_table *table, struct leftovers *leftovers);
/* For a function's range that starts in code. `symbol` is its name as a symbol has it, or NULL if that is unknown. */
bool is_live_function(struct leftovers *leftovers, const struct interval *range, const char *symbol);
/* Whether code without an entry, from 0 to `end`, would fit the symbols. */
bool may_be_code_at_zero(const struct dwarf_context *context, uint64_t end);
void leftovers_deinit(struct leftovers *leftovers);
