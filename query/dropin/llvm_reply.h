/* llvm-symbolizer's requests, and the three styles of its replies. */
#pragma once

#include "query/dropin/dropin.h"

enum style {
	STYLE_LLVM,
	STYLE_GNU,
	STYLE_JSON
};

enum request_kind {
	REQUEST_CODE,
	REQUEST_DATA,
	REQUEST_FRAME
};

struct opened_file {
	char *path;
	struct target *target; /* NULL if it could not be read */
	char *error;
};

struct symbolizer {
	struct dropin dropin;
	const char *path;
	enum style style;
	bool skips_line_zero;
	VECTOR(struct opened_file) files;
	int left_in_array; /* JSON answers to arguments form an array; 0 for stdin */
	text name;
};

struct request {
	enum request_kind kind;
	const char *path;
	uint64_t address;   /* or the offset from the symbol */
	const char *symbol; /* NULL for an address */
	bool is_valid;
};

struct reply {
	struct answer answer;
	struct frames frames; /* for a symbol, one for each of its definitions */
	bool is_approximate;  /* the first frame's line is that of earlier code */
	const char *error;
};

void put_reply(struct symbolizer *tool, const struct request *request, const struct reply *reply);
