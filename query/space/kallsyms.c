/* A kallsyms copy names its kernel, and places it and each module section by the symbols in them. */
#include "query/lib/lookup.h"
#include "query/space/loaders.h"

/* One name in this many may be missing from the index, such as a BPF program's. */
#define NAMES_PER_UNKNOWN 50
/* How far past a module's symbol an address is still taken to be in that module. */
#define MODULE_REACH (1U << 20)

struct fit {
	uint64_t slide;
	size_t agreeing, unknown;
};

enum agreement {
	ENTRY_ERROR,
	ENTRY_AGREES,
	ENTRY_ELSEWHERE,
	ENTRY_MISSING,
	ENTRY_SAYS_NOTHING
};

/* The first name that the index has just once gives the slide. */
static enum agreement check_entry(const struct symq_index *index, const struct kallsyms_entry *entry, struct fit *fit)
{
	struct name_search search;
	struct symbol_info symbol;
	struct section_info section;
	enum symq_status status;

	if (!fit->agreeing && only_symbol_named(index, entry->name, &symbol) == SYMQ_AMBIGUOUS)
		return ENTRY_SAYS_NOTHING;
	if (!name_search_begin(index, entry->name, &search))
		return ENTRY_ERROR;
	while ((status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		if (!index_section(index, symbol.section, &section))
			return ENTRY_ERROR;
		/* Such code is copied elsewhere at boot. */
		if (section.key != section.address)
			return ENTRY_SAYS_NOTHING;
		fit->slide = fit->agreeing ? fit->slide : entry->address - symbol.key;
		if (entry->address - symbol.key == fit->slide)
			return ENTRY_AGREES;
	}
	return status == SYMQ_ERROR ? ENTRY_ERROR : search.found_count ? ENTRY_ELSEWHERE : ENTRY_MISSING;
}

/* Every function must be where the copy has it. SYMQ_ABSENT leaves the reason as the error. */
static enum symq_status fit_kernel(const struct kallsyms *copy, const struct symq_index *index, struct fit *fit)
{
	vector_each (entry, &copy->entries) {
		if (entry->module || !kallsyms_is_text(entry))
			continue;
		enum agreement agreement = check_entry(index, entry, fit);

		if (agreement == ENTRY_ERROR)
			return SYMQ_ERROR;
		fit->agreeing += agreement == ENTRY_AGREES;
		fit->unknown += agreement == ENTRY_MISSING;
		if (agreement == ENTRY_ELSEWHERE || fit->unknown > copy->entries.count / NAMES_PER_UNKNOWN) {
			error_set(0, "%s is %s in that build", entry->name,
				  agreement == ENTRY_ELSEWHERE ? "elsewhere" : "missing");
			return SYMQ_ABSENT;
		}
	}
	error_set(0, "they share no function");
	return fit->agreeing ? SYMQ_FOUND : SYMQ_ABSENT;
}

/* Gives the slide of the first that fits, or of the first with lines. Builds with the same symbols have the same. */
static bool keep_fitting(struct symq_space *space, const target_list *kernels, target_list *fitting, uint64_t *slide)
{
	const struct scope *scope = space->scope;

	vector_each (kernel, kernels) {
		const struct catalog_entry *entry = &(*kernel)->entry;
		struct fit fit = { 0 };

		/* The scope may be a release of which only modules are indexed. */
		if (entry->kind != KIND_KERNEL ||
		    (scope->release && *entry->release && !equal(entry->release, scope->release)))
			continue;

		enum symq_status status = target_index(scope->targets, *kernel)
						  ? fit_kernel(&space->kallsyms, (*kernel)->index, &fit)
						  : SYMQ_ERROR;

		if (status == SYMQ_ERROR || (status == SYMQ_FOUND && !vector_add(fitting, *kernel)))
			return false;
		prefer_full_kernels(fitting);
		if (status == SYMQ_FOUND && *fitting->items == *kernel)
			*slide = fit.slide;
		else if (status == SYMQ_FOUND && *slide != fit.slide && *vector_last(fitting) == *kernel)
			fitting->count--;
	}
	return true;
}

static bool place_kernel(struct symq_space *space, const char *path)
{
	struct scope *scope = space->scope;
	auto_targets target_list all = { 0 };
	auto_targets target_list fitting = { 0 };
	bool is_chosen = scope->chosen.count && (*scope->chosen.items)->entry.kind == KIND_KERNEL;
	uint64_t slide = 0;

	if ((!is_chosen && !targets_search(scope->targets, ALL_KERNELS, (struct catalog_key){ 0 }, &all)) ||
	    !keep_fitting(space, is_chosen ? &scope->chosen : &all, &fitting, &slide))
		return false;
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

	struct image *kernel = space_add_image(space, IMAGE_KERNEL, (*fitting.items)->entry.release, NULL, NULL);

	if (!kernel)
		return false;
	kernel->evidence = EVIDENCE_NAMES;
	return space_place_kernel(space, kernel, &fitting, slide);
}

/* The placements from `first` on are this build's. */
static const struct placement *find_section(const struct image *module, size_t first, uint32_t section)
{
	for (size_t i = first; i < module->placements.count; i++)
		if (module->placements.items[i].section == section)
			return &module->placements.items[i];
	return NULL;
}

/* Each symbol places its section, and all of a section's must agree. */
static bool place_build(const struct kallsyms *copy, struct image *module, struct target *build)
{
	size_t first = module->placements.count;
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
		if (status != SYMQ_FOUND || kallsyms_is_text(entry) != !!(section.flags & SECTION_EXECUTABLE) ||
		    strchr("aA", entry->type))
			continue;

		uint64_t address = entry->address - (symbol.key - section.key);
		const struct placement *known = find_section(module, first, symbol.section);

		if (!known && !image_place_section(module, build, symbol.section, address))
			return false;
		agrees &= !known || known->bias == address;
	}
	if (agrees && module->placements.count > first)
		return true;
	module->placements.count = first;
	return image_refuse(module, build, "the kallsyms copy is from another build of this module");
}

