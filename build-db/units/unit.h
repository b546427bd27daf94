/* One compilation unit's lines and inline chains. */
#pragma once

#include "build-db/lines/folded.h"
#include "build-db/variables/unit_variables.h"

struct unit {
	const struct unit_header *header;
	map_rows rows; /* their scopes are the unit's own */
	VECTOR(struct call_scope) scopes;
	uint32_t scopes_before; /* in the object, once the units are joined */
	code_starts starts;
	struct unit_types types;
	struct unit_variables variables;
	const char *folder;
	char *error;            /* why it has no rows, or no inline chains */
	char *cold_error;       /* why it lacks types, variables or calls */
	bool lacks_dwo;         /* it has lines all the same */
	bool is_unsure_of_zero; /* no function vouches for its rows at key 0 */
};

/* What one thread keeps from unit to unit. */
struct unit_reader *unit_reader_create(struct dwarf_context *context);
void unit_reader_destroy(struct unit_reader *reader);

void read_unit(struct unit_reader *reader, struct unit *unit);
/* After a thread's last unit. */
bool read_remaining_types(struct unit_reader *reader);
void unit_deinit(struct unit *unit);
