/* One compilation unit's lines and inline chains. */
#pragma once

#include "build-db/read/call_tree.h"

struct unit {
	uint64_t offset; /* of its DIE */
	uint64_t size;   /* from there to its end, within the section */
	map_rows rows;   /* their scopes are the unit's own */
	struct record_set scopes;
	const char *folder;
	size_t libdw_bytes; /* about what reading it left in the handle */
	char *error;        /* why it has no rows */
	bool lacks_dwo;
};

void read_unit(struct dwarf_context *context, Dwarf *dwarf, struct unit *unit);
void unit_deinit(struct unit *unit);
