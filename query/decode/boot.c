/* Which indexed kernel a log is from: by what it says, and then by whether its frames' sizes fit. */
#include "query/decode/boot.h"

#include "query/resolve/names.h"

void boot_deinit(struct boot *boot)
{
	scope_deinit(&boot->scope);
	vector_free(&boot->modules);
	free(boot->trouble);
	*boot = (struct boot){ 0 };
}

static bool fields_differ(const char *a, const char *b)
{
	return *a && *b && strcasecmp(a, b) != 0;
}

bool identities_differ(const struct identity *a, const struct identity *b)
{
	return fields_differ(a->release, b->release) || fields_differ(a->build_number, b->build_number) ||
	       fields_differ(a->version, b->version) || fields_differ(a->build_id, b->build_id);
}

bool answer_kernel_symbol(struct scope *scope, const struct location *location, bool is_return, struct answers *answers)
{
	struct query query = { .name = location->name,
			       .module = location->module ?: "vmlinux",
			       .build_id = location->build_id,
			       .offset = location->offset,
			       .size = location->size,
			       .has_size = true,
			       .is_return = is_return };
	const target_list *candidates = scope_module(scope, query.module);

	return candidates && answer_name(scope->targets, candidates, &query, answers);
}

/* One misfit may be a line that was garbled on its way. */
static bool is_condemned(const struct record *record)
{
	return record->misfits >= 2 && record->misfits * 4 >= record->frames;
}

bool is_wrong_module(const struct boot *boot, const struct target *module)
{
	vector_each (record, &boot->modules)
		if (record->target == module)
			return is_condemned(record);
	return false;
}

struct trial {
	struct record own, modules; /* the frames in vmlinux, and those in its indexed modules */
};

static struct record *record_of(struct boot *boot, struct target *module)
{
	vector_each (record, &boot->modules)
		if (record->target == module)
			return record;
	vector_push(&boot->modules, (struct record){ .target = module });
	return vector_last(&boot->modules);
}

static bool fits(const struct answers *answers, const struct target *target)
{
	vector_each (answer, &answers->list)
		if (!answer->mismatch && (!target || answer->target == target))
			return true;
	return false;
}

/* Only the size is on trial, so an offset at the very end counts as inside. */
static bool try_frame(struct scope *scope, const struct location *location, struct answers *answers)
{
	answers_clear(answers);
	return answer_kernel_symbol(scope, location, location->offset > 0, answers);
}

/* With `is_strict`, stops at the first misfit. */
static bool try_kernel(struct targets *targets, struct target *kernel, const log_lines *lines, bool is_strict,
		       struct trial *trial)
{
	CLEANUP(scope_deinit) struct scope scope;
	auto_answers struct answers answers = { 0 };

	scope_init_kernels(&scope, targets, &(target_list){ &kernel, 1, 1 }, NULL);
	*trial = (struct trial){ 0 };
	vector_each (line, lines)
		vector_each (location, &line->locations) {
			struct record *record = location->module ? &trial->modules : &trial->own;

			if (location->kind != KERNEL_SYMBOL)
				continue;
			if (!try_frame(&scope, location, &answers))
				return false;
			if (location->module && !answers.list.count)
				continue;
			record->frames++;
			record->misfits += !fits(&answers, NULL);
			if (is_strict && trial->own.misfits)
				return true;
		}
	return true;
}

/* Keeps the kernels that fit best, and gives their trial. vmlinux decides, and modules break a tie. */
static bool keep_best(struct targets *targets, target_list *kernels, const log_lines *lines, bool is_strict,
		      struct trial *best)
{
	size_t kept = 0;

	*best = (struct trial){ 0 };
	vector_each (kernel, kernels) {
		struct trial trial;

		if (!try_kernel(targets, *kernel, lines, is_strict, &trial))
			return false;
		/* Without a header, a kernel needs some frame of its own to speak for it. */
		if (is_strict &&
		    (trial.own.misfits || (!trial.own.frames && trial.modules.frames == trial.modules.misfits)))
			continue;

		int64_t worse = (int64_t)(trial.own.misfits - best->own.misfits)
					?: (int64_t)(trial.modules.misfits - best->modules.misfits);

		if (!kept || worse < 0) {
			*best = trial;
			kept = 0;
		}
		if (!kept || !worse)
			kernels->items[kept++] = *kernel;
	}
	kernels->count = kept;
	prefer_full_kernels(kernels);
	return true;
}

static bool is_that_build(struct targets *targets, struct target *kernel, const struct identity *wanted, bool *is)
{
	struct identity own = { 0 };

	if (!target_index(targets, kernel))
		return false;
	read_identity(kernel->index->strings[OBJECT_BANNER], &own);
	snprintf(own.release, sizeof(own.release), "%s", kernel->entry.release);
	snprintf(own.build_id, sizeof(own.build_id), "%s",
		 kernel->entry.flags & OBJECT_HAS_BUILD_ID ? kernel->entry.id : "");
	if (!*own.version)
		snprintf(own.version, sizeof(own.version), "%s", kernel->entry.version);
	/* A log pads a shorter build ID with zeros. */
	if (*own.build_id && *wanted->build_id)
		*is = strncasecmp(own.build_id, wanted->build_id, strlen(own.build_id)) == 0;
	else
		*is = !identities_differ(&own, wanted);
	return true;
}

