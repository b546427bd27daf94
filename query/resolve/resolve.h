/* From a query to its answers, under the command's options. */
#pragma once

#include "query/resolve/process_maps.h"
#include "query/resolve/query.h"
#include "query/resolve/running_kernel.h"

/* What the options say that a number is. NULL and false where one was not given. */
struct space_options {
	const char *kallsyms, *modules, *maps;
	uint64_t slide;
	bool has_slide, file_offset, explain;
};

struct resolver {
	struct targets targets;
	struct scope scope;
	struct space_options space;
	struct kallsyms_boot boot;
	struct module_list modules;
	struct process_maps maps;
};

/* It may not be moved. Deinit it even after a failure. */
bool resolver_init(struct resolver *resolver, const char *folder, file_opener *open_file, const char *object,
		   const char *kernel, const struct space_options *space);
void resolver_deinit(struct resolver *resolver);

/* The kernel that a kallsyms copy names narrows the scope. */
static inline struct scope *resolver_scope(struct resolver *resolver)
{
	return resolver->space.kallsyms && (resolver->scope.with_modules || resolver->scope.is_everything)
		       ? &resolver->boot.scope
		       : &resolver->scope;
}

/* False on an error, such as a damaged index. */
bool resolve(struct resolver *resolver, const struct query *query, struct answers *answers);
/* Notes why a query has no answer, or how else it could be read to have one. */
void explain_miss(struct resolver *resolver, const struct query *query, struct answers *answers);
