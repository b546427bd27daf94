/* From `NAME[+OFFSET] [MODULE]` to the definitions of that type. */
#pragma once

#include "query/lib/cold/types.h"
#include "query/resolve/resolve.h"

struct type_answer {
	struct target *target;
	struct type type;
};

struct type_query {
	char *name, *module; /* `module` may be NULL */
	uint64_t offset;
	bool has_offset;
	VECTOR(struct type_answer) answers;
	char *note; /* why there are none, or why there may be more; may be NULL */
};

/* Fills a zeroed query. Deinit it even after a failure. */
bool parse_type_query(const char *typed, struct type_query *query);
/* Modules are searched only where their kernel has no such type, since they repeat its types. */
bool resolve_type_query(struct resolver *resolver, struct type_query *query);
void type_query_deinit(struct type_query *query);
