#include "build-db/arch/arch.h"
#include "build-db/normalize/passes.h"

static bool grows(const struct arch *arch, const struct section *section)
{
	for (const char *const *name = arch->growing_sections; name && *name; name++)
		if (equal(*name, section->name))
			return true;
	return false;
}

/* The kernel packs code in the order of the section headers: init code in one piece, the rest in another. */
void lay_out_module(struct object *object)
{
	const struct arch *arch = arch_named(object->strings[OBJECT_ARCH]);
	const struct fact *prefix = fact_at(object, FACT_MODULE_PREFIX, 0);
	struct piece {
		uint64_t size;
		uint32_t flags;
	} core = { prefix ? prefix->size : 0, SECTION_CORE_TEXT }, init = { 0, SECTION_INIT_TEXT };

	if (object->kind != KIND_MODULE)
		return;
	if (!arch->architecture || (arch->module_prefix[0].types && !prefix))
		core.flags |= SECTION_PLACE_UNSURE;
	vector_each (section, &object->sections) {
		struct piece *piece = starts_with(section->name, ".init") && !arch->keeps_init_text ? &init : &core;

		if (!(section->flags & SECTION_EXECUTABLE))
			continue;
		if (grows(arch, section))
			piece->flags |= SECTION_PLACE_UNSURE;
		section->load_offset = align_up(piece->size, section->alignment);
		section->flags |= piece->flags;
		piece->size = section->load_offset + section->size;
	}
}
