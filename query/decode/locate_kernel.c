/* The answers to one location of a kernel's log. */
#include "query/decode/locate.h"
#include "query/decode/named_frames.h"
#include "query/output/miss.h"

/* A 32-bit kernel lies at a multiple of the first, and arm's modules within the second below it. */
#define SPLIT_ALIGNMENT (256ULL << 20)
#define MODULE_AREA_SIZE (16ULL << 20)

static const struct target *first_kernel(const struct boot *boot)
{
	return boot->scope.chosen.count ? *boot->scope.chosen.items : NULL;
}

static bool section_of(const struct answer *answer, struct section_info *section)
{
	return index_section(answer->target->index, location_section(&answer->location), section);
}

/*
 * No call ends in padding. So a supposed return address between padding and a function is a pointer to that
 * function, which the stack happened to hold.
 */
static bool read_as_pointer(struct resolution *resolution)
{
	vector_each (answer, &resolution->answers.list) {
		struct section_info section;
		struct symq_location next;

		if (answer->mismatch || !answer->is_return || answer->location.status != SYMQ_GAP ||
		    location_has_frames(&answer->location))
			continue;
		if (!section_of(answer, &section) ||
		    lookup_key(answer->target->index, section.key + answer->location.section_offset + 1, &next) ==
			    SYMQ_ERROR)
			return false;
		if (next.status != SYMQ_FOUND)
			continue;
		answer->location = next;
		answer->is_return = false;
		resolution->is_pointer = true;
		answers_note(&resolution->answers, "a pointer to this function: padding precedes it, not a call");
	}
	return true;
}

/* Of two functions with one name and size, the frame's address says which. */
static void narrow_by_address(const struct boot *boot, const struct location *frame, struct answers *answers)
{
	size_t kept = 0;

	if (boot->slide_source == SLIDE_UNKNOWN || !frame->has_address || frame->module)
		return;
	vector_each (answer, &answers->list)
		if (shown_address(answer) + boot->slide == frame->address)
			answers->list.items[kept++] = *answer;
	answers->list.count = kept ?: answers->list.count;
}

static void explain_frame(const struct boot *boot, const struct location *frame, struct resolution *resolution)
{
	struct answers *answers = &resolution->answers;

	if (!answers->list.count && frame->module) {
		answers_note(answers, "module %s is not indexed", frame->module);
		if (boot->verdict == BUILD_CHOSEN || !boot->is_final)
			resolution_remark(resolution, "%s for this kernel; `symdb add` its .ko or debug package",
					  answers->note);
	} else if (!answers->list.count) {
		answers_note(answers, "the log's kernel is not indexed");
		resolution->is_explained = true;
	} else if (is_misfit(answers) && boot->verdict == BUILD_WRONG) {
		resolution->is_explained = true;
	} else if (is_misfit(answers) && is_wrong_build(boot, answers->list.items->target)) {
		resolution_remark(resolution, "wrong build: the log is not from this %s; `symdb add` the one that ran",
				  frame->module ?: "vmlinux");
	} else if (is_misfit(answers)) {
		resolution_remark(
			resolution,
			"mismatch: a frame in %s does not fit the indexed build; if the log is intact, `symdb add` "
			"the build that ran",
			frame->module ?: "vmlinux");
	}
}

static bool locate_named(struct boot *boot, const struct location *frame, bool is_after_call,
			 struct resolution *resolution)
{
	auto_targets target_list builds = { 0 };
	struct answers *answers = &resolution->answers;

	if (!is_linked_frame(frame)) {
		answers_note(answers, "the kernel made this code at run time");
		return true;
	}
	if (!find_frame_builds(boot->resolver, &boot->scope, frame, &builds))
		return false;
	vector_each (build, &builds)
		if (is_wrong_build(boot, *build))
			answers_add_mismatch(answers, *build, "the log is from another build");
		else if (!answer_frame(&boot->resolver->targets, *build, frame, is_after_call, answers))
			return false;
	drop_needless_mismatches(answers);
	boot_learn_slide(boot, frame, answers);
	narrow_by_address(boot, frame, answers);
	explain_frame(boot, frame, resolution);
	return read_as_pointer(resolution);
}

static bool answer_address(struct boot *boot, struct probe probe, struct resolution *resolution)
{
	struct answers *answers = &resolution->answers;
	uint64_t slide;

	if (boot->verdict != BUILD_CHOSEN) {
		answers_note(answers, boot->is_final ? "the log's kernel is not indexed"
						     : "the log does not say which kernel it is from; give -k");
		return true;
	}

	struct symq_space *space = boot_space(boot);

	if (has_foreign_copies(boot))
		resolution_remark(resolution, "%s is from another boot than the log, and places nothing in it",
				  boot->resolver->options.kallsyms);
	if (!space || !answer_runtime(space, probe, answers))
		return false;
	note_miss(space, answers);
	if (!answers->list.count && space == boot->space)
		answers_note(answers,
			     boot_slide(boot, &slide)
				     ? "not in vmlinux; --kallsyms or --modules would place a module"
				     : "the log does not say where the kernel was loaded; give --slide or --kallsyms");
	return true;
}

/* Only a kernel that lies high says that what is far below it is the user's: s390x's does not. */
static bool is_user_address(const struct target *kernel, uint64_t address)
{
	uint64_t split = 1ULL << 63;

	if (kernel && !(kernel->entry.flags & OBJECT_IS_64_BIT))
		split = max_u64(kernel->entry.low & -SPLIT_ALIGNMENT, MODULE_AREA_SIZE) - MODULE_AREA_SIZE;
	else if (kernel && kernel->entry.high < split)
		split = 0;
	return address < max_u64(split, SMALLEST_PAGE);
}

static bool is_in_code(const struct answers *answers)
{
	struct section_info section;

	vector_each (answer, &answers->list)
		if (!answer->mismatch && section_of(answer, &section) && section.flags & SECTION_EXECUTABLE)
			return true;
	return false;
}

static bool locate_number(struct boot *boot, const struct location *location, bool is_after_call,
			  struct resolution *resolution)
{
	struct probe probe = { location->address, READING_RUNTIME, is_after_call };

	/* All ones is the end mark of old traces. */
	resolution->is_noise = is_user_address(first_kernel(boot), probe.number) || probe.number == UINT64_MAX;
	if (resolution->is_noise)
		return true;
	if (!answer_address(boot, probe, resolution) || !read_as_pointer(resolution))
		return false;
	if (location->kind == KERNEL_REGISTER)
		resolution->is_noise = !any_found(&resolution->answers);
	else
		resolution->is_noise = location->is_unreliable && !is_in_code(&resolution->answers);
	resolution->is_explained = boot->verdict != BUILD_CHOSEN && boot->is_final;
	return true;
}

bool locate_in_kernel(struct boot *boot, const struct location *location, struct resolution *resolution)
{
	bool is_after_call = location->role == ROLE_RETURN || (location->role == ROLE_WARNING && is_arm_boot(boot));

	resolution->is_return = is_after_call || location->role == ROLE_LANDING;
	if (boot->verdict == BUILD_UNREADABLE) {
		resolution->is_noise = location->kind == KERNEL_REGISTER;
		return resolution->is_noise || fail("%s", boot->news);
	}
	if (!(location->kind == KERNEL_SYMBOL ? locate_named : locate_number)(boot, location, is_after_call,
									      resolution))
		return false;
	if (boot->news && !resolution->is_noise) {
		resolution_remark(resolution, "%s", boot->news);
		free(boot->news);
		boot->news = NULL;
	}
	return true;
}
