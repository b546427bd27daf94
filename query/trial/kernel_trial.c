/* A kernel's log, in which every frame speaks for or against each build that its vmlinux or its module may be. */
#include "query/trial/boot.h"
#include "query/trial/named_frames.h"

/* A log may name any number of modules. Past this many, what they have shown is forgotten. */
#define MAX_IMAGES 4096

/* Of several functions with the frame's name and size, one with a call there is enough. */
static enum return_site judge_call(const struct location *frame, const struct answers *answers)
{
	bool should_follow_call = (frame->role == ROLE_RETURN || frame->role == ROLE_PC_OR_RETURN) &&
				  !frame->is_unreliable && !frame->may_be_cut;
	enum return_site site = RETURN_UNCHECKED;

	vector_each (answer, &answers->list)
		if (should_follow_call && !answer->mismatch && site != RETURN_AFTER_CALL && site != RETURN_ERROR)
			site = judge_answer(answer, false);
	return site;
}

static bool tally_frame(struct boot *boot, struct candidate *candidate, const struct location *frame,
			struct answers *answers)
{
	struct tally *tally = &candidate->tally;
	enum return_site site;

	if (!try_frame(&boot->resolver->targets, candidate->build, frame, answers) ||
	    (site = judge_call(frame, answers)) == RETURN_ERROR)
		return false;
	if (is_misfit(answers))
		count_misfit(tally, frame->name);
	else if (answers->list.count)
		++*(frame->has_size ? &tally->sized_fits : &tally->sizeless_fits);
	tally->calls += site == RETURN_AFTER_CALL;
	tally->non_calls += site >= RETURN_TO_FUNCTION_START;
	if (boot->slide_source == SLIDE_UNKNOWN)
		boot_learn_slide(boot, frame, answers);
	return true;
}

bool tally_frames(struct boot *boot, const log_lines *lines, bool in_modules, uint64_t max_misfits)
{
	auto_answers struct answers answers = { 0 };

	vector_each (line, lines)
		vector_each (frame, &line->locations) {
			if (!is_on_trial(frame) || !!frame->module != in_modules)
				continue;

			struct image *image = image_of_frame(boot, frame);

			if (!image)
				return false;
			vector_each (candidate, &image->candidates) {
				if (!candidate->contradiction && !tally_frame(boot, candidate, frame, &answers))
					return false;
				if (candidate->tally.misfits > max_misfits)
					return true;
			}
		}
	return true;
}

static bool has_stated_version(const struct identity *identity, const struct target *build)
{
	if (!*identity->release || !equal(build->entry.release, identity->release))
		return false;
	/* Anyone can build a module for that release. */
	return build->entry.kind == KIND_KERNEL ||
	       (*identity->version && equal(build->entry.version, identity->version));
}

unsigned boot_evidence(struct boot *boot, const struct target *build, const struct location *frame)
{
	const struct image *image = build->entry.kind == KIND_KERNEL ? boot->space->kernel
				    : frame->kind == KERNEL_SYMBOL
					    ? image_of_frame(boot, frame)
					    : space_image_named(boot->space, IMAGE_MODULE, build->entry.name);

	return (image ? image_evidence(image, build) : 0) |
	       (has_stated_version(&boot->identity, build) ? EVIDENCE_VERSION : 0);
}

/* A kernel's own packages are numbered like it, 6.1.176-1 for 6.1.0-50; a module from elsewhere has its own numbers. */
static bool is_of_other_package(const struct identity *identity, const struct target *module)
{
	const char *version = module->entry.version;
	const char *dot = strchr(identity->version, '.');
	const char *second_dot = dot ? strchr(dot + 1, '.') : NULL;

	return second_dot && strncmp(version, identity->version, (size_t)(second_dot + 1 - identity->version)) == 0 &&
	       !equal(version, identity->version);
}

/* A module of another kernel than the log's is refuted, be its sizes what they may. */
static enum verdict check_kernel_of_module(struct boot *boot, const struct target *module)
{
	const struct identity *identity = &boot->identity;
	const char *release = module->entry.release;
	auto_vector target_list its_kernels = { 0 };
	bool is_foreign = *identity->release && *release && !equal(release, identity->release);

	if (boot->verdict == BUILD_WRONG)
		is_foreign |= !*identity->version || !equal(module->entry.version, identity->version);
	else if (boot->verdict == BUILD_MISSING && *identity->release)
		is_foreign |= is_of_other_package(identity, module);
	/* The frames have ruled out every indexed kernel, and with them their modules. */
	else if (*release && boot->is_final && boot->space->kernel_scope.is_everything &&
		 !targets_search(&boot->resolver->targets, KERNELS_OF_RELEASE, (struct catalog_key){ .text = release },
				 &its_kernels))
		return VERDICT_ERROR;
	return is_foreign || its_kernels.count ? VERDICT_CONTRADICTS : VERDICT_UNKNOWN;
}

static bool weigh_module(struct boot *boot, struct candidate *candidate)
{
	/* What refutes a build elsewhere holds here too. `RIP:` has no build ID where the trace has one. */
	vector_each (image, &boot->space->images) {
		const struct candidate *same = image_candidate(*image, candidate->build);

		if (same && same->contradiction)
			add_finding(candidate, VERDICT_CONTRADICTS, 0, same->contradiction);
	}
	/* A list of names stands or falls with its vmlinux. */
	if (is_names_only(candidate->build))
		return true;
	apply_kernel_policy(candidate);
	return add_finding(candidate, check_kernel_of_module(boot, candidate->build), 0, LOG_OF_OTHER_BUILD);
}

static bool examine(struct boot *boot, const log_lines *lines)
{
	if (!boot->is_final && !choose_kernel(boot, lines))
		return false;
	if (!boot->space)
		return true;
	if (boot->space->images.count > MAX_IMAGES && !boot_load(boot, &boot->space->kernel->candidates))
		return false;
	/* The stated slide counts from link addresses, which a kallsyms copy does not have. */
	if (boot->slide_source == SLIDE_STATED && boot_kernel(boot) &&
	    boot_kernel(boot)->entry.flags & OBJECT_MAY_BE_SLID)
		boot->slide_source = SLIDE_UNKNOWN;
	if (!tally_frames(boot, lines, false, UINT64_MAX) || !tally_frames(boot, lines, true, UINT64_MAX))
		return false;
	vector_each (kernel, &boot->space->kernel->candidates)
		apply_kernel_policy(kernel);
	if (boot->verdict == BUILD_CHOSEN && image_is_refused(boot->space->kernel))
		reject_kernel(boot);
	vector_each (image, &boot->space->images) {
		vector_each (candidate, &(*image)->candidates)
			if ((*image)->kind == IMAGE_MODULE && !candidate->contradiction &&
			    !weigh_module(boot, candidate))
				return false;
		image_unplace_refuted(*image);
	}
	return true;
}

void boot_examine(struct boot *boot, const log_lines *lines)
{
	if (boot->verdict == BUILD_UNREADABLE || examine(boot, lines))
		return;
	boot->verdict = BUILD_UNREADABLE;
	free(boot->message);
	boot->message = must_copy(error_message());
}
