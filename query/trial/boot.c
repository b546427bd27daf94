#include "query/trial/boot.h"

#include "query/trial/named_frames.h"

/* A serial line garbles far fewer frames than this. */
#define FRAMES_PER_MISFIT 10
/* Interrupts and patched code leave some frames that follow no call, but not this many and the most of them. */
#define MIN_NON_CALLS 3

void boot_reset(struct boot *boot)
{
	vector_each (record, &boot->records)
		free(record->first_misfit);
	vector_free(&boot->records);
	boot_forget_space(boot);
	scope_deinit(&boot->scope);
	free(boot->message);
	*boot = (struct boot){ .resolver = boot->resolver };
}

static void learn_field(struct boot *boot, char *known, const char *stated)
{
	if (*known || !*stated)
		return;
	memcpy(known, stated, MAX_WORD);
	boot->is_final = false;
}

void boot_learn_identity(struct boot *boot, const struct identity *stated)
{
	learn_field(boot, boot->identity.release, stated->release);
	learn_field(boot, boot->identity.build_number, stated->build_number);
	learn_field(boot, boot->identity.version, stated->version);
	learn_field(boot, boot->identity.build_id, stated->build_id);
}

void boot_learn_slide(struct boot *boot, const struct location *frame, const struct answers *answers)
{
	const struct answer *answer = answers->list.items;

	if (boot->slide_source == SLIDE_STATED || !frame->has_address || frame->module || answers->list.count != 1 ||
	    answer->mismatch || answer->location.flags & SYMQ_NO_ADDRESS)
		return;

	uint64_t slide = frame->address - (answer->location.address + answer->is_return);

	/* Some traces have hashed pointers in the place of addresses. */
	if (slide % SMALLEST_PAGE)
		return;
	boot->slide = slide;
	boot->slide_source = SLIDE_SEEN;
}

static struct fit_record *find_record(const struct boot *boot, const struct target *build)
{
	vector_each (record, &boot->records)
		if (record->build == build)
			return record;
	return NULL;
}

bool is_wrong_build(const struct boot *boot, const struct target *build)
{
	const struct fit_record *record = find_record(boot, build);

	if (build->entry.kind == KIND_KERNEL && boot->verdict == BUILD_WRONG)
		return true;
	if (record && !record->sized_fits && record->non_calls >= MIN_NON_CALLS && record->non_calls > record->calls)
		return true;
	/* One function that does not fit may be a line that was garbled on its way. */
	return record && (record->is_foreign ||
			  (record->has_other_misfit && record->misfits * FRAMES_PER_MISFIT >= record->frames));
}

static bool has_stated_version(const struct identity *identity, const struct target *build)
{
	if (!*identity->release || !equal(build->entry.release, identity->release))
		return false;
	/* Anyone can build a module for that release. */
	return build->entry.kind == KIND_KERNEL ||
	       (*identity->version && equal(build->entry.version, identity->version));
}

