#include "query/dump/missing_rule.h"

#include <inttypes.h>

#include "common/shell.h"
#include "common/text.h"
#include "query/dump/addresses.h"

static void put_object(text *note, const char *name, const char *build_id)
{
	put(note, *name ? name : "an object without a name");
	if (build_id)
		put_format(note, " (build ID %s)", build_id);
}

static void put_source_path(void *note, const char *path, bool is_first)
{
	put_format(note, "%s%s", is_first ? ": symdb add " : " ", shell_word(path).text);
}

static void explain_index(text *note, struct symq_space *space, uint64_t address, const struct target *build)
{
	const struct symq_database *database = space->scope->targets->database;
	const struct catalog_entry *entry = &build->entry;

	put_object(note, entry->name, entry->flags & OBJECT_HAS_BUILD_ID ? entry->id : NULL);
	if (is_names_only(build)) {
		put(note, " is indexed by a list of its names only; add its vmlinux for unwind rules");
	} else if (index_component_state(build->index, CHUNK_UNWIND_MAP) == COMPONENT_PREDATED) {
		put(note, " was indexed before symq kept unwind rules; add its sources again");
		if (database)
			catalog_each_source_path(database, entry->id, put_source_path, note);
	} else if (!(entry->flags & OBJECT_HAS_FILE_OFFSETS)) {
		put(note, " is indexed by its debug file only; add the file that ran, which has the unwind rules");
	} else {
		put_format(note, " has no unwind rule for 0x%" PRIx64, address);
	}
}

char *explain_missing_rule(struct symq_space *space, uint64_t address, const struct space_hit *hit)
{
	const struct image *image = hit->mapping ? hit->mapping->image : NULL;
	auto_text text note = { 0 };

	if (image && image->kind == IMAGE_MEMORY && *image->name)
		return must_format("0x%" PRIx64 " lies in %s, which the dump lacks", address, image->name);
	if (!image || image->kind == IMAGE_MEMORY)
		return must_format("0x%" PRIx64 " lies in no known object, as generated code does", address);
	if (has_one_build(hit)) {
		explain_index(&note, space, address, hit->placement->target);
		return must_copy(text_string(&note));
	}

	const char *advice = image->is_deleted ? DELETED_FILE_ADVICE : "add that file to the database";

	if (image->kind == IMAGE_KERNEL || image->kind == IMAGE_MODULE)
		put(&note, image->kind == IMAGE_KERNEL ? "the kernel " : "the module ");
	put_object(&note, image->name, image->build_id);
	if (hit->is_ambiguous)
		put(&note, " fits several indexed builds; choose one with `symq -e BUILD`");
	else if (image->placements.count)
		put_format(&note, " has no code at 0x%" PRIx64, address);
	else if (image_is_refused(image))
		put_format(&note, " is not indexed, only another build of it; %s", advice);
	else
		put_format(&note, " is not indexed; %s", advice);
	return must_copy(text_string(&note));
}
