/* From a query to its answers, under the command's options. */
#pragma once

#include "query/resolve/addresses.h"
#include "query/resolve/choose.h"
#include "query/resolve/query.h"
#include "query/space/loaders.h"

/* Where to look, and what a number is. NULL and false where the user did not say. */
struct resolver_options {
	const char *folder;
	struct choice choice;
	const char *kallsyms, *modules, *maps;
	uint64_t slide;
	bool has_slide, file_offset, explain, decimal;
	struct services services;
};

struct resolver {
	struct resolver_options options;
	struct targets targets;
	struct scope scope;
	module_list modules;
	struct symq_space *space; /* from the options; NULL if they give no runtime addresses */
	bool is_in_dump;          /* the space is a dump's own */
};

/* It may not be moved. Deinit it even after a failure. */
bool resolver_init(struct resolver *resolver, const struct resolver_options *options);
void resolver_deinit(struct resolver *resolver);

/* The kernel that a kallsyms copy or a dump names; NULL if there is none. */
static inline const struct image *resolver_kernel(const struct resolver *resolver)
{
	return resolver->space ? resolver->space->kernel : NULL;
}

/* That kernel narrows the scope, unless single objects were chosen. */
static inline struct scope *resolver_scope(struct resolver *resolver)
{
	return resolver_kernel(resolver) && (resolver->scope.with_modules || resolver->scope.is_everything ||
					     resolver->scope.is_open)
		       ? &resolver->space->kernel_scope
		       : &resolver->scope;
}

/* How the options say to read a number. */
static inline enum reading chosen_reading(const struct resolver *resolver)
{
	return resolver->space ? READING_RUNTIME : resolver->options.file_offset ? READING_FILE_OFFSET : READING_LINK;
}

/*
 * For a link address that very many objects span, answers from `limit` of them and counts the others. Returns false,
 * with no answers, if the query is not of that kind or the sample finds nothing: resolve() then has the whole answer.
 */
bool resolve_sample(struct resolver *resolver, const struct query *query, unsigned limit, struct answers *answers);
/* Both are false on an error, such as a damaged index. */
bool resolve(struct resolver *resolver, const struct query *query, struct answers *answers);
bool answer_reading(struct resolver *resolver, struct probe probe, struct answers *answers);
