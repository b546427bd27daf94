/* A kallsyms copy names its kernel, and places it and each module section by the symbols in them. */
#include <inttypes.h>

#include "query/resolve/names.h"
#include "query/resolve/running_kernel.h"

/* A copy lists a few names that no symbol table has, such as those of BPF programs. */
#define NAMES_PER_STRANGER 50
/* How far past a module's symbol an address is still taken to be in that module. */
#define MODULE_REACH (1U << 20)

struct fit {
	uint64_t slide;
	size_t agreeing, unknown;
};

/*
 * SYMQ_FOUND if the index has the name where the copy does, and SYMQ_GAP if only elsewhere. SYMQ_AMBIGUOUS says
 * nothing either way. The first name that the index has just once gives the slide.
 */
static enum symq_status check_entry(const struct target *kernel, const struct kallsyms_entry *entry, struct fit *fit)
{
	struct name_search search;
	struct symbol_info symbol;
	struct section_info section;
	enum symq_status status;

	if (!fit->agreeing && (status = only_symbol_named(kernel->index, entry->name, &symbol)) != SYMQ_FOUND)
		return status;
	if (!name_search_begin(kernel->index, entry->name, &search))
		return SYMQ_ERROR;
	while ((status = name_search_next(kernel->index, &search, &symbol)) == SYMQ_FOUND) {
		if (!index_section(kernel->index, symbol.section, &section))
			return SYMQ_ERROR;
		/* Such code is copied elsewhere at boot. */
		if (section.key != section.address)
			return SYMQ_AMBIGUOUS;
		fit->slide = fit->agreeing ? fit->slide : entry->address - symbol.key;
		if (entry->address - symbol.key == fit->slide)
			return SYMQ_FOUND;
	}
	return status == SYMQ_ABSENT && search.found_count ? SYMQ_GAP : status;
}

/* Every function must be where the copy has it. SYMQ_ABSENT leaves the reason as the error. */
static enum symq_status fit_kernel(const struct kallsyms *copy, const struct target *kernel, struct fit *fit)
{
	vector_each (entry, &copy->entries) {
		if (entry->module || !kallsyms_is_text(entry))
			continue;
		enum symq_status status = check_entry(kernel, entry, fit);

		if (status == SYMQ_ERROR)
			return status;
		fit->agreeing += status == SYMQ_FOUND;
		fit->unknown += status == SYMQ_ABSENT;
		if (status == SYMQ_GAP || fit->unknown > copy->entries.count / NAMES_PER_STRANGER) {
			error_set(0, "%s is %s in that build", entry->name,
				  status == SYMQ_GAP ? "elsewhere" : "missing");
			return SYMQ_ABSENT;
		}
	}
	error_set(0, "they share no function");
	return fit->agreeing ? SYMQ_FOUND : SYMQ_ABSENT;
}

static bool find_kernels(const char *path, struct scope *scope, struct kallsyms_boot *boot)
{
	auto_targets target_list all = { 0 };
	auto_targets target_list fitting = { 0 };
	bool is_chosen = scope->chosen.count && (*scope->chosen.items)->entry.kind == KIND_KERNEL;
	size_t kept = 0;

	if (!is_chosen && !targets_search(scope->targets, ALL_KERNELS, (struct catalog_key){ 0 }, &all))
		return false;
	vector_each (kernel, is_chosen ? &scope->chosen : &all) {
		/* -k may name a release of which only modules are indexed. */
		if (scope->release && *(*kernel)->entry.release && !equal((*kernel)->entry.release, scope->release))
			continue;

		struct fit fit = { 0 };
		enum symq_status status =
			target_index(scope->targets, *kernel) ? fit_kernel(&boot->copy, *kernel, &fit) : SYMQ_ERROR;

		if (status == SYMQ_ERROR)
			return false;
		if (status == SYMQ_FOUND) {
			vector_push(&boot->kernels, (struct placement){ .base = fit.slide, .target = *kernel });
			vector_push(&fitting, *kernel);
		}
	}
	if (!fitting.count && is_chosen)
		return fail_within("%s is from another kernel than %s", path, (*scope->chosen.items)->entry.release);
	if (!fitting.count && scope->release)
		return fail("%s cannot be checked: the vmlinux of %s is not indexed; add it, or `symdb add` the copy "
			    "itself for names alone",
			    path, scope->release);
	if (!fitting.count)
		return fail("%s fits none of the %zu indexed kernels; add that build's vmlinux, or `symdb add` the "
			    "copy itself for names alone",
			    path, all.count);
	prefer_full_kernels(&fitting);
	vector_each (kernel, &boot->kernels)
		if (list_has(&fitting, kernel->target))
			boot->kernels.items[kept++] = *kernel;
	boot->kernels.count = kept;
	scope_init_kernels(&boot->scope, scope->targets, &fitting, NULL);
	return true;
}

bool kallsyms_boot_open(const char *path, struct scope *scope, struct kallsyms_boot *boot)
{
	return (kallsyms_read(path, &boot->copy) || fail_within("%s", path)) && find_kernels(path, scope, boot);
}

void kallsyms_boot_deinit(struct kallsyms_boot *boot)
{
	vector_each (module, &boot->modules) {
		vector_free(&module->sections);
		vector_free(&module->other_builds);
	}
	vector_free(&boot->modules);
	vector_free(&boot->kernels);
	scope_deinit(&boot->scope);
	kallsyms_deinit(&boot->copy);
}

