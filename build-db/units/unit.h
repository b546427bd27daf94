/* One compilation unit's lines and inline chains. */
#pragma once

#include "build-db/lines/folded.h"

struct unit {
	const struct unit_header *header;
	map_rows rows; /* their scopes are the unit's own */
	VECTOR(struct call_scope) scopes;
	uint32_t scopes_before; /* in the object, once the units are joined */
	code_starts starts;
	const char *folder;
	char *error;            /* why it has no rows, or no inline chains */
	bool lacks_dwo;         /* it has lines all the same */
	bool is_unsure_of_zero; /* no function vouches for its rows at key 0 */
};

/* What one thread keeps from unit to unit. */
struct unit_reader *unit_reader_create(struct dwarf_context *context);
void unit_reader_destroy(struct unit_reader *reader);

void read_unit(struct unit_reader *reader, struct unit *unit);
void unit_deinit(struct unit *unit);
