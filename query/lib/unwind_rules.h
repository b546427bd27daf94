/* An index's unwind rules. index_component_state() of CHUNK_UNWIND_MAP says why one has none. */
#pragma once

#include "query/lib/index.h"
#include "schema/unwind_rule.h"

/* SYMQ_FOUND, SYMQ_ABSENT or SYMQ_ERROR. */
enum symq_status index_unwind_rule(const struct symq_index *index, uint64_t key, struct unwind_rule *rule);
/* The rule for the values of a range of CHUNK_UNWIND_MAP that has one. */
bool index_rule_of_range(const struct symq_index *index, const uint32_t values[MAP_VALUE_COUNT],
			 struct unwind_rule *rule);
/* SYMQ_FOUND if the code there is a signal trampoline, or a kernel's interrupt entry, by its rule. */
enum symq_status index_is_signal_frame(const struct symq_index *index, uint64_t key);
