/* Profilers and cut lines give a function without its module. It may be vmlinux's, a module's or a program's. */
#include "query/crash/resolution.h"
#include "query/infer/infer.h"
#include "query/lib/lookup.h"
#include "query/resolve/names.h"
#include "query/trial/named_frames.h"

static bool has_symbol(struct targets *targets, struct target *build, const char *name, bool *has)
{
	struct symbol_info symbol;
	enum symq_status status =
		target_index(targets, build) ? only_symbol_named(build->index, name, &symbol) : SYMQ_ERROR;

	*has = status != SYMQ_ABSENT;
	return status != SYMQ_ERROR;
}

/* A name that several modules have gets an answer from each. So does a program's, which bpftrace prints alike. */
static bool answer_from_each(struct targets *targets, const target_list *builds, const frame_list *sought)
{
	vector_each (build, builds) {
		bool was_open = (*build)->index;
		bool is_used = false;

		vector_each (each, sought) {
			struct location *frame = *each;
			struct query query = { .name = frame->name,
					       .offset = frame->offset,
					       .is_return = frame->resolution->is_return };
			bool has;

			if (!has_symbol(targets, *build, frame->name, &has) ||
			    (has && !answer_name_in(targets, *build, &query, &frame->resolution->answers)))
				return false;
			is_used |= has;
		}
		if (!was_open && !is_used)
			target_release(targets, *build);
	}
	return true;
}

/* With one module that has its name, a frame is judged as that module's. */
static void settle_owner(struct location *frame)
{
	struct answers *answers = &frame->resolution->answers;

	drop_needless_mismatches(answers);
	answers->has_evidence = true;
	if (!answers->list.count) {
		answers_note(answers, "nothing that is indexed has this function, and the line names no module");
	} else if (answers->list.count == 1 && answers->list.items->target->entry.kind == KIND_MODULE) {
		frame->module = must_copy(answers->list.items->target->entry.name);
		resolution_destroy(frame->resolution);
		frame->resolution = NULL;
	}
}

/* Answers the frames from whichever of the kernel, its modules and the programs has their names. */
static bool search_everywhere(struct resolver *resolver, struct scope *scope, const frame_list *sought)
{
	auto_vector target_list programs = { 0 };

	if (!sought->count)
		return true;
	vector_each (frame, sought)
		resolution_begin(*frame)->is_return = (*frame)->role != ROLE_PC && (*frame)->offset;

	const target_list *members = scope_all(scope);

	if (!members || !answer_from_each(&resolver->targets, members, sought) ||
	    !list_searchable_programs(&resolver->scope, &programs) ||
	    !answer_from_each(&resolver->targets, &programs, sought))
		return false;
	vector_each (frame, sought)
		settle_owner(*frame);
	return true;
}

/* Whether the search has found the name in a program, or nowhere. */
static bool is_outside_kernel(const struct location *frame)
{
	const struct answers *answers = frame->resolution ? &frame->resolution->answers : NULL;

	return answers && (!answers->list.count || answers->list.items->target->entry.kind == KIND_BINARY);
}

/*
 * bpftrace prints a program's stack like the kernel's, and both have an `abort` or a `memcpy`. Lists the frames that
 * vmlinux has a name for, in stacks whose outermost frame and at least half of all lie outside the kernel.
 */
static void list_in_program_stacks(const frame_list *frames, frame_list *sought)
{
	for (size_t first = 0, end; first < frames->count; first = end) {
		size_t outside = is_outside_kernel(frames->items[first]);

		for (end = first + 1; end < frames->count && is_same_stack(frames->items[first], frames->items[end]);
		     end++)
			outside += is_outside_kernel(frames->items[end]);
		if (2 * outside < end - first || !is_outside_kernel(frames->items[end - 1]))
			continue;
		for (size_t i = first; i < end; i++)
			if (may_lack_module(frames->items[i]) && !frames->items[i]->has_address)
				vector_push(sought, frames->items[i]);
	}
}

static bool list_absent_from_vmlinux(struct targets *targets, struct target *kernel, const frame_list *frames,
				     frame_list *sought)
{
	vector_each (frame, frames) {
		bool is_in_vmlinux = false;

		if (kernel && !has_symbol(targets, kernel, (*frame)->name, &is_in_vmlinux))
			return false;
		if (may_lack_module(*frame) && !is_in_vmlinux)
			vector_push(sought, *frame);
	}
	return true;
}

bool find_owners(struct resolver *resolver, struct target *kernel, const frame_list *frames)
{
	CLEANUP(scope_deinit) struct scope scope = { &resolver->targets, .with_modules = true };
	frame_list sought = { 0 };

	if (kernel)
		vector_push(&scope.chosen, kernel);

	bool is_read = list_absent_from_vmlinux(&resolver->targets, kernel, frames, &sought) &&
		       search_everywhere(resolver, &scope, &sought);

	sought.count = 0;
	if (is_read)
		list_in_program_stacks(frames, &sought);
	is_read = is_read && search_everywhere(resolver, &scope, &sought);
	vector_free(&sought);
	return is_read;
}
