/* Which indexed kernel a log is from: by the options, by what it says, or by the sizes in its frames. */
#include "query/trial/boot.h"
#include "query/trial/named_frames.h"

#define MAX_LISTED_KERNELS 5

/* What the frames must show of a kernel for it to stay a candidate. */
enum demand {
	BEST_FIT,   /* of kernels that the log, its dump or the user names */
	FULL_FIT,   /* of any other: some frame fits it, and none in vmlinux does not */
	MOST_NAMES, /* before inference, when a frame may still turn out to be a module's or a program's */
};

/* The catalog's word on a kernel, and its banner's if the index is open. */
static struct identity identity_of(const struct target *kernel)
{
	struct identity own = { 0 };

	if (kernel->index)
		read_banner(index_text(kernel->index, OBJECT_BANNER), &own);
	snprintf(own.release, sizeof(own.release), "%s", kernel->entry.release);
	if (!*own.version)
		snprintf(own.version, sizeof(own.version), "%s", kernel->entry.version);
	return own;
}

static char *describe_kernels(const candidate_list *kernels)
{
	text list = { 0 };

	for (size_t i = 0; i < min_u64(kernels->count, MAX_LISTED_KERNELS); i++) {
		const struct catalog_entry *entry = &kernels->items[i].build->entry;
		struct identity own = identity_of(kernels->items[i].build);

		put_format(&list, "%s%s%s%s (%s, %.12s)", i ? ", " : "", *entry->release ? entry->release : "vmlinux",
			   *own.version ? " " : "", own.version, entry->arch, entry->id);
	}
	put(&list, kernels->count > MAX_LISTED_KERNELS ? " and others" : "");
	text_string(&list);
	return list.items;
}

static char *describe_identity(const struct identity *identity)
{
	return must_format("%s%s%s%s%s%s%s", identity->release, *identity->build_number ? " #" : "",
			   identity->build_number, *identity->version ? " Debian " : "", identity->version,
			   *identity->build_id ? ", build ID " : "", identity->build_id);
}

static bool has_location(const log_lines *lines, enum location_kind kind)
{
	vector_each (line, lines)
		vector_each (location, &line->locations)
			if (location->kind == kind)
				return true;
	return false;
}

static bool names_a_vmlinux_function(const log_lines *lines)
{
	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (is_on_trial(frame) && !frame->module)
				return true;
	return false;
}

static bool count_absent_frames(struct targets *targets, struct candidate *kernel, const log_lines *lines)
{
	struct offset_estimate estimate;

	vector_each (line, lines)
		vector_each (frame, &line->locations) {
			if (!is_incomplete(frame) || frame->module)
				continue;
			if (!target_index(targets, kernel->build) ||
			    !estimate_offset(kernel->build->index, frame, NULL, &estimate))
				return false;
			kernel->tally.misfits += !estimate.has_name || (!estimate.count && lacks_offset(frame));
		}
	return true;
}

/* A module that a build ID or -e names fits beside any kernel, and so counts only for that of its release. */
static void add_module_tally(struct candidate *kernel, const struct image *module)
{
	const struct tally *best = NULL;

	vector_each (candidate, &module->candidates)
		if (!candidate->contradiction && equal(candidate->build->entry.release, kernel->build->entry.release) &&
		    (!best || candidate->tally.misfits < best->misfits))
			best = &candidate->tally;
	kernel->tally.module_fits += best ? best->sized_fits + best->sizeless_fits : 0;
	kernel->tally.module_misfits += best ? best->misfits : 0;
}

/* Tallies the lines as if this were the boot's only kernel. */
static bool try_kernel(const struct boot *boot, const log_lines *lines, uint64_t max_misfits, struct candidate *kernel)
{
	CLEANUP(boot_reset) struct boot trial = { boot->resolver, boot->known };

	if (!boot_load(&trial, &(candidate_list){ kernel, 1, 1 }) || !tally_frames(&trial, lines, false, max_misfits))
		return false;
	kernel->tally = trial.space->kernel->candidates.items->tally;
	if (kernel->tally.misfits <= max_misfits && !tally_frames(&trial, lines, true, UINT64_MAX))
		return false;
	vector_each (image, &trial.space->images)
		if ((*image)->kind == IMAGE_MODULE)
			add_module_tally(kernel, *image);
	return true;
}

/* The refuted are dropped if any other is left, or if nothing had named them. The tallies start afresh. */
static void drop_refuted(candidate_list *kernels, bool keeps_near_misses)
{
	size_t kept = 0;

	vector_each (kernel, kernels)
		if (!kernel->contradiction)
			kernels->items[kept++] = (struct candidate){ kernel->build, kernel->evidence };
	kernels->count = kept || !keeps_near_misses ? kept : kernels->count;
}

