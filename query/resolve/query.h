/* A question, as typed or as found in a log. */
#pragma once

#include "common/util.h"

struct query {
	const char *name;              /* a symbol or a section; NULL for what can only be an address */
	const char *module, *build_id; /* from `[module build-id]`; may be NULL */
	uint64_t address, offset, size;
	bool has_address; /* with a name too, the word may be either */
	bool has_size;
	bool is_return;
};

/* Cuts `text` up, and points into it. */
bool parse_query(char *text, struct query *query);
