/* A copy of /proc/modules gives each module's base, from which the kernel's way of loading places its code. */
#include "common/line_reader.h"
#include "common/scan.h"
#include "query/resolve/running_kernel.h"

static bool add_line(void *context, const char *line)
{
	struct module_list *list = context;
	struct loaded_module module;
	struct span name;
	const char *base = strstr(line, " 0x");

	if (!scan_word(&line, &name) || !scan_blanks(&line) || !scan_decimal(&line, &module.size) || !base ||
	    !scan_blanks(&base) || !scan_hex(&base, &module.base))
		return fail("not `NAME SIZE USERS DEPENDENCIES STATE 0xADDRESS`, as in /proc/modules");
	module.name = must_copy_part(name.start, name.length);
	vector_push(&list->modules, module);
	return true;
}

bool module_list_read(const char *path, struct module_list *list)
{
	if (!read_text_file(path, add_line, list))
		return fail_within("%s", path);
	vector_sort_by_key(&list->modules);
	return !list->modules.count || vector_last(&list->modules)->base ||
	       fail("%s: every address is zero, as an unprivileged user sees them; copy /proc/modules as root", path);
}

void module_list_deinit(struct module_list *list)
{
	vector_each (module, &list->modules)
		free(module->name);
	vector_free(&list->modules);
}

static bool answer_in_build(const struct loaded_module *module, struct target *build, struct probe probe,
			    struct answers *answers)
{
	size_t before = answers->list.count;
	struct section_info section;

	for (uint32_t number = 1; number <= index_row_count(build->index, CHUNK_SECTIONS); number++) {
		if (!index_section(build->index, number, &section))
			return false;
		if ((section.flags & (SECTION_CORE_TEXT | SECTION_PLACE_UNSURE)) != SECTION_CORE_TEXT)
			continue;
		if (section.load_offset + section.size > module->size) {
			answers->list.count = before;
			answers_add_mismatch(answers, build,
					     "this build's code is larger than the whole loaded module");
			return true;
		}
		struct probe inside = { probe.number - module->base - section.load_offset, probe.reading,
					probe.is_return };

		if (!answer_in_section(build, number, inside, answers))
			return false;
	}
	return true;
}

bool answer_by_module_list(const struct module_list *list, struct scope *scope, struct probe probe,
			   struct answers *answers)
{
	size_t count = vector_count_up_to(&list->modules, probe.number - probe.is_return);
	const struct loaded_module *module = count ? &list->modules.items[count - 1] : NULL;

	if (!module || probe.number - probe.is_return - module->base >= module->size)
		return true;

	const target_list *builds = scope_module(scope, module->name);

	if (!builds)
		return false;
	vector_each (build, builds)
		if (!target_index(scope->targets, *build) || !answer_in_build(module, *build, probe, answers))
			return false;
	drop_needless_mismatches(answers);
	if (!builds->count)
		answers_note(answers, "it is in module %s, which is not indexed", module->name);
	else if (!answers->list.count)
		answers_note(answers,
			     "it may be in module %s, whose layout is not certain there; a kallsyms copy (--kallsyms) "
			     "would place it",
			     module->name);
	return true;
}
