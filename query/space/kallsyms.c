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
		/* A section whose key is not its address is an overlay, which is copied elsewhere at boot. */
		if (section.key != section.address)
			return ENTRY_SAYS_NOTHING;
		fit->slide = fit->agreeing ? fit->slide : entry->address - symbol.key;
		if (entry->address - symbol.key == fit->slide)
			return ENTRY_AGREES;
	}
	return status == SYMQ_ERROR ? ENTRY_ERROR : search.found_count ? ENTRY_ELSEWHERE : ENTRY_MISSING;
}

/* Every function must be where the copy has it. A contradiction leaves the reason as the error. */
static enum verdict fit_kernel(const struct kallsyms *copy, const struct symq_index *index, struct fit *fit)
{
	vector_each (entry, &copy->entries) {
		if (entry->module || !kallsyms_is_text(entry))
			continue;
		enum agreement agreement = check_entry(index, entry, fit);

		if (agreement == ENTRY_ERROR)
			return VERDICT_ERROR;
		fit->agreeing += agreement == ENTRY_AGREES;
		fit->unknown += agreement == ENTRY_MISSING;
		if (agreement == ENTRY_ELSEWHERE || fit->unknown > copy->entries.count / NAMES_PER_UNKNOWN) {
			error_set(0, "%s is %s in that build", entry->name,
				  agreement == ENTRY_ELSEWHERE ? "elsewhere" : "missing");
			return VERDICT_CONTRADICTS;
		}
	}
	error_set(0, "they share no function");
	return fit->agreeing ? VERDICT_FITS : VERDICT_CONTRADICTS;
}

static bool place_kernel_build(struct image *kernel, struct candidate *candidate)
{
	const struct symq_space *space = kernel->context;
	const char *release = candidate->build->entry.release;
	struct fit fit = { 0 };
	/* The scope may be a release of which only modules are indexed. */
	enum verdict verdict = space->scope->release && *release && !equal(release, space->scope->release)
				       ? VERDICT_CONTRADICTS
				       : fit_kernel(&space->kallsyms, candidate->build->index, &fit);

	return add_finding(candidate, verdict, EVIDENCE_NAMES, "the kallsyms copy is from another kernel") &&
	       image_place_linked(kernel, candidate->build, fit.slide);
}

static bool place_kernel(struct symq_space *space, const char *path)
{
	const struct scope *scope = space->scope;
	struct image *kernel = space_add_image(space, IMAGE_KERNEL, "", NULL, place_kernel_build);

	if (!kernel)
		return false;
	kernel->context = space;
	if (!space_place(space, kernel, 0))
		return false;
	if (kernel->placements.count) {
		free(kernel->name);
		kernel->name = allocated(strdup(kernel->placements.items->target->entry.release));
		return kernel->name && space_map_kernel(space, kernel);
	}
	if (scope->chosen.count && (*scope->chosen.items)->entry.kind == KIND_KERNEL)
		return fail_within("%s is from another kernel than %s", path, (*scope->chosen.items)->entry.release);
	if (scope->release)
		return fail("%s cannot be checked: the vmlinux of %s is not indexed; add it, or `symdb add` the copy "
			    "itself for names alone",
			    path, scope->release);
	return fail("%s fits none of the %zu indexed kernels; add that build's vmlinux, or `symdb add` the copy itself "
		    "for names alone",
		    path, kernel->candidates.count);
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
static bool place_module(struct image *module, struct candidate *candidate)
{
	const struct kallsyms *copy = module->context;
	struct target *build = candidate->build;
	size_t first = module->placements.count;
	struct section_info section;
	struct symbol_info symbol;
	bool agrees = true;

	if (is_names_only(build))
		return true;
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
	return add_finding(candidate, agrees && module->placements.count > first ? VERDICT_FITS : VERDICT_CONTRADICTS,
			   EVIDENCE_NAMES, "the kallsyms copy is from another build of this module");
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
	module->context = &space->kallsyms;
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
