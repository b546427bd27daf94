/* Identical code folding: a linker gives several functions, and so several line sequences, one address. */
#pragma once

#include "build-db/lines/call_tree.h"

/* A sequence of live code, as one unit describes it. */
struct code_start {
	uint64_t key;
	uint64_t name_hash; /* of the unit's function there; 0 if it has none */
	uint32_t line;
	bool is_repeated; /* within the unit */
};
typedef VECTOR(struct code_start) code_starts;

/* Both take the sequences sorted by their starts. */
void list_code_starts(const struct line_table *table, const struct call_tree *tree, code_starts *starts);
/* Of the `count` sequences that start together, the one that belongs to the function which the tree has there. */
const struct sequence *choose_sequence(const struct line_table *table, const struct call_tree *tree,
				       const struct sequence *first, size_t count);

/* Records a fact wherever the starts of all units show that different functions share their code. */
void mark_shared_code(code_starts *starts, struct object *object);
