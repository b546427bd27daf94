/* The answers to one location of a kernel's log. */
#include "query/lib/unwind_rules.h"
#include "query/locate/locate.h"
#include "query/output/miss.h"
#include "query/trial/named_frames.h"

/* A 32-bit kernel's addresses start at a multiple of 256 MiB, and arm puts modules in the 16 MiB below that. */
#define SPLIT_ALIGNMENT (256ULL << 20)
#define MODULE_AREA_SIZE (16ULL << 20)

static bool is_padding(const struct symq_location *location)
{
	if (location->status == SYMQ_GAP)
		return !location_has_frames(location);
	return starts_with(location->symbol, "__pfx_") || starts_with(location->symbol, "__cfi_");
}

/*
 * A supposed return address at a function's start, with no call before it, is a pointer to that function, which the
 * stack happened to hold. Where the index has no call sites, padding still shows that there is no call.
 */
static bool read_as_pointer(const struct location *location, struct resolution *resolution)
{
	/* A reliable frame at a function's very end is that function's, whose last call may have been patched. */
	bool may_be_pointer = location->is_unreliable || !location->offset;

	vector_each (answer, &resolution->answers.list) {
		struct section_info section;
		struct symq_location next;

		if (answer->mismatch || !answer->is_return)
			continue;

		enum return_site site = may_be_pointer ? judge_answer(answer, false) : RETURN_UNCHECKED;

		if (site == RETURN_ERROR)
			return false;
		if (!is_padding(&answer->location) && !follows_no_call(site))
			continue;
		if (!read_section_of(answer, &section) ||
		    lookup_key(answer->target->index, section.key + answer->location.section_offset + 1, &next) ==
			    SYMQ_ERROR)
			return false;
		if (next.status != SYMQ_FOUND || next.offset)
			continue;
		answers_note(&resolution->answers, "a pointer to this function: %s",
			     is_padding(&answer->location) ? "padding precedes it, not a call" : "no call precedes it");
		answer->location = next;
		answer->is_return = false;
		resolution->is_pointer = true;
	}
	return true;
}

/* Of two functions with one name and size, the frame's address says which. */
static void narrow_by_address(const struct boot *boot, const struct location *frame, struct answers *answers)
{
	if (boot->slide_source != SLIDE_UNKNOWN && frame->has_address && !frame->module)
		vector_prefer(answer, &answers->list, shown_address(answer) + boot->slide == frame->address);
}

static void explain_frame(const struct boot *boot, const struct image *image, const struct location *frame,
			  struct resolution *resolution)
{
	struct answers *answers = &resolution->answers;