static bool narrow_by_frames(const struct boot *boot, const log_lines *lines, enum demand demand,
			     candidate_list *kernels)
{
	uint64_t max_misfits = demand == FULL_FIT ? 0 : UINT64_MAX;

	drop_refuted(kernels, demand != FULL_FIT);
	if (demand != FULL_FIT && (kernels->count < 2 || !first_survivor(kernels)))
		return true;
	vector_each (kernel, kernels) {
		const struct tally *tally = &kernel->tally;

		if ((demand == MOST_NAMES && !count_absent_frames(&boot->resolver->targets, kernel, lines)) ||
		    !try_kernel(boot, lines, max_misfits, kernel))
			return false;
		max_misfits = min_u64(max_misfits, tally->misfits);
		if (demand == FULL_FIT &&
		    (tally->misfits || !(tally->sized_fits + tally->sizeless_fits + tally->module_fits)))
			refute(kernel, LOG_OF_OTHER_BUILD);
	}
	keep_best(kernels);
	drop_refuted(kernels, false);
	return true;
}

/* Whether a dump, --kallsyms, -k or -e says which kernel to try. */
static bool is_kernel_given(const struct boot *boot)
{
	vector_each (chosen, &boot->resolver->scope.chosen)
		if ((*chosen)->entry.kind == KIND_KERNEL)
			return true;
	return boot->resolver->scope.release || (boot->known && boot->known->kernel);
}

static bool check_header(struct boot *boot, struct candidate *kernel)
{
	const struct identity *stated = &boot->identity;

	if (!target_index(&boot->resolver->targets, kernel->build))
		return false;

	struct identity own = identity_of(kernel->build);
	bool has_ids = *stated->build_id && kernel->build->entry.flags & OBJECT_HAS_BUILD_ID;

	if (has_ids ? !has_build_id(kernel->build, stated->build_id) : identities_differ(&own, stated))
		refute(kernel, LOG_OF_OTHER_BUILD);
	kernel->evidence |= has_ids ? EVIDENCE_BUILD_ID : 0;
	return true;
}

static bool find_kernels(struct boot *boot, candidate_list *kernels)
{
	struct scope *scope = &boot->resolver->scope;
	const struct identity *stated = &boot->identity;
	struct description kernel = { KIND_KERNEL, stated->release,
				      *stated->build_id && !is_kernel_given(boot) ? stated->build_id : NULL };

	/* A kallsyms copy's names say nothing of the log. */
	if (boot->known && boot->known->kernel) {
		vector_each (known, &boot->known->kernel->candidates)
			vector_push(kernels, (struct candidate){ known->build, known->evidence & EVIDENCE_BUILD_ID,
								 known->contradiction });
		drop_refuted(kernels, true);
	} else if (!scope->release && !find_builds(scope, scope, kernel, kernels)) {
		return false;
	}
	vector_each (candidate, kernels)
		if (*stated->release && !check_header(boot, candidate))
			return false;
	return true;
}

/* A list of names may have been indexed without a release. One that fits takes the place of the near misses. */
static bool try_kernels_without_release(struct boot *boot, const log_lines *lines, candidate_list *kernels)
{
	struct scope *scope = &boot->resolver->scope;
	auto_vector candidate_list found = { 0 };

	if (!find_builds(scope, scope, (struct description){ KIND_KERNEL }, &found) ||
	    !narrow_by_frames(boot, lines, FULL_FIT, &found))
		return false;
	kernels->count = found.count ? 0 : kernels->count;
	vector_each (kernel, &found)
		vector_push(kernels, *kernel);
	return true;
}

/* Takes `message` over, which may be NULL. */
static void give_verdict(struct boot *boot, enum build_verdict verdict, char *message)
{
	boot->verdict = verdict;
	free(boot->message);
	boot->message = message;
}

static void accept_kernels(struct boot *boot, const candidate_list *kernels, const char *why_by_sizes)
{
	auto_free char *names = describe_kernels(kernels);
	char *message = NULL;

	if (kernels->count > 1)
		message =
			must_format("%s%s%zu indexed builds fit this log, and each answers: %s; -k BUILD_ID picks one",
				    or_empty(why_by_sizes), why_by_sizes ? "; " : "", kernels->count, names);
	else if (why_by_sizes)
		message = must_format("%s; chose %s, the only one that fits the sizes in all its frames", why_by_sizes,
				      names);
	give_verdict(boot, BUILD_CHOSEN, message);
}

