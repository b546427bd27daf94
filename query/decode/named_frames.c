#include "query/decode/named_frames.h"

#include "query/resolve/names.h"

#define BPF_TAG_DIGITS 16

bool is_linked_frame(const struct location *location)
{
	const char *name = location->name;

	if (location->kind != KERNEL_SYMBOL)
		return false;
	if (location->module)
		return !equal(location->module, "bpf") && !starts_with(location->module, "__builtin__");
	if (scan_literal(&name, "bpf_prog_"))
		return hex_length(name) != BPF_TAG_DIGITS;
	return !scan_literal(&name, "bpf_trampoline_") || !is_digit(*name);
}

bool find_frame_builds(struct resolver *resolver, struct scope *scope, const struct location *frame,
		       target_list *builds)
{
	const target_list *members = frame->module ? scope_module(scope, frame->module) : &scope->chosen;
	/* A dump knows each module's build ID, though its log may not. */
	const struct image *loaded = frame->module && resolver->space
					     ? space_image_named(resolver->space, IMAGE_MODULE, frame->module)
					     : NULL;
	const char *build_id = frame->build_id ?: loaded ? loaded->build_id : NULL;

	builds->count = 0;
	if (!members)
		return false;
	vector_each (member, members)
		if (build_id && (*member)->entry.kind == KIND_MODULE && has_build_id(*member, build_id))
			vector_push(builds, *member);
	/* A build ID finds its module even among those of no indexed kernel. */
	if (build_id && !builds->count && !scope_find_build(&resolver->scope, build_id, NULL, builds))
		return false;
	if (builds->count && (*builds->items)->entry.kind == KIND_MODULE)
		return true;
	builds->count = 0;
	/* A module that -e names takes the place of the kernel's own. */
	vector_each (given, &resolver->scope.chosen)
		if (frame->module && (*given)->entry.kind == KIND_MODULE && equal((*given)->entry.name, frame->module))
			vector_push(builds, *given);
	if (builds->count)
		return true;
	vector_each (member, members)
		if ((*member)->entry.kind == KIND_MODULE || (*member)->entry.kind == KIND_KERNEL)
			vector_push(builds, *member);
	return true;
}

bool answer_frame(struct targets *targets, struct target *build, const struct location *frame, bool is_return,
		  struct answers *answers)
{
	struct query query = { .name = frame->name,
			       .module = frame->module ?: "vmlinux",
			       .offset = frame->offset,
			       .size = frame->size,
			       .has_size = frame->has_size,
			       .is_return = is_return };
	size_t before = answers->list.count;

	if (frame->build_id && build->entry.flags & OBJECT_HAS_BUILD_ID && !has_build_id(build, frame->build_id))
		query.build_id = frame->build_id;
	if (!answer_name(targets, &(target_list){ &build, 1, 1 }, &query, answers))
		return false;
	if (answers->list.count == before && !(frame->module && is_names_only(build)))
		answers_add_mismatch(answers, build, "this build has no such symbol");
	drop_needless_mismatches(answers);
	return true;
}

bool try_frame(struct targets *targets, struct target *build, const struct location *frame, struct answers *answers)
{
	answers_clear(answers);
	/* Read as a return address, an offset at the very end is inside. */
	return answer_frame(targets, build, frame, frame->offset > 0, answers);
}
