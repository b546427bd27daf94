/* A copy of /proc/modules gives each module's base, from which the kernel's way of loading places its code. */
#include "common/line_reader.h"
#include "common/scan.h"
#include "query/space/loaders.h"

static bool add_line(void *context, const char *line)
{
	module_list *list = context;
	struct listed_module module = { 0 };
	struct span name;
	const char *base = strstr(line, " 0x");

	if (!scan_word(&line, &name) || !scan_blanks(&line) || !scan_decimal(&line, &module.size) || !base ||
	    !scan_blanks(&base) || !scan_hex(&base, &module.base))
		return fail("not `NAME SIZE USERS DEPENDENCIES STATE 0xADDRESS`, as in /proc/modules");
	return vector_add(list, module) && (vector_last(list)->name = allocated(strndup(name.start, name.length)));
}

bool module_list_read(const char *path, module_list *list)
{
	if (!read_text_file(path, add_line, list))
		return fail_within("%s", path);
	vector_each (module, list)
		if (module->base)
			return true;
	return !list->count ||
	       fail("%s: every address is zero, as an unprivileged user sees them; copy /proc/modules as root", path);
}

void module_list_free(module_list *list)
{
	vector_each (module, list)
		free(module->name);
	vector_free(list);
}

bool place_module_code(struct image *module, struct candidate *candidate)
{
	struct target *build = candidate->build;
	struct section_info section;

	for (uint32_t number = 1; number <= index_section_count(build->index); number++) {
		if (!index_section(build->index, number, &section))
			return false;
		if ((section.flags & (SECTION_CORE_TEXT | SECTION_PLACE_UNSURE)) != SECTION_CORE_TEXT)
			continue;
		if (section.load_offset + section.size > module->size)
			refute(candidate, "this build's code is larger than the whole loaded module");
		if (!image_place_section(module, build, number, module->bias + section.load_offset))
			return false;
	}
	return true;
}

bool space_load_modules(struct symq_space *space, const module_list *list)
{
	vector_each (listed, list) {
		struct image *module = space_add_image(space, IMAGE_MODULE, listed->name, NULL, place_module_code);
		struct mapping mapping = { listed->base, listed->base + listed->size - 1, module,
					   .layer = LAYER_MODULE_LIST };

		if (!module || (listed->size && !space_add_mapping(space, mapping)))
			return false;
		module->bias = listed->base;
		module->size = listed->size;
	}
	return true;
}
