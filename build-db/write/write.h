/* From a normalized object to the bytes of its index. docs/index-format.md specifies them. */
#pragma once

#include "build-db/model/object.h"
#include "common/text.h"

struct symq_index;

/* The same object gives the same bytes, however its functions and scopes were numbered. Frees the object's lines. */
bool encode_index(struct object *object, text *bytes);
/*
 * Fails if the index has a chunk or a column that encode_index() would not write, or is of a later revision, which may
 * have rows or flags that we do not know.
 */
bool can_rewrite_index(const struct symq_index *index);
