/* Puts the modules of a kernel's list into the dump's address space. */
#include "query/space/loaders.h"
#include "query/vmcore/snapshot.h"

/* The kernel's table goes by name, so `*found` is 0 unless just one section of that name has content. */
static bool find_section(const struct symq_index *index, const char *name, uint32_t *found, uint64_t *size)
{
	struct section_info section;
	enum symq_status status;
	size_t count = 0;

	for (uint32_t number = 0; (status = next_section_named(index, name, &number, &section)) == SYMQ_FOUND;)
		if (section.size) {
			*found = number;
			*size = section.size;
			count++;
		}
	*found = count == 1 ? *found : 0;
	return status != SYMQ_ERROR;
}

/*
 * The table of sections is in the kernel's heap, which a makedumpfile that is older than the kernel may drop as
 * free memory. The module's own memory still shows its build, and the kernel's way of loading it places its code.
 */
static bool place_by_base(struct image *image, struct candidate *candidate)
{
	const struct kernel_module *module = image->context;
	const struct catalog_entry *entry = &candidate->build->entry;

	if (!(entry->flags & OBJECT_HAS_BUILD_ID) || !module_has_note(module, entry->id)) {
		refute(candidate, "the dump does not show that this build was loaded");
		return true;
	}
	candidate->evidence |= EVIDENCE_BUILD_ID;
	image->bias = module->regions.items->start;
	image->size = module->regions.items->size;
	return place_module_code(image, candidate);
}

static bool place_module(struct image *image, struct candidate *candidate)
{
	const struct kernel_module *module = image->context;
	struct target *build = candidate->build;

	if (!module->sections.count)
		return place_by_base(image, candidate);
	if (!*module->build_id && build->entry.flags & OBJECT_HAS_BUILD_ID)
		refute(candidate, "this build has a build ID, and the loaded one has none");
	vector_each (section, &module->sections) {
		uint32_t number = 0;
		uint64_t size = 0;

		if (!find_section(build->index, section->name, &number, &size))
			return false;
		if (!number)
			continue;
		if (!module_holds(module, section->address + size - 1))
			refute(candidate, "this build's sections do not fit in the loaded module");
		if (!image_place_section(image, build, number, section->address))
			return false;
	}
	return true;
}

static bool place_indexed_or_from_dump(struct symq_space *space, struct image *image, uint64_t address)
{
	const struct kernel_module *module = image->context;
	struct vmcore *vmcore = module->vmcore;

	if (!place_candidates(space, image, address))
		return false;
	if (!image->placements.count && kernel_has(&vmcore->kernel, "module.kallsyms") &&
	    !place_module_from_dump(vmcore, image, module))
		vector_push(&vmcore->dump.notes,
			    must_format("module %s cannot be read from the dump: %s", module->name, error_message()));
	return true;
}

bool place_modules(struct vmcore *vmcore)
{
	struct symq_space *space = vmcore->dump.space;

	read_modules(&vmcore->kernel, &vmcore->modules, &vmcore->dump.notes);
	vector_each (module, &vmcore->modules) {
		struct image *image = space_add_image(space, IMAGE_MODULE, module->name,
						      *module->build_id ? module->build_id : NULL, place_module);

		if (!image)
			return false;
		module->vmcore = vmcore;
		image->context = module;
		image->place = place_indexed_or_from_dump;
		vector_each (region, &module->regions)
			if (!space_add_mapping(
				    space, (struct mapping){ region->start, region->start + region->size - 1, image }))
				return false;
	}
	return true;
}
