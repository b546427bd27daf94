#include "query/evidence/candidate.h"

static bool add_candidate(struct description object, struct target *build, candidate_list *candidates)
{
	struct candidate candidate = { build };

	/* A list of names has no build ID and no sure architecture, and holds its modules' names too. */
	if (is_names_only(build))
		return object.kind == KIND_BINARY || vector_add(candidates, candidate);
	if (object.kind != KIND_BINARY && build->entry.kind != object.kind)
		return true;
	if (object.build_id && has_build_id(build, object.build_id))
		candidate.evidence = EVIDENCE_BUILD_ID;
	else if (object.arch && !equal(build->entry.arch, object.arch))
		return true;
	else if (object.build_id)
		candidate.contradiction = OTHER_BUILD_ID;
	return vector_add(candidates, candidate);
}

static bool add_candidates(struct description object, const target_list *builds, candidate_list *candidates)
{
	for (size_t i = 0; builds && i < builds->count; i++)
		if (!add_candidate(object, builds->items[i], candidates))
			return false;
	return builds;
}

static bool find_by_name(struct scope *scope, struct scope *kernels, struct description object,
			 candidate_list *candidates)
{
	auto_vector target_list builds = { 0 };

	if (object.kind == KIND_BINARY)
		return scope_find_file(scope, object.name, &builds) && add_candidates(object, &builds, candidates);
	vector_each (chosen, &scope->chosen)
		if ((*chosen)->entry.kind == object.kind &&
		    (object.kind == KIND_KERNEL || equal((*chosen)->entry.name, object.name)) &&
		    !vector_add(&builds, *chosen))
			return false;
	if (!builds.count && object.kind == KIND_MODULE)
		return add_candidates(object, scope_module(kernels, object.name), candidates);
	if (!builds.count &&
	    !targets_search(scope->targets, object.name && !*object.name ? ALL_KERNELS : KERNELS_OF_RELEASE,
			    (struct catalog_key){ .text = object.name }, &builds))
		return false;
	return add_candidates(object, &builds, candidates);
}

bool find_builds(struct scope *scope, struct scope *kernels, struct description object, candidate_list *candidates)
{
	auto_vector target_list builds = { 0 };
	size_t before = candidates->count;

	if (object.build_id &&
	    !scope_find_build(scope, object.build_id, object.kind == KIND_BINARY ? object.name : NULL, &builds))
		return false;
	return add_candidates(object, &builds, candidates) &&
	       (candidates->count > before || find_by_name(scope, kernels, object, candidates));
}
