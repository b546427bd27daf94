/* The lines around a frame, from a source tree. */
#pragma once

#include "common/memory.h"
#include "query/lib/symq.h"

struct excerpt {
	char *path; /* NULL if the tree has no such file */
	uint32_t first_line;
	string_list lines;  /* none if the file does not fit the frame */
	const char *misfit; /* why not: what follows the path or the tree's name in a sentence */
};

/*
 * Takes the longest tail of the frame's path that is in the tree and fits the frame: many projects have a `util.c`.
 * No path from an index leads out of the tree.
 */
void read_excerpt(const char *tree, const struct symq_frame *frame, struct excerpt *excerpt);
void excerpt_deinit(struct excerpt *excerpt);