static bool place_module(struct symq_space *space, struct image *module, uint64_t address)
{
	auto_targets target_list builds = { 0 };

	(void)address;
	module->evidence = EVIDENCE_NAMES;
	if (!image_find_builds(space, module, &builds))
		return false;
	vector_each (build, &builds)
		if (!is_names_only(*build) &&
		    (!target_index(space->scope->targets, *build) || !place_build(&space->kallsyms, module, *build)))
			return false;
	if (module->placements.count)
		module->other_builds.count = 0;
	return true;
}

/* For a run of one module's entries. A section need not start or end with a symbol, so it may reach its neighbours. */
static bool map_run(struct symq_space *space, const struct kallsyms_entry *first, const struct kallsyms_entry *last)
{
	struct image *module = space_image_named(space, IMAGE_MODULE, first->module)
				       ?: space_add_image(space, IMAGE_MODULE, first->module, NULL, place_module);
	struct mapping around = { .image = module, .use = MAPPING_MAY_BE_IMAGE };

	around.start = first == space->kallsyms.entries.items ? 0 : first[-1].address;
	around.last = last == vector_last(&space->kallsyms.entries) ? UINT64_MAX : last[1].address - 1;
	if (!module || !space_add_mapping(space, around))
		return false;
	for (const struct kallsyms_entry *entry = first; entry <= last; entry++) {
		if (entry < last && entry[1].address - entry->address <= MODULE_REACH)
			continue;

		uint64_t end = min_u64(around.last, entry->address + min_u64(MODULE_REACH - 1, ~entry->address));

		if (!space_add_mapping(space,
				       (struct mapping){ first->address, end, module, .use = MAPPING_NAMES_IMAGE }))
			return false;
		first = entry + 1;
	}
	return true;
}

bool space_load_kallsyms(struct symq_space *space, const char *path)
{
	if (space->kernel)
		return fail("%s: this address space already has a kernel", path);
	kallsyms_deinit(&space->kallsyms);
	if (!kallsyms_read(path, &space->kallsyms))
		return fail_within("%s", path);
	if (!place_kernel(space, path))
		return false;
	vector_each (entry, &space->kallsyms.entries) {
		const struct kallsyms_entry *first = entry;

		while (first->module && entry < vector_last(&space->kallsyms.entries) &&
		       equal(or_empty(entry[1].module), first->module))
			entry++;
		if (first->module && !map_run(space, first, entry))
			return false;
	}
	return true;
}

const struct kallsyms_entry *kallsyms_entry_before(const struct symq_space *space, uint64_t address)
{
	size_t count = vector_count_up_to(&space->kallsyms.entries, address);

	return count ? &space->kallsyms.entries.items[count - 1] : NULL;
}
