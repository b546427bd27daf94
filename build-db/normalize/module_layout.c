/* Where the kernel loads the code sections of a module. */
#include "build-db/arch/arch.h"
#include "build-db/normalize/passes.h"

static bool grows(const struct arch_rules *arch, const struct section *section)
{
	for (const char *const *name = arch->growing_sections; name && *name; name++)
		if (equal(*name, section->name))
			return true;
	return false;
}

/* The kernel packs code in the order of the section headers: init code in one piece, the rest in another. */
void lay_out_module(struct object *object)
{
	const struct arch_rules *arch = arch_named(object->strings[OBJECT_ARCH]);
	const struct fact *prefix = fact_at(object, FACT_MODULE_PREFIX, 0);
	struct piece {
		uint64_t size, most; /* the second is the size if the prefix is as large as it may be */
		uint32_t flags;
	} core = { .flags = SECTION_CORE_TEXT }, init = { .flags = SECTION_INIT_TEXT };

	if (object->kind != KIND_MODULE)
		return;
	if (!arch->architecture || (arch->module_prefix && !prefix))
		core.flags |= SECTION_PLACE_UNSURE;
	if (prefix) {
		core.size = prefix->size;
		core.most = max_u64(prefix->size, prefix->target);
	}
	vector_each (section, &object->sections) {
		struct piece *piece = starts_with(section->name, ".init") && !arch->keeps_init_text ? &init : &core;

		if (!(section->flags & SECTION_EXECUTABLE))
			continue;
		section->load_offset = align_up(piece->size, section->alignment);
		if (grows(arch, section) || section->load_offset != align_up(piece->most, section->alignment))
			piece->flags |= SECTION_PLACE_UNSURE;
		section->flags |= piece->flags;
		piece->size = piece->most = section->load_offset + section->size;
	}
}
