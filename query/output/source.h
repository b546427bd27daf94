/* The lines around a frame, from a source tree. */
#pragma once

#include "common/memory.h"

struct excerpt {
	char *path; /* NULL if the tree has no such file */
	uint32_t first_line;
	string_list lines; /* none if the file is shorter */
};

/* Takes the longest tail of `file` that is in the tree. No path from an index leads out of it. */
void read_excerpt(const char *tree, const char *file, uint32_t line, struct excerpt *excerpt);
void excerpt_deinit(struct excerpt *excerpt);
