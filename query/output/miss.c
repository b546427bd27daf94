#include "query/output/miss.h"

#include <inttypes.h>

static void note_module(const struct miss *miss, struct answers *answers)
{
	const struct image *module = miss->mapping->image;

	if (miss->after && module->placements.count)
		answers_note(answers,
			     "it is past %s in module %s, but in no section that the copy places: padding, stubs "
			     "that the loader made, or other memory",
			     miss->after->name, module->name);
	else if (miss->after)
		answers_note(answers, "the copy has it at %s+0x%" PRIx64 " in module %s, which is not indexed",
			     miss->after->name, miss->address - miss->after->address, module->name);
	else if (!module->candidates.count)
		answers_note(answers, "it is in module %s%s%s, which is not indexed", module->name,
			     module->build_id ? " with build ID " : "", or_empty(module->build_id));
	else if (miss->mapping->layer == LAYER_MODULE_LIST)
		answers_note(answers,
			     "it may be in module %s, whose layout is not certain there; a kallsyms copy (--kallsyms) "
			     "would place it",
			     module->name);
	else
		answers_note(answers, "it is in module %s, but in none of its sections", module->name);
}

void note_miss(const struct symq_space *space, struct answers *answers)
{
	const struct miss *miss = &answers->miss;

	if (!miss->mapping)
		return;

	const struct image *image = miss->mapping->image;
	const char *with_id = image->build_id ? " with build ID " : "";

	if (image->is_deleted && !first_survivor(&image->candidates))
		answers_note(answers, "%s%s%s is not indexed: " DELETED_FILE_ADVICE, image->name, with_id,
			     or_empty(image->build_id));
	else if (image_is_refused(image) && image->build_id)
		answers_note(answers, "%s%s%s is not indexed in the build that ran; `symdb add` it", image->name,
			     with_id, image->build_id);
	else if (image_is_refused(image))
		return;
	else if (image->kind == IMAGE_MODULE)
		note_module(miss, answers);
	else if (image->kind == IMAGE_MEMORY)
		answers_note(answers, "it is in %s, which is no file",
			     *image->name ? image->name : "an anonymous mapping");
	else if (!image->candidates.count)
		answers_note(answers, "it is in %s%s%s, which is not %s; `symdb add` takes that build of it%s",
			     image->name, with_id, or_empty(image->build_id),
			     space->scope->is_everything || space->scope->is_open ? "indexed" : "in scope",
			     image->build_id ? "" : or_empty(unnamed_objects_hint(space->scope->targets)));
}
