#include "build-db/model/object.h"

#include "build-db/model/component.h"
#include "build-db/model/intervals.h"
#include "common/error.h"
#include "common/scan.h"

/* Away from 0, which DWARF uses for code that was discarded. */
#define FIRST_SPARE_KEY 0x1000

void lines_deinit(struct lines *lines)
{
	vector_free(&lines->functions);
	vector_free(&lines->scopes);
	vector_free(&lines->rows);
}

void object_deinit(struct object *object)
{
	vector_free(&object->sections);
	vector_free(&object->segments);
	vector_free(&object->symbols);
	vector_free(&object->facts);
	vector_free(&object->regions);
	vector_free(&object->places);
	lines_deinit(&object->lines);
	each_component (component)
		component->deinit(object);
}

const char *object_string(struct object *object, const char *string)
{
	return string && *string ? string_pool_add(object->pool, string, strlen(string)) : NULL;
}

/* Code wins an address from data, so that DWARF still finds it. Two code sections both become overlays. */
static void settle_overlap(struct section *earlier, struct section *later)
{
	if (later->flags & SECTION_EXECUTABLE)
		earlier->flags |= SECTION_OVERLAY;
	if (!(later->flags & SECTION_EXECUTABLE) || earlier->flags & SECTION_EXECUTABLE)
		later->flags |= SECTION_OVERLAY;
}

static void mark_overlays(struct object *object)
{
	interval_list spans = { 0 };
	struct interval furthest[2] = { 0 }; /* of data, and of code */

	for (uint32_t number = 1; number <= object->sections.count; number++) {
		const struct section *section = object_section(object, number);

		if (section->size && !(section->flags & SECTION_NO_ADDRESS))
			vector_push(&spans,
				    (struct interval){ section->address, section->address + section->size, number });
	}
	vector_sort_by_key(&spans);
	vector_each (span, &spans) {
		struct section *section = object_section(object, span->value);
		struct interval *same_kind = &furthest[!!(section->flags & SECTION_EXECUTABLE)];

		array_each (earlier, furthest)
			if (span->start < earlier->end)
				settle_overlap(object_section(object, earlier->value), section);
		if (span->end > same_kind->end)
			*same_kind = *span;
	}
	vector_free(&spans);
}

bool assign_section_keys(struct object *object)
{
	uint64_t spare = FIRST_SPARE_KEY;

	vector_each (section, &object->sections)
		if (section->address + section->size < section->address)
			return fail("damaged: section %s runs past the end of the address space", section->name);
	mark_overlays(object);
	vector_each (section, &object->sections)
		if (!(section->flags & (SECTION_NO_ADDRESS | SECTION_OVERLAY))) {
			section->key = section->address;
			spare = max_u64(spare, section_end(section));
		}
	vector_each (section, &object->sections)
		if (section->flags & (SECTION_NO_ADDRESS | SECTION_OVERLAY)) {
			section->key = (spare + 2 * SECTION_KEY_GAP - 1) & -(uint64_t)SECTION_KEY_GAP;
			if (section->key < spare || __builtin_add_overflow(section->key, section->size, &spare))
				return fail("damaged: its sections are larger than the address space");
		}
	return true;
}

uint64_t kernel_version(const struct object *object)
{
	const char *release = or_empty(object->strings[OBJECT_RELEASE]);
	uint64_t major;
	uint64_t minor;

	return scan_decimal(&release, &major) && scan_literal(&release, ".") && scan_decimal(&release, &minor)
		       ? major * 1000 + minor
		       : 0;
}
