/* Location lists: where a variable is, for each stretch of code. */
#pragma once

#include "build-db/dwarf/unit.h"

struct located {
	uint64_t start, end;
	struct cursor expression;
};
typedef VECTOR(struct located) location_entries;

/*
 * Appends the entries of the list that a value other than a block leads to. They are as the file has them, and may be
 * empty. A default location has all addresses, and comes last.
 */
bool read_location_list(const struct dwarf_unit *unit, bool is_split, const struct dwarf_value *where,
			location_entries *entries);