/* The kernels that the options allow and that the log may mean. */
static bool list_candidates(struct resolver *resolver, const struct identity *identity, target_list *kernels)
{
	auto_entries struct catalog_entries found = { 0 };
	const struct scope *given = resolver_scope(resolver);
	struct symq_database *database = resolver->targets.database;

	vector_each (target, &given->chosen)
		if ((*target)->entry.kind == KIND_KERNEL)
			vector_push(kernels, *target);
	if (kernels->count || given->release || !database)
		return true;
	if (*identity->build_id && !catalog_find_kernels(database, identity->build_id, &found))
		return false;
	if (!found.count && *identity->release &&
	    !catalog_search(database, KERNELS_OF_RELEASE, (struct catalog_key){ .text = identity->release }, &found))
		return false;
	/* A list of names may have been indexed without a release. */
	if (!found.count && !catalog_search(database, *identity->release ? KERNELS_OF_RELEASE : ALL_KERNELS,
					    (struct catalog_key){ 0 }, &found))
		return false;
	targets_adopt(&resolver->targets, &found, kernels);
	return true;
}

static void put_kernels(text *buffer, const target_list *kernels)
{
	for (size_t i = 0; i < min_u64(kernels->count, 5); i++) {
		const struct catalog_entry *entry = &kernels->items[i]->entry;

		put_format(buffer, "%s%s%s%s (%s, %.12s)", i ? ", " : "", *entry->release ? entry->release : "vmlinux",
			   *entry->version ? " " : "", entry->version, entry->arch, entry->id);
	}
	put(buffer, kernels->count > 5 ? " and others" : "");
}

static void settle(struct resolver *resolver, struct boot *boot, enum verdict verdict, const target_list *kernels)
{
	const char *release = resolver_scope(resolver)->release ?: boot->identity.release;

	scope_deinit(&boot->scope);
	scope_init_kernels(&boot->scope, &resolver->targets, kernels, *release ? release : NULL);
	/* With no kernel and no release, a module's own sizes are all that there is to go by. */
	boot->scope.is_everything = !kernels->count && !*release && resolver->targets.database;
	vector_each (target, &resolver->scope.chosen)
		if ((*target)->entry.kind == KIND_MODULE)
			vector_push(&boot->scope.chosen, *target);
	boot->verdict = verdict;
}

static bool choose_by_header(struct resolver *resolver, struct boot *boot, const log_lines *lines,
			     const target_list *candidates, struct remarks *remarks)
{
	const struct identity *identity = &boot->identity;
	auto_free char *wanted = must_format("%s %s%s%s%s%s", identity->release, identity->build_number,
					     *identity->version ? " Debian " : "", identity->version,
					     *identity->build_id ? ", build ID " : "", identity->build_id);
	auto_targets target_list kernels = { 0 };
	auto_text text names = { 0 };
	struct trial best;

	vector_each (kernel, candidates) {
		bool is;

		if (!is_that_build(&resolver->targets, *kernel, identity, &is))
			return false;
		if (is)
			vector_push(&kernels, *kernel);
	}
	if (!keep_best(&resolver->targets, &kernels, lines, false, &best))
		return false;
	put_kernels(&names, kernels.count ? &kernels : candidates);
	if (!candidates->count)
		remark_once(remarks,
			    "the log is from kernel %s, which is not indexed; `symdb add` its debug package or vmlinux",
			    wanted);
	else if (!kernels.count)
		remark_once(remarks,
			    "wrong build: the log is from kernel %s, not %s; `symdb add` the debug package or vmlinux "
			    "of that build",
			    wanted, text_string(&names));
	else if (is_condemned(&best.own))
		remark_once(remarks,
			    "wrong build: the log names kernel %s, but the sizes of its functions do not fit %s; "
			    "`symdb add` the vmlinux of the build that ran",
			    wanted, text_string(&names));
	else if (kernels.count > 1)
		remark_once(remarks, "%zu indexed builds fit this log, and each answers: %s; -k BUILD_ID picks one",
			    kernels.count, text_string(&names));

	bool is_right = kernels.count && !is_condemned(&best.own);

	settle(resolver, boot,
	       is_right            ? BUILD_CHOSEN
	       : candidates->count ? BUILD_WRONG
				   : BUILD_MISSING,
	       kernels.count ? &kernels : candidates);
	return true;
}

