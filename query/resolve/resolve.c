#include "query/resolve/resolve.h"

#include "query/resolve/names.h"

static bool load_space(struct resolver *resolver)
{
	const struct resolver_options *options = &resolver->options;
	struct symq_space *space = resolver->space = space_create(&resolver->scope);
	/* A list of modules leaves the kernel where it was linked, unless something says otherwise. */
	bool slides = options->has_slide || (options->modules && !options->kallsyms);

	return space && (!options->kallsyms || space_load_kallsyms(space, options->kallsyms)) &&
	       (!options->modules || (module_list_read(options->modules, &resolver->modules) &&
				      space_load_modules(space, &resolver->modules))) &&
	       (!options->maps || space_load_maps(space, options->maps)) &&
	       (!slides || space_load_slide(space, options->slide, options->modules));
}

bool resolver_init(struct resolver *resolver, const struct resolver_options *options)
{
	bool has_runtime = options->has_slide || options->kallsyms || options->modules || options->maps;

	*resolver = (struct resolver){ .options = *options,
				       .targets = { .folder = options->folder, .services = options->services } };
	return choose_scope(&resolver->scope, &resolver->targets, &options->choice) &&
	       (!has_runtime || load_space(resolver));
}

void resolver_deinit(struct resolver *resolver)
{
	space_destroy(resolver->is_in_dump ? NULL : resolver->space);
	module_list_free(&resolver->modules);
	scope_deinit(&resolver->scope);
	targets_deinit(&resolver->targets);
}

bool answer_reading(struct resolver *resolver, struct probe probe, struct answers *answers)
{
	if (probe.reading == READING_RUNTIME)
		return answer_runtime(resolver->space, probe, answers);

	bool is_link = probe.reading == READING_LINK;
	const target_list *candidates = is_link ? scope_holding(&resolver->scope, probe.number - probe.is_return)
						: scope_linked(&resolver->scope);

	if (!candidates)
		return false;
	vector_each (target, candidates) {
		size_t before = answers->list.count;

		if (!(is_link ? answer_link_address : answer_file_offset)(&resolver->targets, *target, probe, answers))
			return false;
		if (!before && !answers->list.count)
			target_release(&resolver->targets, *target);
	}
	return true;
}

static bool answer_address(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct probe probe = { query->address, chosen_reading(resolver), query->is_return };

	if (!resolver->options.explain)
		return answer_reading(resolver, probe, answers);
	for (probe.reading = 0; probe.reading < (resolver->space ? READING_COUNT : READING_RUNTIME); probe.reading++)
		if (!answer_reading(resolver, probe, answers))
			return false;
	return true;
}

bool resolve_sample(struct resolver *resolver, const struct query *query, unsigned limit, struct answers *answers)
{
	struct probe probe = { query->address, READING_LINK, query->is_return };

	if (!resolver->scope.is_everything || !query->has_address || query->module || resolver->options.explain ||
	    chosen_reading(resolver) != READING_LINK)
		return false;

	/* A word such as `add` is a symbol's name if any object has that, and only otherwise a number. */
	const target_list *named = query->name ? scope_hex_named(&resolver->scope, query->name) : &(target_list){ 0 };
	const target_list *sample = named && !named->count
					    ? scope_sample_holding(&resolver->scope, probe.number - probe.is_return,
								   limit, &answers->unvisited)
					    : NULL;
	bool done = true;

	if (!sample)
		return false;
	vector_each (target, sample)
		done = done && answer_link_address(&resolver->targets, *target, probe, answers);
	if (done && any_found(answers))
		return true;
	answers_clear(answers);
	return false;
}

static void keep_only(const target_list *wanted, const struct query *query, struct answers *answers)
{
	vector_keep_if(answer, &answers->list, list_has(wanted, answer->target));
	vector_each (answer, &answers->list)
		if (names_other_build(query, answer->target))
			answer->mismatch = OTHER_BUILD_ID;
	drop_needless_mismatches(answers);
}

static const target_list *candidates_for_name(struct scope *scope, const struct query *query)
{
	if (query->module)
		return scope_module(scope, query->module);
	return query->has_address ? scope_hex_named(scope, query->name) : scope_with_name(scope, query->name, NULL);
}

bool resolve(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct scope *scope = resolver_scope(resolver);
	const target_list *candidates;

	if (query->name && (!(candidates = candidates_for_name(scope, query)) ||
			    (candidates->count && !answer_name(scope->targets, candidates, query, answers))))
		return false;
	if (answers->list.count || !query->has_address)
		return true;
	if (!answer_address(resolver, query, answers))
		return false;

	/* A kallsyms copy places all of a kernel, of which the query or the chosen objects may name a part. */
	bool is_part_chosen = resolver_kernel(resolver) && scope == &resolver->scope;

	if (!query->module && !is_part_chosen)
		return true;
	candidates = query->module ? scope_module(scope, query->module) : &scope->chosen;
	if (candidates)
		keep_only(candidates, query, answers);
	return candidates;
}