unsigned boot_evidence(const struct boot *boot, const struct target *build, const struct location *frame)
{
	const struct fit_record *record = find_record(boot, build);
	const struct image *image = resolver_kernel(boot->resolver);
	const char *build_id = build->entry.kind == KIND_KERNEL ? boot->identity.build_id : or_empty(frame->build_id);
	unsigned evidence = 0;

	if (image && build->entry.kind != KIND_KERNEL)
		image = space_image_named(boot->resolver->space, IMAGE_MODULE, build->entry.name);
	if (has_build_id(build, build_id) || (image && has_build_id(build, or_empty(image->build_id))))
		evidence |= EVIDENCE_BUILD_ID;
	if (has_stated_version(&boot->identity, build))
		evidence |= EVIDENCE_VERSION;
	if (record && record->sized_fits)
		evidence |= EVIDENCE_SIZES;
	if (record && record->calls > record->non_calls)
		evidence |= EVIDENCE_CALLS;
	return evidence;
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

/* Whether the module is known to be of another kernel than the log's, be its sizes what they may. */
static bool judge_module(struct boot *boot, const struct target *module, bool *is_foreign)
{
	const struct identity *identity = &boot->identity;
	const char *release = module->entry.release;
	auto_targets target_list its_kernels = { 0 };

	if (*identity->release && *release && !equal(release, identity->release))
		*is_foreign = true;
	else if (boot->verdict == BUILD_WRONG)
		*is_foreign = !*identity->version || !equal(module->entry.version, identity->version);
	else if (boot->verdict == BUILD_CHOSEN || *identity->release)
		*is_foreign = boot->verdict == BUILD_MISSING && is_of_other_package(identity, module);
	/* The frames have ruled out every indexed kernel, and with them their modules. */
	else if (boot->is_final && boot->scope.is_everything &&
		 !targets_search(&boot->resolver->targets, KERNELS_OF_RELEASE, (struct catalog_key){ .text = release },
				 &its_kernels))
		return false;
	else
		*is_foreign = *release && its_kernels.count;
	return true;
}

static void add_to_record(struct fit_record *record, const struct location *frame, bool fits, enum verdict call)
{
	record->frames++;
	record->sized_fits += fits && frame->has_size;
	record->calls += call == VERDICT_FITS;
	record->non_calls += call == VERDICT_CONTRADICTS;
	if (fits)
		return;
	record->misfits++;
	record->first_misfit = record->first_misfit ?: must_copy(frame->name);
	record->has_other_misfit |= !equal(record->first_misfit, frame->name);
}

static bool weigh_frame(struct boot *boot, const struct location *frame, const target_list *builds,
			struct answers *answers)
{
	enum verdict call;

	vector_each (build, builds) {
		if (!try_frame(&boot->resolver->targets, *build, frame, answers) ||
		    !check_frame_call(frame, answers, &call))
			return false;
		/* A module in a list of names says nothing of the vmlinux around it. */
		if (!answers->list.count || (frame->module && is_names_only(*build)))
			continue;
		if (!find_record(boot, *build))
			vector_push(&boot->records, (struct fit_record){ .build = *build });

		struct fit_record *record = find_record(boot, *build);

		add_to_record(record, frame, !is_misfit(answers), call);
		if (frame->module && !(frame->build_id && has_build_id(*build, frame->build_id)) &&
		    !judge_module(boot, *build, &record->is_foreign))
			return false;
		if (boot->slide_source == SLIDE_UNKNOWN)
			boot_learn_slide(boot, frame, answers);
	}
	return true;
}

static bool weigh_frames(struct boot *boot, const log_lines *lines, bool in_modules)
{
	auto_answers struct answers answers = { 0 };
	auto_targets target_list builds = { 0 };

	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (is_kernel_witness(frame) && !!frame->module == in_modules &&
			    (!find_frame_builds(boot->resolver, &boot->scope, frame, &builds) ||
			     !weigh_frame(boot, frame, &builds, &answers)))
				return false;
	return true;
}

static bool is_any_kernel_left(const struct boot *boot)
{
	vector_each (kernel, &boot->scope.chosen)
		if (!is_wrong_build(boot, *kernel))
			return true;
	return false;
}

static bool examine(struct boot *boot, const log_lines *lines)
{
	boot_forget_space(boot);
	if (!boot->is_final && !choose_kernel(boot, lines))
		return false;
	/* The stated slide counts from link addresses, which a kallsyms copy does not have. */
	if (boot->slide_source == SLIDE_STATED && boot->scope.chosen.count &&
	    (*boot->scope.chosen.items)->entry.flags & OBJECT_MAY_BE_SLID)
		boot->slide_source = SLIDE_UNKNOWN;
	if (!weigh_frames(boot, lines, false))
		return false;
	if (boot->verdict == BUILD_CHOSEN && !is_any_kernel_left(boot))
		reject_kernel(boot);
	return weigh_frames(boot, lines, true);
}

void boot_examine(struct boot *boot, const log_lines *lines)
{
	if (boot->verdict == BUILD_UNREADABLE || examine(boot, lines))
		return;
	boot->verdict = BUILD_UNREADABLE;
	free(boot->message);
	boot->message = must_copy(error_message());
}
