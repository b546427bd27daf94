/* A question, as typed or as found in a log. */
#pragma once

#include "common/util.h"

#define QUERY_FORMS                                                                                                    \
	"a query is ADDRESS, NAME, NAME+0xOFF, NAME+0xOFF/0xSIZE, .SECTION+0xOFF or FILE:LINE, and may end in "        \
	"[MODULE]"

struct query {
	const char *name;              /* a symbol or a section; NULL for what can only be an address */
	const char *module, *build_id; /* from `[module build-id]`; may be NULL */
	uint64_t address, offset, size;
	bool has_address; /* with a name too, the word may be either */
	bool has_size;
	bool is_return;
	/* Where the name reads as FILE:LINE, the length of FILE. Otherwise 0. */
	size_t file_length;
	uint32_t line;
	/* An offset such as `199` was read as hex, and would be another number in decimal. */
	bool may_be_decimal;
};

/* How an offset or a size without `0x` is read. */
enum radix {
	IN_HEX,
	IN_DECIMAL
};

/* Cuts `text` up, and points into it. */
bool parse_query(char *text, enum radix radix, struct query *query);