	if (!answers->list.count && frame->module) {
		answers_note(answers, "module %s is not indexed", frame->module);
		if (boot->verdict == BUILD_CHOSEN || !boot->is_final)
			resolution_remark(resolution, "%s for this kernel; `symdb add` its .ko or debug package",
					  answers->note);
	} else if (!answers->list.count && boot->verdict == BUILD_CHOSEN) {
		answers_note(answers, starts_with(frame->name, "bpf_")
					      ? "the kernel made this code at run time"
					      : "vmlinux has no such symbol, and the log names no module");
	} else if (!answers->list.count) {
		answers_note(answers, "the log's kernel is not indexed");
		resolution->is_explained = true;
	} else if (is_misfit(answers) && boot->verdict == BUILD_WRONG) {
		resolution->is_explained = true;
	} else if (is_misfit(answers) && image_is_refused(image)) {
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
	struct answers *answers = &resolution->answers;

	if (!is_in_a_file(frame)) {
		answers_note(answers, "the kernel made this code at run time");
		return true;
	}

	const struct image *image = image_of_frame(boot, frame);

	if (!image)
		return false;
	vector_each (candidate, &image->candidates)
		if (candidate->contradiction)
			answers_add_mismatch(answers, candidate->build, candidate->contradiction);
		else if (!answer_frame(&boot->resolver->targets, candidate->build, frame, is_after_call, answers))
			return false;
	drop_needless_mismatches(answers);
	boot_learn_slide(boot, frame, answers);
	narrow_by_address(boot, frame, answers);
	explain_frame(boot, image, frame, resolution);
	return true;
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

	if (is_kallsyms_of_other_boot(boot))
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

/* Addresses far below the kernel are user space's, except where the kernel itself is linked low, as on s390x. */
static bool is_user_address(const struct target *kernel, uint64_t address)
{
	uint64_t split = 1ULL << 63;

	if (kernel && !(kernel->entry.flags & OBJECT_IS_64_BIT))
		split = max_u64(kernel->entry.low & -SPLIT_ALIGNMENT, MODULE_AREA_SIZE) - MODULE_AREA_SIZE;
	else if (kernel && kernel->entry.high < split)
		split = 0;
	return address < max_u64(split, SMALLEST_PAGE);
}

static bool locate_number(struct boot *boot, const struct location *location, bool is_after_call,
			  struct resolution *resolution)
{
	struct probe probe = { location->address, READING_RUNTIME, is_after_call };

	/* All ones is the end mark of old traces. */
	resolution->is_noise = is_user_address(boot_kernel(boot), probe.number) || probe.number == UINT64_MAX;
	if (resolution->is_noise)
		return true;
	if (!answer_address(boot, probe, resolution))
		return false;
	if (location->kind == KERNEL_REGISTER)
		resolution->is_noise = !any_found(&resolution->answers);
	else
		resolution->is_noise = location->is_unreliable && !any_in_code(&resolution->answers);
	resolution->is_explained = boot->verdict != BUILD_CHOSEN && boot->is_final;
	return true;
}

static bool locate_as(struct boot *boot, const struct location *location, bool is_after_call,
		      struct resolution *resolution)
{
	answers_clear(&resolution->answers);
	resolution->is_return = is_after_call || location->role == ROLE_LANDING;
	return (location->kind == KERNEL_SYMBOL ? locate_named : locate_number)(boot, location, is_after_call,
										resolution);
}

static bool follows_entry(const struct boot *boot, const struct location *location)
{
	return location->stack && location->stack == boot->entry.stack && location->crash == boot->entry.crash &&
	       !location->is_unreliable;
}

/* The frame after an interrupt's entry is the place that was interrupted. */
static bool locate_as_pc_or_return(struct boot *boot, const struct location *location, struct resolution *resolution)
{
	struct answers *answers = &resolution->answers;
	bool is_return = location->role == ROLE_RETURN || location->role == ROLE_PC_OR_RETURN;
	bool is_after_entry = follows_entry(boot, location);

	if (!is_return || (is_after_entry && boot->entry.is_sure))
		return locate_as(boot, location, location->role == ROLE_WARNING && is_arm_boot(boot), resolution);
	if (!locate_as(boot, location, true, resolution))
		return false;
	if (!is_after_entry && location->role == ROLE_RETURN && !location->may_be_cut)
		return read_as_pointer(location, resolution);
	vector_each (answer, &answers->list) {
		enum return_site site = answer->mismatch ? RETURN_UNCHECKED : judge_answer(answer, false);

		if (!follows_no_call(site))
			return site != RETURN_ERROR && read_as_pointer(location, resolution);
	}
	if (!answers->list.count || !location->may_be_cut)
		return !answers->list.count || locate_as(boot, location, false, resolution);
	answers_clear(answers);
	answers_note(answers, CUT_NOTE);
	return true;
}

static bool remember_entry(struct boot *boot, const struct location *location, const struct answers *answers)
{
	const struct answer *answer = answers->list.count && is_found(answers->list.items) ? answers->list.items : NULL;
	enum symq_status marked = SYMQ_ABSENT;
	uint64_t key;

	/* Older x86 kernels show the interrupted place as an unreliable frame, and its caller comes next. */
	boot->entry.is_sure &= !location->is_unreliable;
	if (location->is_unreliable || location->kind == KERNEL_REGISTER)
		return true;
	if (answer && (!location_key(answer->target->index, &answer->location, &key) ||
		       (marked = index_is_signal_frame(answer->target->index, key)) == SYMQ_ERROR))
		return false;
	boot->entry.is_sure = has_kernel_role(location->name
						      ?: answer ? answer->location.symbol
								: NULL,
					      INTERRUPTS_CALLER);
	boot->entry.stack = boot->entry.is_sure || marked == SYMQ_FOUND ? location->stack : 0;
	boot->entry.crash = location->crash;
	return true;
}

bool locate_in_kernel(struct boot *boot, const struct location *location, struct resolution *resolution)
{
	if (boot->verdict == BUILD_UNREADABLE) {
		resolution->is_noise = location->kind == KERNEL_REGISTER;
		return resolution->is_noise || fail("%s", boot->message);
	}
	if (!locate_as_pc_or_return(boot, location, resolution) ||
	    !remember_entry(boot, location, &resolution->answers))
		return false;
	vector_each (answer, &resolution->answers.list)
		answer->evidence |= answer->mismatch ? 0 : (uint8_t)boot_evidence(boot, answer->target, location);
	if (boot->verdict != BUILD_CHOSEN && *boot->identity.release && !resolution->missing_release)
		resolution->missing_release = must_copy(boot->identity.release);
	if (boot->message && !resolution->is_noise) {
		resolution_remark(resolution, "%s", boot->message);
		free(boot->message);
		boot->message = NULL;
	}
	return true;
}
