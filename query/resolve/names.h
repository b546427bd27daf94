/* Answers to names. Each function appends, and returns false only on an error. */
#pragma once

#include "query/crash/answer.h"
#include "query/resolve/query.h"

/* A symbol or a section, with the query's offset and size checked against it. */
bool answer_name(struct targets *targets, const target_list *candidates, const struct query *query,
		 struct answers *answers);
/* The same for one object. It keeps every mismatch. */
bool answer_name_in(struct targets *targets, struct target *target, const struct query *query, struct answers *answers);
/* The symbols whose raw or demangled name matches. */
bool answer_glob(struct targets *targets, struct target *target, const char *glob, struct answers *answers);

static inline bool names_other_build(const struct query *query, const struct target *target)
{
	return query->build_id && !has_build_id(target, query->build_id);
}