static bool choose_by_fingerprint(struct resolver *resolver, struct boot *boot, const log_lines *lines,
				  target_list *kernels, struct remarks *remarks)
{
	auto_targets target_list before = { 0 };
	auto_text text names = { 0 };
	struct trial best;

	/* What earlier lines have narrowed down stands, while it fits. */
	vector_each (kernel, &boot->scope.chosen)
		if (boot->verdict == BUILD_CHOSEN && (*kernel)->entry.kind == KIND_KERNEL)
			vector_push(&before, *kernel);
	if (!keep_best(&resolver->targets, &before, lines, true, &best) ||
	    (!before.count && !keep_best(&resolver->targets, kernels, lines, true, &best)))
		return false;
	kernels = before.count ? &before : kernels;
	put_kernels(&names, kernels);
	if (!kernels->count)
		remark_once(remarks, "the log names no kernel, and no indexed kernel fits the sizes in its frames; "
				     "`symdb add` the build that ran");
	else if (kernels->count == 1)
		remark_once(remarks,
			    "the log names no kernel; chose %s, the only one that fits the sizes in all its frames",
			    text_string(&names));
	else
		remark_once(remarks, "the log names no kernel; %zu fit its frames, and each answers: %s; -k picks one",
			    kernels->count, text_string(&names));
	settle(resolver, boot, kernels->count ? BUILD_CHOSEN : BUILD_MISSING, kernels);
	return true;
}

static bool take_as_given(struct resolver *resolver, struct boot *boot, const log_lines *lines, target_list *kernels,
			  struct remarks *remarks)
{
	auto_text text names = { 0 };
	struct trial best;

	if (!keep_best(&resolver->targets, kernels, lines, false, &best))
		return false;
	put_kernels(&names, kernels);
	if (is_condemned(&best.own))
		remark_once(remarks,
			    "wrong build: the sizes in the log's frames do not fit %s; `symdb add` the build that ran",
			    text_string(&names));
	settle(resolver, boot,
	       is_condemned(&best.own) ? BUILD_WRONG
	       : kernels->count        ? BUILD_CHOSEN
				       : BUILD_MISSING,
	       kernels);
	return true;
}

static bool choose_kernel(struct resolver *resolver, struct boot *boot, const log_lines *lines, struct remarks *remarks)
{
	const struct scope *given = resolver_scope(resolver);
	auto_targets target_list kernels = { 0 };

	if (!list_candidates(resolver, &boot->identity, &kernels))
		return false;
	if (*boot->identity.release)
		return choose_by_header(resolver, boot, lines, &kernels, remarks);
	if (given->with_modules || (kernels.count && list_has(&given->chosen, *kernels.items)))
		return take_as_given(resolver, boot, lines, &kernels, remarks);
	return choose_by_fingerprint(resolver, boot, lines, &kernels, remarks);
}

/* An address beside a symbol that vmlinux has only once gives the slide. */
static void learn_slide(struct boot *boot, const struct location *location, const struct answers *answers)
{
	const struct answer *answer = answers->list.items;

	if (boot->has_slide || !location->has_address || location->module || answers->list.count != 1 ||
	    answer->mismatch || answer->location.flags & SYMQ_NO_ADDRESS)
		return;
	boot->slide = location->address - (answer->location.address + answer->is_return);
	boot->has_slide = true;
}

static bool learn_from_frames(struct boot *boot, const log_lines *lines)
{
	auto_answers struct answers answers = { 0 };

	vector_each (line, lines)
		vector_each (location, &line->locations) {
			if (location->kind != KERNEL_SYMBOL ||
			    (!location->module && (boot->has_slide || !location->has_address)))
				continue;
			if (!try_frame(&boot->scope, location, &answers))
				return false;
			learn_slide(boot, location, &answers);

			const target_list *builds =
				location->module ? scope_module(&boot->scope, location->module) : NULL;

			for (size_t i = 0; builds && i < builds->count; i++) {
				struct record *record = record_of(boot, builds->items[i]);

				record->frames++;
				record->misfits += !fits(&answers, builds->items[i]);
			}
		}
	return true;
}

static bool has_location(const log_lines *lines, enum location_kind kind)
{
	vector_each (line, lines)
		vector_each (location, &line->locations)
			if (location->kind == kind)
				return true;
	return false;
}

bool examine_boot(struct resolver *resolver, struct boot *boot, const log_lines *lines, struct remarks *remarks)
{
	bool is_named = *boot->identity.release || !resolver->scope.is_everything || resolver->space.kallsyms;
	bool has_news = has_location(lines, KERNEL_SYMBOL) ||
			(is_named && boot->verdict == BUILD_UNKNOWN && has_location(lines, KERNEL_ADDRESS));

	/* A build that was shown to be wrong is not made right by a few frames that happen to fit. */
	if (has_news && boot->verdict != BUILD_WRONG && !choose_kernel(resolver, boot, lines, remarks))
		return false;
	/* The stated slide counts from link addresses, which a kallsyms copy does not have. */
	if (boot->slide_is_stated && boot->scope.chosen.count &&
	    (*boot->scope.chosen.items)->entry.flags & OBJECT_MAY_BE_SLID)
		boot->has_slide = boot->slide_is_stated = false;
	return boot->verdict == BUILD_UNKNOWN || learn_from_frames(boot, lines);
}
