/* A function's record, which holds its variables and its calls. All lives until the index is closed. */
#pragma once

#include "query/lib/cold/blocks.h"
#include "query/lib/expression.h"

struct function_record {
	const struct symq_index *index;
	uint64_t entry;          /* the key at which it is called */
	uint64_t shift;          /* see index_cold_shift() */
	bool has_all_tail_calls; /* the compiler says that it makes no tail call but those listed */
	struct cursor targets, calls, declarations, scopes;
};

/* The function whose code holds the key, be it in a part such as `f.cold`. Absent where the index has no variables. */
enum symq_status find_function_record(const struct symq_index *index, uint64_t key, struct function_record *function);

/* For this folder. */

static inline struct expression next_expression(struct cursor *cursor)
{
	struct cursor bytes = cursor_part(cursor, cursor_uleb128(cursor));

	return (struct expression){ bytes.next, cursor_left(&bytes) };
}

/* What all copies of a variable have in common. The name of a function that is called is stored as one too. */
struct stored_declaration {
	const char *name;
	uint32_t type, position;
};

bool index_declaration(const struct symq_index *index, uint64_t number, struct stored_declaration *declaration);
