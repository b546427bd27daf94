/*
 * What --gc-sections leaves in DWARF. Linkers put discarded code at 0, 1 or -1, and gold at 0 plus its offset in the
 * discarded section. Live code may have those addresses too, and then the symbols tell the two apart.
 */
#pragma once

#include "build-db/dwarf/line_table.h"
#include "build-db/lines/dwarf_context.h"

/* Of one unit. */
struct discarded_code {
	const struct dwarf_context *context;
	interval_list doubtful; /* the addresses of the line sequences that start at 0, or outside code */
	interval_list certain;  /* those of its other sequences */
	bool has_function_at_zero;
};

void find_low_functions(const struct object *object, struct dwarf_context *context);
void find_discarded_code(const struct line_table *table, struct discarded_code *discarded);
/* For a function's range that starts in code. `symbol` is its name as a symbol has it, or NULL if that is unknown. */
bool is_live_function(struct discarded_code *discarded, const struct interval *range, const char *symbol);
/* Whether code without an entry, from 0 to `end`, would fit the symbols. */
bool may_be_code_at_zero(const struct dwarf_context *context, uint64_t end);
void discarded_code_deinit(struct discarded_code *discarded);
