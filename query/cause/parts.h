/* C expressions for the parts of variables, and of what pointers lead to. */
#pragma once

#include "query/cause/fault.h"
#include "query/lib/cold/types.h"

#define MAX_EXPRESSION_LENGTH 255

/* A variable, or what a pointer leads to. */
struct whole {
	char name[MAX_EXPRESSION_LENGTH + 1]; /* of the variable, or of the pointer */
	struct type type;
	bool is_pointed_to, is_reference;
	uint64_t address;
	bool has_address;
};

struct part {
	char name[MAX_EXPRESSION_LENGTH + 1]; /* as `s->bytes`, or `s->a or s->b` where members share the place */
	struct type type;
	struct whole whole;
	uint64_t offset;
	bool is_exact; /* it is one member or element, from its first byte */
};

/* False if the type is no pointer's, or the name too long. */
bool whole_pointed_to(const struct fault *fault, const char *name, const struct type *pointer, struct whole *whole);
bool whole_variable(const struct symq_index *index, const char *name, uint32_t type, struct whole *whole);
/*
 * The part that an access at this offset starts with; false in a hole or past the end. With `may_be_array`, a pointer
 * may lead to the first of several. The access's size may be 0 for unknown.
 */
bool find_part(const struct whole *whole, uint64_t offset, uint64_t access_size, bool may_be_array, struct part *part);
/* Turns each `[3]` from this position on into `[...]`. False if that does not fit. */
bool hide_subscripts(char name[MAX_EXPRESSION_LENGTH + 1], size_t from);