/* `near_misses` have the log's release, or were given. */
static void refuse_kernels(struct boot *boot, const log_lines *lines, const candidate_list *near_misses)
{
	auto_free char *wanted = describe_identity(&boot->identity);
	auto_free char *names = describe_kernels(near_misses);
	const char *given = boot->resolver->scope.release;
	const char *stated = boot->identity.release;
	bool is_wrong = near_misses->count || (given && *stated && !equal(given, stated));
	char *message = NULL;

	/* A dump that has not found its kernel has a note of its own on that. */
	if (boot->known && boot->known->kernel && !boot->known->kernel->placements.count)
		message = NULL;
	else if (is_wrong)
		message = must_format("wrong build: the log is from kernel %s, not %s; `symdb add` the debug package "
				      "or vmlinux of that build",
				      wanted, near_misses->count ? names : given);
	else if (*stated)
		message = must_format(
			"the log is from kernel %s, which is not indexed; `symdb add` its debug package or vmlinux",
			wanted);
	else if (given)
		message = must_format("the vmlinux of %s is not indexed; `symdb add` it, or its debug package", given);
	else if (names_a_vmlinux_function(lines))
		message = must_copy("the log names no kernel, and no indexed kernel fits the sizes in its frames; "
				    "`symdb add` the build that ran");
	give_verdict(boot, is_wrong ? BUILD_WRONG : BUILD_MISSING, message);
}

/* What earlier lines have shown of the same builds and their modules is kept. */
static bool load_if_changed(struct boot *boot, const candidate_list *kernels)
{
	candidate_list *old = boot->space ? &boot->space->kernel->candidates : NULL;
	bool is_same = old && old->count == kernels->count;

	for (size_t i = 0; is_same && i < kernels->count; i++) {
		is_same = old->items[i].build == kernels->items[i].build && !kernels->items[i].contradiction;
		old->items[i].evidence |= kernels->items[i].evidence;
	}
	return is_same || boot_load(boot, kernels);
}

bool choose_kernel_for_inference(struct boot *boot, const log_lines *lines)
{
	auto_vector candidate_list kernels = { 0 };

	return boot->is_final || boot->verdict == BUILD_CHOSEN ||
	       (find_kernels(boot, &kernels) && narrow_by_frames(boot, lines, MOST_NAMES, &kernels) &&
		load_if_changed(boot, &kernels));
}

bool choose_kernel(struct boot *boot, const log_lines *lines)
{
	auto_vector candidate_list kernels = { 0 };
	bool has_frames = has_location(lines, KERNEL_SYMBOL) || has_location(lines, KERNEL_ADDRESS);
	bool has_header = *boot->identity.release;
	bool is_named = has_header || is_kernel_given(boot);
	const char *why_by_sizes = is_named ? NULL : "the log names no kernel";

	if (!has_frames && !(has_header && has_location(lines, KERNEL_REGISTER)))
		return true;
	/* What earlier lines have narrowed down stands, while it fits. */
	if (!is_named && boot->verdict == BUILD_CHOSEN) {
		if (!names_a_vmlinux_function(lines))
			return true;
		vector_each (kernel, &boot->space->kernel->candidates)
			vector_push(&kernels, *kernel);
		if (!narrow_by_frames(boot, lines, FULL_FIT, &kernels))
			return false;
	}
	if (!kernels.count &&
	    (!find_kernels(boot, &kernels) || !narrow_by_frames(boot, lines, is_named ? BEST_FIT : FULL_FIT, &kernels)))
		return false;
	if (has_header && !first_survivor(&kernels) && !is_kernel_given(boot)) {
		why_by_sizes = "no vmlinux of the log's build is indexed";
		if (!try_kernels_without_release(boot, lines, &kernels))
			return false;
	}
	if (first_survivor(&kernels))
		accept_kernels(boot, &kernels, why_by_sizes);
	else
		refuse_kernels(boot, lines, &kernels);
	/* Once frames have refuted every kernel, a few later ones that happen to fit do not make one right. */
	boot->is_final = is_named ? has_frames : !kernels.count && names_a_vmlinux_function(lines);
	return load_if_changed(boot, &kernels);
}

void reject_kernel(struct boot *boot)
{
	auto_free char *names = describe_kernels(&boot->space->kernel->candidates);

	give_verdict(boot, BUILD_WRONG,
		     must_format("wrong build: the sizes in the log's frames do not fit %s; `symdb add` the debug "
				 "package or vmlinux of the build that ran",
				 names));
	boot->is_final = true;
}
