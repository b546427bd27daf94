/* The answers to one location in a program or library. */
#include "query/decode/locate.h"
#include "query/resolve/names.h"

static bool answer_in_mapping(struct targets *targets, struct target *build, const struct location *location,
			      struct answers *answers)
{
	uint64_t start;
	enum symq_status status = find_code_mapping(build->index, location->size, &start);

	if (status == SYMQ_ABSENT)
		answers_add_mismatch(answers, build, "the mapped code has another length than this build's");
	if (status != SYMQ_FOUND)
		return status != SYMQ_ERROR;
	/* A debug file alone cannot place a file offset. */
	if (location->has_file_offset && build->entry.flags & OBJECT_HAS_FILE_OFFSETS)
		return answer_file_offset(targets, build, (struct probe){ location->file_offset, READING_FILE_OFFSET },
					  answers);
	return answer_link_address(targets, build, (struct probe){ start + location->offset, READING_RUNTIME },
				   answers);
}

static bool answer_in_build(struct targets *targets, struct target *build, const struct location *location,
			    struct answers *answers)
{
	struct probe probe = { location->offset, READING_LINK, location->role == ROLE_RETURN };
	struct query query = { .name = location->name, .offset = location->offset, .is_return = probe.is_return };
	uint64_t base;

	if (!target_index(targets, build))
		return false;
	switch (location->kind) {
	case USER_SYMBOL:
		return answer_name(targets, &(target_list){ &build, 1, 1 }, &query, answers);
	case USER_FROM_BASE:
		if (!lowest_load_address(build->index, &base))
			return false;
		probe.number += base;
		return answer_link_address(targets, build, probe, answers);
	case USER_LINK_ADDRESS:
		return answer_link_address(targets, build, probe, answers);
	default:
		return answer_in_mapping(targets, build, location, answers);
	}
}

static bool find_builds(struct resolver *resolver, const struct location *location, target_list *builds,
			struct answers *answers)
{
	struct scope *scope = &resolver->scope;
	auto_targets target_list candidates = { 0 };

	if (!location->build_id)
		return scope_find_file(scope, location->module, builds);
	if (!scope_find_build(scope, location->build_id, location->module, builds))
		return false;
	if (builds->count)
		return true;
	if (!scope_find_file(scope, location->module, &candidates))
		return false;
	vector_each (other, &candidates)
		answers_add_mismatch(answers, *other, "this build has another build ID");
	return true;
}

bool locate_in_user_space(struct resolver *resolver, const struct location *location, struct resolution *resolution)
{
	auto_targets target_list builds = { 0 };
	struct answers *answers = &resolution->answers;

	if (!location->module || location->kind == USER_FROM_TEXT || location->kind == USER_ADDRESS) {
		answers_note(answers, "the log does not say where its file was loaded");
		return true;
	}
	if (location->kind == USER_FROM_MAPPING && location->offset >= location->size) {
		answers_note(answers, "the address lies outside the mapping of %s that the kernel names",
			     location->module);
		return true;
	}
	if (!find_builds(resolver, location, &builds, answers))
		return false;
	vector_each (build, &builds)
		if (!answer_in_build(&resolver->targets, *build, location, answers))
			return false;
	/* A library is loaded at a page, so the low bits of a runtime address rule most other builds out. */
	vector_each (answer, &answers->list)
		if (location->kind == USER_SYMBOL && !answer->mismatch &&
		    (answer->location.address + answer->is_return - location->address) % SMALLEST_PAGE)
			answer->mismatch = "the symbol is elsewhere in its page in this build";
	drop_needless_mismatches(answers);
	if (!builds.count || (answers->list.count && answers->list.items->mismatch))
		answers_note(answers, "%s%s%s is not indexed%s; `symdb add` it, with its debug file", location->module,
			     location->build_id ? " with build ID " : "", or_empty(location->build_id),
			     answers->list.count ? " in the build that ran" : "");
	else if (!answers->list.count)
		answers_note(answers, "no indexed build of %s has that place", location->module);
	if (answers->note)
		resolution_remark(resolution, "%s", answers->note);
	return true;
}
