/* Which indexed kernel a log is from: by the options, by what it says, or by the sizes in its frames. */
#include "query/trial/boot.h"
#include "query/trial/fingerprint.h"
#include "query/trial/named_frames.h"

#define MAX_LISTED_KERNELS 5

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

static char *describe_kernels(const target_list *kernels)
{
	text list = { 0 };

	for (size_t i = 0; i < min_u64(kernels->count, MAX_LISTED_KERNELS); i++) {
		const struct catalog_entry *entry = &kernels->items[i]->entry;
		struct identity own = identity_of(kernels->items[i]);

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

/* Takes `message` over, which may be NULL. */
static void give_verdict(struct boot *boot, enum build_verdict verdict, char *message)
{
	boot->verdict = verdict;
	free(boot->message);
	boot->message = message;
}

static void set_scope(struct boot *boot, const target_list *kernels)
{
	struct resolver *resolver = boot->resolver;
	const char *release = resolver->scope.release ?: boot->identity.release;

	boot_forget_space(boot);
	scope_deinit(&boot->scope);
	if (!scope_init_kernels(&boot->scope, &resolver->targets, kernels, NULL))
		out_of_memory();
	if (boot->verdict == BUILD_CHOSEN || !resolver->targets.database)
		return;
	/* Modules may be indexed without their vmlinux. Without a release, their own sizes are all to go by. */
	boot->scope.release = *release ? must_copy(release) : NULL;
	boot->scope.is_everything = !*release;
}

/* The kernels of a dump, --kallsyms, -k or -e. Returns whether there are any, or -k names a release. */
static bool list_given(const struct resolver *resolver, target_list *kernels)
{
	vector_each (target,
		     resolver_kernel(resolver) ? &resolver->space->kernel_scope.chosen : &resolver->scope.chosen)
		if ((*target)->entry.kind == KIND_KERNEL)
			vector_push(kernels, *target);
	return kernels->count || resolver->scope.release;
}

/* Finds nothing where -e names a file and there is no database. */
static bool search(struct boot *boot, enum catalog_search what, const char *key, target_list *kernels)
{
	struct targets *targets = &boot->resolver->targets;

	return !targets->database || targets_search(targets, what, (struct catalog_key){ .text = key }, kernels);
}

static bool list_named(struct boot *boot, target_list *kernels)
{
	if (*boot->identity.build_id && !search(boot, WITH_ID_PREFIX, boot->identity.build_id, kernels))
		return false;
	if (kernels->count && (*kernels->items)->entry.kind == KIND_KERNEL)
		return true;
	kernels->count = 0;
	return search(boot, KERNELS_OF_RELEASE, boot->identity.release, kernels);
}

/* The kernel's index must be open. */
static bool has_identity(const struct target *kernel, const struct identity *wanted)
{
	struct identity own = identity_of(kernel);

	if (*wanted->build_id && kernel->entry.flags & OBJECT_HAS_BUILD_ID)
		return has_build_id(kernel, wanted->build_id);
	return !identities_differ(&own, wanted);
}

static void accept_kernels(struct boot *boot, const target_list *kernels, const char *why_by_sizes)
{
	auto_free char *names = why_by_sizes || kernels->count > 1 ? describe_kernels(kernels) : NULL;
	char *message = NULL;

	if (kernels->count > 1)
		message =
			must_format("%s%s%zu indexed builds fit this log, and each answers: %s; -k BUILD_ID picks one",
				    or_empty(why_by_sizes), why_by_sizes ? "; " : "", kernels->count, names);
	else if (why_by_sizes)
		message = must_format("%s; chose %s, the only one that fits the sizes in all its frames", why_by_sizes,
				      names);
	give_verdict(boot, BUILD_CHOSEN, message);
	set_scope(boot, kernels);
}

/* `near_misses` have the log's release, or were given. */
static void refuse_header(struct boot *boot, const target_list *near_misses)
{
	auto_free char *wanted = describe_identity(&boot->identity);
	auto_free char *names = describe_kernels(near_misses);
	const char *given = boot->resolver->scope.release;

	if (near_misses->count || (given && !equal(given, boot->identity.release)))
		give_verdict(boot, BUILD_WRONG,
			     must_format("wrong build: the log is from kernel %s, not %s; %s", wanted,
					 near_misses->count ? names : given,
					 "`symdb add` the debug package or vmlinux of that build"));
	else
		give_verdict(boot, BUILD_MISSING,
			     must_format("the log is from kernel %s, which is not indexed; %s", wanted,
					 "`symdb add` its debug package or vmlinux"));
	set_scope(boot, near_misses);
}

static bool has_location(const log_lines *lines, enum location_kind kind)
{
	vector_each (line, lines)
		vector_each (location, &line->locations)
			if (location->kind == kind)
				return true;
	return false;
}

static bool has_frames(const log_lines *lines)
{
	return has_location(lines, KERNEL_SYMBOL) || has_location(lines, KERNEL_ADDRESS);
}

static bool choose_by_header(struct boot *boot, const log_lines *lines)
{
	auto_targets target_list candidates = { 0 };
	auto_targets target_list kernels = { 0 };
	bool is_given = list_given(boot->resolver, &candidates);
	const char *why_by_sizes = NULL;

	if (!is_given && !list_named(boot, &candidates))
		return false;
	vector_each (kernel, &candidates) {
		if (!target_index(&boot->resolver->targets, *kernel))
			return false;
		if (has_identity(*kernel, &boot->identity))
			vector_push(&kernels, *kernel);
	}
	if (!keep_best_fitting(boot->resolver, lines, &kernels))
		return false;
	/* A list of names may have been indexed without a release. */
	if (!kernels.count && !is_given) {
		why_by_sizes = "no vmlinux of the log's build is indexed";
		if (!search(boot, KERNELS_OF_RELEASE, NULL, &kernels) || !keep_proven(boot->resolver, lines, &kernels))
			return false;
	}
	if (kernels.count)
		accept_kernels(boot, &kernels, why_by_sizes);
	else
		refuse_header(boot, &candidates);
	boot->is_final = has_frames(lines);
	return true;
}

static bool choose_as_given(struct boot *boot, const log_lines *lines, target_list *kernels)
{
	if (!keep_best_fitting(boot->resolver, lines, kernels))
		return false;
	if (kernels->count) {
		accept_kernels(boot, kernels, NULL);
	} else {
		give_verdict(boot, BUILD_MISSING,
			     must_format("the vmlinux of %s is not indexed; `symdb add` it, or its debug package",
					 boot->resolver->scope.release));
		set_scope(boot, kernels);
	}
	boot->is_final = true;
	return true;
}

static bool names_a_vmlinux_function(const log_lines *lines)
{
	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (is_kernel_witness(frame) && !frame->module)
				return true;
	return false;
}

static bool choose_by_sizes(struct boot *boot, const log_lines *lines)
{
	auto_targets target_list kernels = { 0 };
	bool has_evidence = names_a_vmlinux_function(lines);

	if (boot->verdict == BUILD_CHOSEN && !has_evidence)
		return true;
	/* What earlier lines have narrowed down stands, while it fits. */
	vector_each (kernel, &boot->scope.chosen)
		vector_push(&kernels, *kernel);
	if (!keep_proven(boot->resolver, lines, &kernels))
		return false;
	if (!kernels.count &&
	    (!search(boot, ALL_KERNELS, NULL, &kernels) || !keep_proven(boot->resolver, lines, &kernels)))
		return false;
	if (kernels.count) {
		accept_kernels(boot, &kernels, "the log names no kernel");
		return true;
	}
	give_verdict(boot, BUILD_MISSING,
		     has_evidence ? must_copy("the log names no kernel, and no indexed kernel fits the sizes in its "
					      "frames; `symdb add` the build that ran")
				  : NULL);
	set_scope(boot, &kernels);
	/* A few later frames that happen to fit do not make a kernel right. */
	boot->is_final = has_evidence;
	return true;
}

/* A dump knows its kernel better than its log does, so no other build may be chosen for it. The dump says why. */
static bool refuse_for_dump(struct boot *boot, const struct image *kernel)
{
	give_verdict(boot, kernel->other_builds.count ? BUILD_WRONG : BUILD_MISSING, NULL);
	set_scope(boot, &kernel->other_builds);
	boot->is_final = true;
	return true;
}

bool choose_kernel(struct boot *boot, const log_lines *lines)
{
	const struct image *known = resolver_kernel(boot->resolver);
	auto_targets target_list given = { 0 };

	if (known && !known->placements.count && boot->resolver->space != boot->resolver->loaded)
		return refuse_for_dump(boot, known);
	if (*boot->identity.release && (has_frames(lines) || has_location(lines, KERNEL_REGISTER)))
		return choose_by_header(boot, lines);
	if (!has_frames(lines))
		return true;
	return list_given(boot->resolver, &given) ? choose_as_given(boot, lines, &given) : choose_by_sizes(boot, lines);
}

void reject_kernel(struct boot *boot)
{
	auto_free char *names = describe_kernels(&boot->scope.chosen);

	give_verdict(boot, BUILD_WRONG,
		     must_format("wrong build: the sizes in the log's frames do not fit %s; `symdb add` the debug "
				 "package or vmlinux of the build that ran",
				 names));
	boot->is_final = true;
}