/* Returns whether the placement agrees with those before it. */
static bool place_section(placement_list *sections, size_t first, struct placement placement)
{
	for (size_t i = first; i < sections->count; i++)
		if (sections->items[i].section == placement.section)
			return sections->items[i].base == placement.base;
	vector_push(sections, placement);
	return true;
}

static bool place_build(const struct kallsyms *copy, struct target *build, struct placed_module *module)
{
	size_t first = module->sections.count;
	struct section_info section;
	struct symbol_info symbol;
	bool agrees = true;

	vector_each (entry, &copy->entries) {
		if (!entry->module || !equal(entry->module, module->name) || *entry->name == '$' ||
		    starts_with(entry->name, ".L"))
			continue;
		enum symq_status status = only_symbol_named(build->index, entry->name, &symbol);

		if (status == SYMQ_ERROR ||
		    (status == SYMQ_FOUND && !index_section(build->index, symbol.section, &section)))
			return false;
		/* On ppc64 ELFv1 a function is listed at its descriptor, and per-CPU variables have no one address. */
		if (status == SYMQ_FOUND && kallsyms_is_text(entry) == !!(section.flags & SECTION_EXECUTABLE) &&
		    !strchr("aA", entry->type))
			agrees &= place_section(&module->sections, first,
						(struct placement){ entry->address - (symbol.key - section.key), build,
								    symbol.section });
	}
	if (!agrees || module->sections.count == first) {
		module->sections.count = first;
		vector_push(&module->other_builds, build);
	}
	return true;
}

static const struct placed_module *placed_module(struct kallsyms_boot *boot, const char *name)
{
	vector_each (module, &boot->modules)
		if (equal(module->name, name))
			return module;

	const target_list *builds = scope_module(&boot->scope, name);
	struct placed_module module = { .name = name };
	bool done = builds;

	for (size_t i = 0; done && i < builds->count; i++)
		done = is_names_only(builds->items[i]) || (target_index(boot->scope.targets, builds->items[i]) &&
							   place_build(&boot->copy, builds->items[i], &module));
	if (!done) {
		vector_free(&module.sections);
		vector_free(&module.other_builds);
		return NULL;
	}
	vector_push(&boot->modules, module);
	return vector_last(&boot->modules);
}

static bool answer_in_module(struct kallsyms_boot *boot, const char *name, struct probe probe, struct answers *answers)
{
	const struct placed_module *module = placed_module(boot, name);

	if (!module)
		return false;
	vector_each (placement, &module->sections) {
		struct probe inside = { probe.number - placement->base, probe.reading, probe.is_return };

		if (!target_index(boot->scope.targets, placement->target) ||
		    !answer_in_section(placement->target, placement->section, inside, answers))
			return false;
	}
	return true;
}

/* For an address that no indexed section has, but that the copy puts in a module. */
static bool answer_near(struct kallsyms_boot *boot, const struct kallsyms_entry *entry, struct probe probe,
			struct answers *answers)
{
	const struct placed_module *module = placed_module(boot, entry->module);
	struct query query = { .name = entry->name,
			       .module = entry->module,
			       .offset = probe.number - entry->address,
			       .is_return = probe.is_return };

	if (!module)
		return false;
	if (module->sections.count) {
		answers_note(answers,
			     "it is past %s in module %s, but in no section that the copy places: padding, stubs "
			     "that the loader made, or other memory",
			     entry->name, entry->module);
		return true;
	}
	vector_each (build, &module->other_builds)
		answers_add_mismatch(answers, *build, "the kallsyms copy is from another build of this module");
	if (!answers->list.count && is_names_only(boot->kernels.items->target) &&
	    !answer_name(boot->scope.targets, &boot->scope.chosen, &query, answers))
		return false;
	vector_each (answer, &answers->list)
		answer->reading = probe.reading;
	if (!answers->list.count)
		answers_note(answers, "the copy has it at %s+0x%" PRIx64 " in module %s, which is not indexed",
			     entry->name, query.offset, entry->module);
	return true;
}

bool answer_by_kallsyms(struct kallsyms_boot *boot, struct probe probe, struct answers *answers)
{
	size_t count = vector_count_up_to(&boot->copy.entries, probe.number - probe.is_return);
	const struct kallsyms_entry *before = count ? &boot->copy.entries.items[count - 1] : NULL;
	const struct kallsyms_entry *after = count < boot->copy.entries.count ? &boot->copy.entries.items[count] : NULL;

	if (before && before->module && !answer_in_module(boot, before->module, probe, answers))
		return false;
	/* A section need not start with a symbol. */
	if (!answers->list.count && after && after->module && !answer_in_module(boot, after->module, probe, answers))
		return false;
	if (answers->list.count)
		return true;
	if (before && before->module && probe.number - before->address < MODULE_REACH)
		return answer_near(boot, before, probe, answers);
	vector_each (kernel, &boot->kernels) {
		struct probe link = { wrap_address(kernel->target, probe.number - kernel->base), probe.reading,
				      probe.is_return };

		if (wrap_address(kernel->target, probe.number) == probe.number &&
		    !answer_link_address(boot->scope.targets, kernel->target, link, answers))
			return false;
	}
	return true;
}
