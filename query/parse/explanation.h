/* Gathers a crash's own words, from the lines before its title and after it. */
#pragma once

#include "common/scan.h"
#include "common/text.h"

/* Zero at the start. */
struct explanation {
	text words; /* its lines, with newlines between them */
	unsigned line_count;
};

/* Lines that repeat an earlier one, that have no letter or that come after the first few are left out. */
void explanation_add(struct explanation *explanation, struct span line);
/* Empties it. The caller frees the result, which is NULL if it had no line. */
char *explanation_take(struct explanation *explanation);
