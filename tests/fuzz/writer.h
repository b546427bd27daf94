/* symdb's side of the targets that also use symq's: the two have types of the same name. */
#pragma once

struct symq_index;

/* As when a source is added to an object, here one that says the same. */
void rewrite_index(const struct symq_index *index);
void index_as_kernel(const char *path);
