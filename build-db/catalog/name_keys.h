/* The keys under which the filter of names knows an object. */
#pragma once

#include "common/memory.h"
#include "query/lib/index.h"

typedef VECTOR(uint64_t) word_list;

/* Appends an entry for each key of the index, with this object number. Some may repeat. False after damage. */
bool add_name_keys(const struct symq_index *index, uint64_t object, word_list *entries);
