/* From source to code: the reverse of a lookup. No table serves it, so each search is one pass over the index. */
#pragma once

#include "query/lib/index.h"

/* Adjacent bytes of code in one symbol, or in one stretch of nameless code. */
struct code_run {
	struct symq_location start;
	uint64_t length;
	uint32_t copy; /* the scope of an inlined copy that it belongs to; 0 in a search for a line */
};

/* Sees the runs in the order of their keys. Returns false, with an error set, to stop the search. */
typedef bool run_visitor(void *context, const struct code_run *run);

struct line_search {
	const char *file; /* whole trailing components of the path */
	uint32_t line;
	/* What the searches so far have met. */
	bool has_file;
	uint32_t next_line; /* the lowest later line that has code, or 0 */
};

/* The code that has the line in any of its frames. False on an error. */
bool index_each_run_of_line(const struct symq_index *index, struct line_search *search, run_visitor *visit,
			    void *context);

struct inlined_search {
	bool (*is_wanted)(void *context, const char *name);
	void *context;
};

/* The code of every inlined copy of the wanted functions. False on an error. */
bool index_each_inlined_run(const struct symq_index *index, const struct inlined_search *search, run_visitor *visit,
			    void *context);

/* Whether any name or path in the index has this part: SYMQ_FOUND, SYMQ_ABSENT or SYMQ_ERROR. It is quick. */
enum symq_status index_has_text(const struct symq_index *index, const char *part);
